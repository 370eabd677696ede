#pragma once

#include <breccia/core/backend.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace breccia {

enum class Combine { sum, max };

/// The ranks that share a matrix. Every call but `rank` and `size` is collective.
class Communicator {
 public:
  /// A run of bytes, in the solver's memory space, that goes to or comes from a rank.
  struct Message {
    int rank;
    void* data;
    std::size_t bytes;
  };

  virtual ~Communicator() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// Replaces `count` host values by their combination over the ranks, the same on each.
  virtual void all_reduce(Combine combine, double* values, std::size_t count) const = 0;
  /// Sends list r to rank r, and returns the list that each rank sent here.
  virtual std::vector<std::vector<int>> all_to_all(std::vector<std::vector<int>> lists) const = 0;
  /// Delivers the messages, at most one each way for a pair of ranks, in order on `space`.
  virtual void exchange(const ExecutionSpace& space, const std::vector<Message>& sends,
                        const std::vector<Message>& receives) const = 0;

  std::int64_t sum(std::int64_t value) const;
  /// The sum of `value` over the ranks before this one.
  std::int64_t sum_before(std::int64_t value) const;
  double max(double value) const;
  /// Throws on every rank if any has a `fault` that is not empty, so that none is left waiting.
  void fail_together(const std::string& fault) const;
  /// The lowest index that any rank gives.
  std::optional<std::int64_t> lowest(std::optional<std::int64_t> index) const;
};

/// The communicator of one rank.
std::shared_ptr<const Communicator> serial_communicator();

}  // namespace breccia
