#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace breccia {

enum class Combine { sum, max };

/// The ranks that share a matrix. Every call but the first three is collective.
class Communicator {
 public:
  /// A run of bytes that goes to or comes from a rank.
  struct Message {
    int rank;
    void* data;
    std::size_t bytes;
  };

  virtual ~Communicator() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Whether messages may lie in a GPU's memory.
  virtual bool reads_device_memory() const { return false; }

  /// Replaces `count` host values by their combination over the ranks, the same on each.
  virtual void all_reduce(Combine combine, double* values, std::size_t count) const = 0;
  /// Sends count r to rank r, and returns the count that each rank sent here.
  virtual std::vector<std::int64_t> swap_counts(const std::vector<std::int64_t>& counts) const = 0;
  /// Delivers the messages, at most one each way for a pair of ranks. It calls `meanwhile`, unless
  /// that is empty, while they travel.
  virtual void exchange(const std::vector<Message>& sends, const std::vector<Message>& receives,
                        const std::function<void()>& meanwhile) const = 0;

  std::int64_t sum(std::int64_t value) const;
  double max(double value) const;
  bool any(bool value) const { return max(value ? 1 : 0) > 0; }
  /// The lowest index that any rank gives.
  std::optional<std::int64_t> lowest(std::optional<std::int64_t> index) const;
  /// The sum of `count` over the ranks before each, and then over all.
  std::vector<std::int64_t> starts(std::int64_t count) const;
  /// Calls `work`, which must not be collective. If it throws on any rank, all throw an Error with
  /// its message, so that none is left waiting.
  void together(const std::function<void()>& work) const;
  /// The same for work that rank 0 alone does.
  void on_first_rank(const std::function<void()>& work) const;

  /// Sends list r to rank r, and returns the list that each rank sent here.
  template <class T>
  std::vector<std::vector<T>> all_to_all(std::vector<std::vector<T>> lists) const;
  /// The lists of the ranks that name this one as `target`, end to end.
  template <class T>
  std::vector<T> gather(std::vector<T> list, int target = 0) const;
  /// The list of rank `source`.
  template <class T>
  std::vector<T> broadcast(const std::vector<T>& list, int source = 0) const;
  std::string broadcast(const std::string& words, int source = 0) const;
  /// Rank 0 has `whole`; rank r gets its entries from `width * starts[r]` to `width * starts[r + 1]`.
  template <class T>
  std::vector<T> scatter(const std::vector<T>& whole, const std::vector<std::int64_t>& starts, int width = 1) const;
};

template <class T>
std::vector<std::vector<T>> Communicator::all_to_all(std::vector<std::vector<T>> lists) const {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<std::int64_t> counts(size());
  for (int r = 0; r < size(); ++r) counts[r] = std::int64_t(lists[r].size());
  counts = swap_counts(counts);
  std::vector<std::vector<T>> received(size());
  std::vector<Message> sends, receives;
  for (int r = 0; r < size(); ++r) {
    if (r == rank()) continue;
    received[r].resize(counts[r]);
    if (!lists[r].empty()) sends.push_back({r, lists[r].data(), lists[r].size() * sizeof(T)});
    if (!received[r].empty()) receives.push_back({r, received[r].data(), received[r].size() * sizeof(T)});
  }
  exchange(sends, receives, {});
  received[rank()] = std::move(lists[rank()]);
  return received;
}

template <class T>
std::vector<T> Communicator::gather(std::vector<T> list, int target) const {
  std::vector<std::vector<T>> lists(size());
  lists[target] = std::move(list);
  lists = all_to_all(std::move(lists));
  std::vector<T> whole = std::move(lists[0]);
  for (int r = 1; r < size(); ++r) whole.insert(whole.end(), lists[r].begin(), lists[r].end());
  return whole;
}

template <class T>
std::vector<T> Communicator::broadcast(const std::vector<T>& list, int source) const {
  return all_to_all(std::vector<std::vector<T>>(size(), rank() == source ? list : std::vector<T>()))[source];
}

template <class T>
std::vector<T> Communicator::scatter(const std::vector<T>& whole, const std::vector<std::int64_t>& starts,
                                     int width) const {
  std::vector<std::vector<T>> lists(size());
  for (int r = 0; r < size() && rank() == 0; ++r)
    lists[r].assign(whole.begin() + width * starts[r], whole.begin() + width * starts[r + 1]);
  return std::move(all_to_all(std::move(lists))[0]);
}

/// The communicator of one rank.
std::shared_ptr<const Communicator> serial_communicator();

}  // namespace breccia
