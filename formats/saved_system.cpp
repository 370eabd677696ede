// docs/simulators.md gives the layout.
#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/core/well_parts.hpp>
#include <breccia/formats/input_file.hpp>
#include <breccia/formats/output_file.hpp>
#include <breccia/formats/saved_system.hpp>

namespace breccia {

namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "saved systems are little-endian");

constexpr std::string_view signature = "breccia system ";
constexpr std::string_view version = "1\n";

class Writer {
 public:
  explicit Writer(const std::filesystem::path& path) : file_(path) { file_.write(text(signature, version)); }

  void number(std::int64_t value) { file_.write({reinterpret_cast<const char*>(&value), sizeof value}); }
  template <class Array>
  void array(const Array& values) {
    number(std::int64_t(values.size()));
    file_.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]});
  }
  void matrix(const HostMatrix& a) {
    array(a.row_offsets);
    array(a.columns);
    array(a.values);
  }
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
};

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : file_(path) {}

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    breccia::fail(file_.name(), ": ", parts...);
  }

  /// Whether the next bytes are these.
  bool finds(std::string_view expected) {
    std::string found(expected.size(), '\0');
    return file_.read(found.data(), found.size()) == found.size() && found == expected;
  }
  bool at_end() {
    char next = 0;
    return file_.read(&next, 1) == 0;
  }

  std::int64_t number(const char* what, std::int64_t least, std::int64_t most) {
    std::int64_t value = 0;
    read(&value, sizeof value, what);
    if (value < least || value > most) fail(what, " is ", value, ", outside ", least, " to ", most);
    return value;
  }
  /// Grows with what the file holds, whatever length it claims.
  template <class Array>
  Array array(const char* what) {
    const std::int64_t length = number(what, 0, INT64_MAX);
    if (!file_.can_hold(length, sizeof(typename Array::value_type)))
      fail(what, " promises ", length, " items, more than a file of ", *file_.file_bytes(), " bytes can hold");
    Array values;
    values.reserve(file_.room_for(length));
    for (auto left = std::size_t(length); left > 0;) {
      const std::size_t count = std::min<std::size_t>(left, 1 << 16);
      values.resize(values.size() + count);
      read(&values[values.size() - count], count * sizeof values[0], what);
      left -= count;
    }
    return values;
  }
  /// One that is empty, if `optional`, or has `size` values.
  std::vector<double> values(const char* what, std::size_t size, bool optional = false) {
    auto list = array<std::vector<double>>(what);
    if (list.size() != size && !(optional && list.empty())) fail(what, " has ", list.size(), " values, not ", size);
    return list;
  }
  HostMatrix matrix(int block_size) {
    HostMatrix a{block_size,
                 array<std::vector<int>>("the list of row offsets"),
                 array<std::vector<int>>("the list of columns"),
                 {}};
    const std::vector<int>& offsets = a.row_offsets;
    if (offsets.empty() || offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end()) ||
        std::size_t(offsets.back()) != a.columns.size())
      fail("the row offsets do not rise from 0 to ", a.columns.size());
    for (const int column : a.columns)
      if (column < 0 || column >= a.block_rows()) fail("column ", column, " is outside 0 to ", a.block_rows() - 1);
    a.values = values("the matrix", a.columns.size() * block_size * block_size);
    return a;
  }
  std::vector<Well> wells(const HostMatrix& a) {
    const auto packed = array<std::vector<double>>("the list of wells");
    try {
      std::vector<Well> list = unpack_wells(packed);
      for (std::size_t w = 0; w < list.size(); ++w) check_well(list[w], int(w), a.block_size, a.block_rows());
      return list;
    } catch (const Error& error) {
      fail(error.what());
    }
  }

 private:
  void read(void* target, std::size_t bytes, const char* what) {
    if (file_.read(static_cast<char*>(target), bytes) != bytes) fail("it ends within ", what);
  }

  InputFile file_;
};

}  // namespace

bool is_saved_system(const std::filesystem::path& path) {
  try {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && Reader(path).finds(signature);
  } catch (const Error&) {
    return false;
  }
}

SavedSystem read_saved_system(const std::filesystem::path& path) {
  Reader file(path);
  if (!file.finds(signature)) file.fail("it is not a system that breccia saved");
  if (!file.finds(version)) file.fail("its format is not version 1, so a later breccia saved it");
  SavedSystem system;
  const int block_size = int(file.number("the block size", 1, 6));
  system.in_float = file.number("the flag for float", 0, 1) == 1;
  system.transposed = file.number("the flag for the transpose", 0, 1) == 1;
  for (std::int64_t left = file.number("the number of options", 0, 1000); left > 0; --left) {
    const auto key = file.array<std::string>("an option's key");
    system.options[key] = file.array<std::string>("an option's value");
  }
  system.matrix = file.matrix(block_size);
  system.rhs = file.values("the right-hand side", system.matrix.size());
  system.guess = file.values("the guess", system.matrix.size(), true);
  system.weights = file.values("the list of weights", system.matrix.size(), true);
  system.wells = file.wells(system.matrix);
  if (file.number("the flag for a second matrix", 0, 1) == 1) system.factorised = file.matrix(block_size);
  if (system.factorised && system.factorised->size() != system.matrix.size())
    file.fail("its matrices have ", system.matrix.size(), " and ", system.factorised->size(), " rows");
  if (!file.at_end()) file.fail("it goes on after the system");
  return system;
}

void write_saved_system(const std::filesystem::path& path, const SavedSystem& system) {
  Writer file(path);
  file.number(system.matrix.block_size);
  file.number(system.in_float ? 1 : 0);
  file.number(system.transposed ? 1 : 0);
  file.number(std::int64_t(system.options.size()));
  for (const auto& [key, value] : system.options) {
    file.array(key);
    file.array(value);
  }
  file.matrix(system.matrix);
  for (const auto* values : {&system.rhs, &system.guess, &system.weights}) file.array(*values);
  file.array(pack_wells(system.wells));
  file.number(system.factorised ? 1 : 0);
  if (system.factorised) file.matrix(*system.factorised);
  file.commit();
}

}  // namespace breccia
