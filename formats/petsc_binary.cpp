#include <algorithm>
#include <breccia/formats/buffered_output.hpp>
#include <breccia/formats/petsc_binary.hpp>
#include <breccia/formats/text_reader.hpp>
#include <cstring>
#include <limits>

namespace breccia {

namespace fs = std::filesystem;

namespace {

constexpr std::int64_t matrix_id = 1211216, vector_id = 1211214, dense = -1;
constexpr std::int64_t largest_size = std::numeric_limits<int>::max();
// Nothing in a file says what its values are, so another kind shows only as a wrong length.
constexpr const char* other_scalars = "; is it damaged, or from a PETSc built for complex or single-precision values?";

// The unsigned integer that is as wide as T.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
T decode(const char* bytes) {
  Bits<T> bits = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(T); ++i) bits = bits << 8 | static_cast<unsigned char>(bytes[i]);
  T value;
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

template <class T>
char* encode(char* bytes, T value) {
  Bits<T> bits;
  std::memcpy(&bits, &value, sizeof(T));
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = char(bits >> 8 * (sizeof(T) - 1 - i));
  return bytes + sizeof(T);
}

// PETSc numbers the classes of its files in one run.
bool is_class_id(std::int64_t id) { return id >= 1211211 && id <= 1211230; }

// The width of the integers, or 0 if the file is not PETSc's.
int integer_bytes(std::string_view head) {
  if (head.size() >= 4 && is_class_id(decode<std::int32_t>(head.data()))) return 4;
  return head.size() >= 8 && is_class_id(decode<std::int64_t>(head.data())) ? 8 : 0;
}

class Reader {
 public:
  explicit Reader(InputFile& file) : file_(file), integer_bytes_(integer_bytes(file.head())) {}

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    breccia::fail(file_.name(), ": ", parts...);
  }

  /// The next integer; none at the end of the file.
  std::optional<std::int64_t> integer() {
    const std::size_t got = file_.read(buffer_.data(), integer_bytes_);
    if (got == 0) return std::nullopt;
    if (got < std::size_t(integer_bytes_)) fail("the file ends within an integer", other_scalars);
    return integer_bytes_ == 4 ? decode<std::int32_t>(buffer_.data()) : decode<std::int64_t>(buffer_.data());
  }

  /// Reads a matrix after its class id. `accept` gets its height, width and number of entries first.
  template <class Accept>
  HostCoo matrix(const Accept& accept) {
    const int height = int(size("number of rows", 0, largest_size));
    const int width = int(size("number of columns", 0, largest_size));
    const std::int64_t stored = size("number of entries", dense, largest_size * largest_size);
    const std::int64_t count = stored == dense ? std::int64_t(height) * width : stored;
    expect(count, stored == dense ? 8 : 8 + integer_bytes_, " entries");
    if (stored != dense) expect(height, integer_bytes_, " rows");
    accept(height, width, count);

    HostCoo entries(height, width, file_.room_for(count));
    if (stored == dense) {
      each<double>(count, "values",
                   [&](std::int64_t k, double value) { entries.add(int(k / width), int(k % width), value); });
    } else {
      sparse_rows(entries, count);
    }
    for (std::size_t k = 0; k < entries.values.size(); ++k)
      if (!std::isfinite(entries.values[k]))
        fail("the value in row ", entries.rows[k], " and column ", entries.columns[k], " is not finite");
    return entries;
  }

  /// Reads a vector after its class id.
  std::vector<double> vector() {
    const std::int64_t length = size("length of a vector", 0, largest_size);
    expect(length, 8, " values of a vector");
    std::vector<double> values;
    values.reserve(file_.room_for(length));
    each<double>(length, "values", [&](std::int64_t k, double value) {
      if (!std::isfinite(value)) fail("value ", k, " of a vector is not finite");
      values.push_back(value);
    });
    return values;
  }

 private:
  template <class T, class Visit>
  void each(std::int64_t count, const char* what, const Visit& visit) {
    for (std::int64_t k = 0; k < count;) {
      const std::size_t bytes = std::min<std::int64_t>(count - k, buffer_.size() / sizeof(T)) * sizeof(T);
      if (const std::size_t got = file_.read(buffer_.data(), bytes); got < bytes)
        fail("the file ends after ", k + got / sizeof(T), " of ", count, ' ', what, other_scalars);
      for (std::size_t at = 0; at < bytes; at += sizeof(T)) visit(k++, decode<T>(buffer_.data() + at));
    }
  }

  template <class Visit>
  void each_integer(std::int64_t count, const char* what, const Visit& visit) {
    integer_bytes_ == 4 ? each<std::int32_t>(count, what, visit) : each<std::int64_t>(count, what, visit);
  }

  std::int64_t size(const char* what, std::int64_t least, std::int64_t most) {
    const std::optional<std::int64_t> value = integer();
    if (!value) fail("the file ends before the ", what);
    if (*value < least || *value > most) fail("the ", what, " is ", *value, ", outside ", least, " to ", most);
    return *value;
  }

  void expect(std::int64_t count, int bytes, const char* what) const {
    if (!file_.can_hold(count, bytes))
      fail("the header promises ", count, what, ", more than a file of ", *file_.file_bytes(), " bytes can hold",
           other_scalars);
  }

  // The rows are filled in after the columns, so that memory grows only with what was really read.
  void sparse_rows(HostCoo& entries, std::int64_t count) {
    std::vector<std::int64_t> ends;
    ends.reserve(file_.room_for(entries.height));
    std::int64_t total = 0;
    each_integer(entries.height, "row lengths", [&](std::int64_t row, std::int64_t length) {
      if (length < 0 || length > count - total)
        fail("row ", row, " has the length ", length, ", but ", count - total, " of the ", count, " entries are left");
      ends.push_back(total += length);
    });
    if (total != count) fail("the rows hold ", total, " entries, but the header promises ", count);
    each_integer(count, "columns", [&](std::int64_t k, std::int64_t column) {
      if (column < 0 || column >= entries.width)
        fail("row ", std::upper_bound(ends.begin(), ends.end(), k) - ends.begin(), " has column ", column,
             ", outside 0 to ", entries.width - 1);
      entries.columns.push_back(int(column));
    });
    for (int row = 0; row < entries.height; ++row) entries.rows.resize(ends[row], row);
    each<double>(count, "values", [&](std::int64_t /*k*/, double value) { entries.values.push_back(value); });
  }

  InputFile& file_;
  int integer_bytes_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t(1) << 16);
};

// The last value that the file of options gives `option`: a size, or "HEIGHT,WIDTH".
std::optional<BlockShape> read_block_shape(const fs::path& info, std::string_view option) {
  if (std::error_code error; !fs::is_regular_file(info, error)) return std::nullopt;
  InputFile file(info);
  TextReader reader(file);
  const auto size = [&](std::string_view digits) {
    int value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr != digits.data() + digits.size() ||
        value < 1)
      reader.fail("the block size is ", TextReader::quote(digits), ", but must be a whole number from 1");
    return value;
  };
  std::optional<BlockShape> blocks;
  while (reader.next_line()) {
    if (reader.word() != option) continue;
    const std::string_view sizes = reader.word();
    const std::size_t comma = sizes.find(',');
    blocks = {size(sizes.substr(0, comma)), size(comma == std::string_view::npos ? sizes : sizes.substr(comma + 1))};
  }
  return blocks;
}

}  // namespace

bool is_petsc_binary(const InputFile& file) { return integer_bytes(file.head()) > 0; }

fs::path petsc_info_file(const fs::path& path) {
  return (path.extension() == ".gz" ? fs::path(path).replace_extension() : path).string() + ".info";
}

MatrixFile read_petsc_binary(InputFile& file, const ShapeCheck& check) {
  Reader reader(file);
  MatrixFile contents;
  contents.format = "PETSc binary";
  contents.is_vector = true;
  const auto accept = [&](int height, int width, std::int64_t entries) {
    const char* const option = contents.is_vector ? "-vecload_block_size" : "-matload_block_size";
    const std::optional<BlockShape> blocks = read_block_shape(petsc_info_file(file.name()), option);
    if (blocks && (blocks->height > 1 || blocks->width > 1))
      contents.blocks = {blocks->height, contents.is_vector ? 1 : blocks->width};
    if (const auto fault = check({height, width, entries, contents.blocks})) reader.fail(*fault);
  };

  std::vector<std::vector<double>> vectors;
  while (const std::optional<std::int64_t> id = reader.integer()) {
    if (id == matrix_id && contents.is_vector) {
      contents.is_vector = false;
      contents.entries = reader.matrix(accept);
    } else if (id == vector_id && vectors.size() < 2) {
      vectors.push_back(reader.vector());
    } else if (is_class_id(*id)) {
      reader.fail("only one matrix and two vectors can be read, but there is another object, of class ", *id);
    } else {
      reader.fail("what follows the last whole object is not an object", other_scalars);
    }
  }

  if (contents.is_vector) {
    if (vectors.size() > 1) reader.fail("there are two vectors and no matrix; give each a file of its own");
    const int length = int(vectors.front().size());
    accept(length, 1, length);
    contents.entries = HostCoo(length, 1, length);
    for (int i = 0; i < length; ++i) contents.entries.add(i, 0, vectors.front()[i]);
    return contents;
  }
  const int height = contents.entries.height, width = contents.entries.width;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    // A lone vector that does not fit the rows can only be a solution.
    const bool is_rhs = i == 0 && (vectors.size() == 2 || vectors[i].size() == std::size_t(height));
    if (vectors[i].size() != std::size_t(is_rhs ? height : width))
      reader.fail("a vector of ", vectors[i].size(), " values does not fit the matrix of ", height, " x ", width);
    (is_rhs ? contents.rhs : contents.solution) = std::move(vectors[i]);
  }
  return contents;
}

void write_petsc_binary(const fs::path& path, const HostCsr* matrix, const std::vector<std::vector<double>>& vectors,
                        std::optional<int> block_size) {
  if (matrix != nullptr && matrix->entries() > largest_size)
    fail("cannot write ", path.string(), ": ", matrix->entries(), " entries are too many for 32-bit integers");
  std::int64_t items = matrix != nullptr ? 4 + (matrix->height + 2 * matrix->entries()) : 0;
  for (const std::vector<double>& vector : vectors) items += 2 + std::int64_t(vector.size());

  OutputFile file(path);
  BufferedOutput output(file, items);
  const auto put = [&](auto... values) { (output.add([&](char* bytes) { return encode(bytes, values); }), ...); };
  if (matrix != nullptr) {
    put(int(matrix_id), matrix->height, matrix->width, int(matrix->entries()));
    for (int row = 0; row < matrix->height; ++row) put(int(matrix->offsets[row + 1] - matrix->offsets[row]));
    for (const int column : matrix->columns) put(column);
    for (const double value : matrix->values) put(value);
  }
  for (const std::vector<double>& vector : vectors) {
    put(int(vector_id), int(vector.size()));
    for (const double value : vector) put(value);
  }

  std::optional<OutputFile> info;
  if (std::error_code ignored; !file.is_stream() && (block_size > 1 || fs::exists(petsc_info_file(path), ignored))) {
    info.emplace(petsc_info_file(path));
    const std::string size = std::to_string(block_size.value_or(1));
    if (matrix != nullptr) info->write("-matload_block_size " + size + '\n');
    if (!vectors.empty()) info->write("-vecload_block_size " + size + '\n');
  }
  file.commit();
  if (info) info->commit();
}

}  // namespace breccia
