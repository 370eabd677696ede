#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/petsc_binary.hpp>
#include <breccia/formats/saved_system.hpp>
#include <breccia/formats/stored_system.hpp>
#include <breccia/formats/summary.hpp>
#include <breccia/tests/formats/bytes.hpp>
#include <breccia/tests/formats/fuzz/check_input.hpp>
#include <cmath>
#include <fstream>
#include <stdexcept>

namespace breccia::test {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view separator = "\n==\n";

std::vector<std::string> file_names(Reader reader) {
  if (reader == Reader::text || reader == Reader::saved) return {"a"};
  if (reader == Reader::petsc) return {"a", "a.info"};
  std::vector<std::string> names{"rows.i32", "cols.i32", "data_1.f64", "r_1.f64"};
  for (const char* const part : {"matrix", "rhs"})
    for (const char* const ending : {"0.mm", "0.idx", "1.mm", "1.idx"})
      names.push_back(text("prob_1_time_0__nit_0_", part, "_istl_", ending));
  return names;
}

std::string join(const std::vector<std::string>& files) {
  std::string bytes;
  for (const std::string& file : files) bytes.append(file).append(separator);
  return bytes;
}

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Offset>
void check_pattern(int height, int width, const std::vector<Offset>& offsets, const std::vector<int>& columns) {
  require(offsets.size() == height + 1UL && offsets.front() == 0 && std::size_t(offsets.back()) == columns.size(),
          "wrong offsets");
  for (int row = 0; row < height; ++row)
    for (Offset k = offsets[row]; k < offsets[row + 1]; ++k)
      require(columns[k] < width && columns[k] > (k == offsets[row] ? -1 : columns[k - 1]), "wrong columns");
}

void check_system(const HostSystem& system) {
  const HostMatrix& a = system.matrix;
  check_pattern(a.block_rows(), a.block_rows(), a.row_offsets, a.columns);
  require(a.values.size() == a.columns.size() * a.block_size * a.block_size, "wrong number of values");
  require(std::int64_t(system.rhs.size()) == a.size(), "wrong length of the right-hand side");
  for (int row = 0; row < a.block_rows(); ++row)
    require(std::binary_search(a.columns.begin() + a.row_offsets[row], a.columns.begin() + a.row_offsets[row + 1], row),
            "no diagonal");
}

template <class Read>
bool accepted(const Read& read) {
  try {
    read();
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool check_file(const fs::path& path) {
  // Larger shapes would only slow the search.
  const auto small = [](const MatrixShape& shape) -> std::optional<std::string> {
    if (std::max(shape.height, shape.width) > 2000) return "too large";
    return std::nullopt;
  };
  accepted([&] { check_system(system_in_files(path, std::nullopt).read()); });
  accepted([&] { require(read_vector(path, 2).size() == 2, "wrong length of a vector"); });
  HostCsr a;
  if (!accepted([&] { a = compress(read_matrix_file(path, small).entries); })) return false;
  check_pattern(a.height, a.width, a.offsets, a.columns);
  summarise(a, likely_block_size(a));
  picture(a, 48);

  const fs::path copy = path.parent_path() / "copy";
  for (const bool petsc : {false, true}) {
    petsc ? write_petsc_binary(copy, &a, {}) : write_matrix_market(copy, a);
    const HostCsr b = compress(read_matrix_file(copy).entries);
    require(
        b.width == a.width && b.offsets == a.offsets && b.columns == a.columns && native(b.values) == native(a.values),
        "a copy differs");
  }
  return true;
}

bool check_saved(const fs::path& path) {
  SavedSystem system;
  if (!accepted([&] { system = read_saved_system(path); })) return false;
  const HostMatrix& a = system.matrix;
  require(std::int64_t(system.rhs.size()) == a.size(), "wrong length of the right-hand side");
  accepted([&] {
    const HostCsr csr = compress(scalar_entries(a));
    check_pattern(csr.height, csr.width, csr.offsets, csr.columns);
    summarise(csr, a.block_size);
  });
  for (const Well& well : system.wells) {
    well.for_each_perforation(
        [&](int p, int /*unknown*/) { require(well.cells.at(p) < a.block_rows(), "wrong cell"); });
    well.for_each_in_d([&](int i, int /*j*/, double /*value*/) { require(i < well.unknowns(), "wrong row of D"); });
  }
  write_saved_system(path, system);
  const SavedSystem copy = read_saved_system(path);
  require(copy.matrix.columns == a.columns && native(copy.matrix.values) == native(a.values) &&
              copy.options == system.options && copy.wells.size() == system.wells.size(),
          "a copy differs");
  return true;
}

// One with every part, a standard and a multisegment well among them, and one with the fewest.
std::vector<std::string> saved_seeds() {
  const auto start = [](const std::vector<std::int64_t>& numbers) { return "breccia system 1\n" + native(numbers); };
  const std::string matrix = counted<int>({0, 2, 3}) + counted<int>({1, 0, 1}) + counted<double>({1, 2, 3});
  const std::string vector = counted<double>({4, 5}), none = counted<double>({});
  const std::string wells = counted<double>({1, 1, -1, 1, 0, 1, 5, 1, 6, 1, 7, 0, 0, 0,  //
                                             1, 0, 3,  1, 1, 1, 5, 1, 6, 2, 7, 8, 3, 0, 1, 1, 3, 0, 1, 2, 2, 0, 1});
  const std::string least = start({1, 0, 0, 0}) + matrix + vector + none + none + none + native<std::int64_t>({0});
  return {start({1, 1, 1, 1}) + counted<char>({'k'}) + counted<char>({'v'}) + matrix + vector + vector + vector +
              wells + native<std::int64_t>({1}) + matrix,
          least, gzip(least)};
}

}  // namespace

std::vector<std::string> seeds(Reader reader) {
  if (reader == Reader::saved) return saved_seeds();
  const std::string banner = "%%MatrixMarket matrix ", general = banner + "coordinate real general\n";
  if (reader == Reader::text)
    return {general + "% ISTL_STRUCT blocked 2 2\n2 2 4\n1 1 1.5\n1 2 -2e3\n2 1 .5\n2 2 1.0D+00\n",
            general + "3 4 4\r\n3 4 1\r\n1 1 2\r\n3 4 +3\r\n\t2 2 0.1-100 % note\r\n",
            general +
                "%%AMGX 2 2 diagonal base0 sorted rhs solution\n4 4 1\n0 2 1\n1 2 3 4\n5 6 7 8\n4\n1\n2\n3\n4\n4\n0 0 "
                "0 0\n",
            general + "%%NVAMG rhs\n2 2 1\n1 1 1\n5\n6\n",
            banner + "coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n",
            banner + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
            banner + "array real general\n2 1\n1\n2\n",
            "%%MatrixMarket vector coordinate real general\n2 1\n2 7\n",
            gzip(general + "2 2 2\n1 1 1\n2 2 2\n")};
  if (reader == Reader::petsc) {
    const std::string matrix = big_endian<int>({petsc_matrix, 2, 2, 3, 2, 1, 1, 0, 1}) + big_endian<double>({1, 2, 3});
    const std::string vector = big_endian<int>({petsc_vector, 2}) + big_endian<double>({4, 5});
    return {join({matrix + vector + vector, "-matload_block_size 2\n"}),
            join({vector, "-vecload_block_size 2\n"}),
            join({matrix, "-matload_block_size 2,1\n"}),
            gzip(vector + matrix),
            big_endian<int>({petsc_matrix, 1, 2, -1}) + big_endian<double>({1, 2}),
            big_endian<std::int64_t>({petsc_matrix, 1, 1, 1, 1, 0}) + big_endian<double>({1})};
  }
  const std::string matrix = general + "% ISTL_STRUCT blocked 2 2\n4 4 3\n1 1 1\n2 4 2\n3 3 1\n";
  const std::string vector = banner + "array real general\n% ISTL_STRUCT blocked 2 1\n4 1\n1\n2\n0\n0\n";
  const std::string first = "0 0 1 1\n1 1 3 1\nneighbours: 1", second = "0 1 3 1\n1 0 1 1\nneighbours: 0";
  return {join({native<int>({0, 2, 3}), native<int>({1, 0, 1}), native<double>({1, 2, 3}), native<double>({4, 5})}),
          join({native<int>({0, 1}), native<int>({0}), native<double>({1, 2, 3, 4}), native<double>({4, 5})}),
          join({"", "", "", "", matrix, "neighbours:", "", "", vector}),
          join({"", "", "", "", matrix, first, matrix, second, vector, first, vector, second})};
}

bool check_input(Reader reader, std::string_view bytes, const fs::path& folder) {
  const std::vector<std::string> names = file_names(reader);
  for (const std::string& name : names) {
    const std::string_view file = bytes.substr(0, names.size() > 1 ? bytes.find(separator) : bytes.size());
    bytes.remove_prefix(std::min(bytes.size(), file.size() + separator.size()));
    fs::remove(folder / name);
    if (!file.empty()) std::ofstream(folder / name, std::ios::binary) << file;
  }
  if (reader == Reader::saved) return check_saved(folder / "a");
  if (reader != Reader::dumps) return check_file(folder / "a");
  return accepted([&] {
    for (const StoredSystem& system : systems_in_folder(folder)) check_system(system.read());
  });
}

}  // namespace breccia::test
