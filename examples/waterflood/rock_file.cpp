#include <array>
#include <breccia/core/error.hpp>
#include <breccia/examples/waterflood/rock.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace breccia::waterflood {

namespace {

std::ifstream open_fields(const std::string& path) {
  std::error_code error;
  const std::uintmax_t length = std::filesystem::file_size(path, error);
  if (error) fail(path, ": ", error.message());

  std::ifstream file(path, std::ios::binary);
  constexpr std::string_view xz_signature = "\3757zXZ";
  std::array<char, xz_signature.size()> start{};
  if (file.read(start.data(), start.size()) && std::string_view(start.data(), start.size()) == xz_signature)
    fail(path, ": the file is compressed; unpack it with xz --decompress --keep");

  const std::size_t bytes = 3 * sizeof(float) * spe10_grid.cells();
  if (length != bytes)
    fail(path, ": the file has ", length, " bytes, but three float32 arrays of ", spe10_grid.name(), " take ", bytes);
  return file;
}

}  // namespace

Rock read_rock(const std::string& path, const Tile& tile) {
  const Grid& grid = tile.grid();
  if (grid.nx > spe10_grid.nx || grid.ny > spe10_grid.ny || grid.nz > spe10_grid.nz)
    fail("a grid of ", grid.name(), " does not fit in a rock file's ", spe10_grid.name());
  std::ifstream file = open_fields(path);

  const auto corner = [&](int field, const char* name, bool (*valid)(float), const char* range) {
    std::vector<float> values(tile.extent()), layer(std::size_t(spe10_grid.nx) * spe10_grid.ny);
    const auto layer_bytes = std::streamsize(layer.size() * sizeof(float));
    int loaded = -1;
    tile.for_each([&](int cell, int x, int y, int z) {
      if (std::exchange(loaded, z) != z && !file.seekg((field * spe10_grid.nz + z) * layer_bytes)
                                                .read(reinterpret_cast<char*>(layer.data()), layer_bytes))
        fail(path, ": the file cannot be read");
      const float value = values[cell] = layer[spe10_grid.cell(x, y, 0)];
      if (!valid(value))
        fail(path, ": ", name, " of cell (", x, ", ", y, ", ", z, ") is ", value, ", but must be ", range);
    });
    return values;
  };
  const auto positive = [](float value) { return value > 0 && std::isfinite(value); };
  const auto fraction = [](float value) { return value >= 0 && value <= 1; };
  return {tile, corner(0, "kx", positive, "positive and finite"), corner(1, "kz", positive, "positive and finite"),
          corner(2, "the porosity", fraction, "from 0 to 1")};
}

}  // namespace breccia::waterflood
