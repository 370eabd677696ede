// What the sparse formats in the solver's memory share. Their patterns are fixed, their indices start
// at 0, and their work is ordered on one execution space. Like a View, a copy shares the values.
// Matrices that share a pattern also share a product's workspace, so their products must take turns.
#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/pattern.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace breccia {

/// The result of a conversion, which remembers its source. A result may share arrays with its source.
/// Keep only `matrix` to release the source, and the maps that `update` needs.
template <class Matrix>
struct Converted {
  Matrix matrix;
  /// Takes the source's current values into `matrix`, with no symbolic work and no allocation.
  std::function<void()> update;
};

/// Converts the result of a conversion again, so that one `update` goes through both.
template <class Matrix, class Convert>
auto then(const Converted<Matrix>& first, const Convert& convert) {
  auto second = convert(first.matrix);
  second.update = [before = first.update, after = std::move(second.update)] {
    before();
    after();
  };
  return second;
}

/// A value for each key, which is made on first use and shared between copies.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make, int key = 0) const {
    const std::lock_guard<std::mutex> lock(state_->mutex);
    const auto found = state_->values.find(key);
    return found != state_->values.end() ? found->second : state_->values.emplace(key, make()).first->second;
  }

 private:
  struct State {
    std::mutex mutex;
    std::map<int, T> values;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Equal shares of the rows and entries of a pattern, one for each team of a GPU.
struct Tiles {
  Indices first_rows;            ///< The row in which each tile starts; one more holds the number of rows.
  Lazy<Vector<double>> carries;  ///< A product's sums for the rows in which the tiles end.
};

struct CompressedRows : Pattern {
  bool sorted = false;  ///< Each row's columns are known to ascend strictly.
  Lazy<Tiles> tiles;    ///< By block size, since matrices of several may share the pattern.
};

/// A matrix of any shape with one array of values, in the order that its format defines.
template <class Scalar>
class SparseMatrix {
 public:
  const ExecutionSpace& space() const { return space_; }
  int height() const { return height_; }
  int width() const { return width_; }
  /// The entries that are stored: zeros count, and padding does not.
  std::int64_t entries() const { return entries_; }

  /// Write into them, or call `set_values`. What stands in the place of padding is never used.
  const Vector<Scalar>& values() const { return values_; }
  /// Copies all values from the host or the device. The source may be reused on return.
  void set_values(Span<const Scalar> values) {
    if (values.size() != values_.size()) fail("got ", values.size(), " values, but the matrix holds ", values_.size());
    if (values.data() != values_.data()) values.copy_to(space_, values_);
    space_.fence();
  }

 protected:
  SparseMatrix(const ExecutionSpace& space, int height, int width, std::int64_t entries, const Vector<Scalar>& values)
      : space_(space), height_(height), width_(width), entries_(entries), values_(values) {}

  void check_vectors(const Vector<const Scalar>& x, const Vector<Scalar>& y) const {
    if (x.size() != std::size_t(width_) || y.size() != std::size_t(height_))
      fail("a product with a matrix of ", height_, " x ", width_, " cannot take x of ", x.size(), " and y of ",
           y.size(), " entries");
    if (std::less<>()(x.data(), y.data() + y.size()) && std::less<>()(y.data(), x.data() + x.size()))
      fail("a product cannot overwrite its input");
  }

 private:
  ExecutionSpace space_;
  int height_;
  int width_;
  std::int64_t entries_;
  Vector<Scalar> values_;
};

}  // namespace breccia
