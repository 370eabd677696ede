#include <array>
#include <breccia/core/error.hpp>
#include <breccia/examples/waterflood/rock.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace breccia::waterflood {

namespace {

std::vector<float> read_fields(const std::string& path) {
  std::error_code error;
  const std::uintmax_t length = std::filesystem::file_size(path, error);
  if (error) fail(path, ": ", error.message());

  std::ifstream file(path, std::ios::binary);
  constexpr std::string_view xz_signature = "\3757zXZ";
  std::array<char, xz_signature.size()> start{};
  if (file.read(start.data(), start.size()) && std::string_view(start.data(), start.size()) == xz_signature)
    fail(path, ": the file is compressed; unpack it with xz --decompress --keep");

  std::vector<float> fields(3 * spe10_grid.cells());
  const std::size_t bytes = fields.size() * sizeof(float);
  if (length != bytes)
    fail(path, ": the file has ", length, " bytes, but three float32 arrays of ", spe10_grid.name(), " take ", bytes);
  if (!file.seekg(0).read(reinterpret_cast<char*>(fields.data()), bytes)) fail(path, ": the file cannot be read");
  return fields;
}

}  // namespace

Rock read_rock(const std::string& path, const Grid& grid) {
  grid.validate();
  if (grid.nx > spe10_grid.nx || grid.ny > spe10_grid.ny || grid.nz > spe10_grid.nz)
    fail("a grid of ", grid.name(), " does not fit in a rock file's ", spe10_grid.name());
  const std::vector<float> fields = read_fields(path);

  const auto corner = [&](int field, const char* name, bool (*valid)(float), const char* range) {
    std::vector<float> values(grid.cells());
    for (int z = 0; z < grid.nz; ++z)
      for (int y = 0; y < grid.ny; ++y)
        for (int x = 0; x < grid.nx; ++x) {
          const float value = fields[field * spe10_grid.cells() + spe10_grid.cell(x, y, z)];
          if (!valid(value))
            fail(path, ": ", name, " of cell (", x, ", ", y, ", ", z, ") is ", value, ", but must be ", range);
          values[grid.cell(x, y, z)] = value;
        }
    return values;
  };
  const auto positive = [](float value) { return value > 0 && std::isfinite(value); };
  const auto fraction = [](float value) { return value >= 0 && value <= 1; };
  return {grid, corner(0, "kx", positive, "positive and finite"), corner(1, "kz", positive, "positive and finite"),
          corner(2, "the porosity", fraction, "from 0 to 1")};
}

}  // namespace breccia::waterflood
