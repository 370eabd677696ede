#include <breccia/core/communicator.hpp>
#include <breccia/core/error.hpp>
#include <cmath>
#include <new>
#include <numeric>

namespace breccia {

namespace {

class SerialCommunicator final : public Communicator {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  void all_reduce(Combine /*combine*/, double* /*values*/, std::size_t /*count*/) const override {}
  std::vector<std::int64_t> swap_counts(const std::vector<std::int64_t>& counts) const override { return counts; }
  void exchange(const std::vector<Message>& /*sends*/, const std::vector<Message>& /*receives*/,
                const std::function<void()>& meanwhile) const override {
    if (meanwhile) meanwhile();
  }
};

}  // namespace

std::int64_t Communicator::sum(std::int64_t value) const {
  auto total = double(value);  // exact below 2^53
  all_reduce(Combine::sum, &total, 1);
  return std::int64_t(total);
}

std::vector<std::int64_t> Communicator::starts(std::int64_t count) const {
  std::vector<std::int64_t> sums = swap_counts(std::vector<std::int64_t>(size(), count));
  sums.insert(sums.begin(), 0);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

double Communicator::max(double value) const {
  all_reduce(Combine::max, &value, 1);
  return value;
}

std::optional<std::int64_t> Communicator::lowest(std::optional<std::int64_t> index) const {
  const double least = -max(index ? -double(*index) : -HUGE_VAL);
  return least < HUGE_VAL ? std::optional(std::int64_t(least)) : std::nullopt;
}

void Communicator::together(const std::function<void()>& work) const {
  if (size() == 1) return work();
  std::optional<std::int64_t> culprit;
  std::string fault;
  try {
    work();
  } catch (const std::bad_alloc&) {
    culprit = rank();
  } catch (const std::exception& error) {
    culprit = rank();
    fault = text("rank ", rank(), ": ", error.what());
  }
  culprit = lowest(culprit);
  if (!culprit) return;
  const std::string message = broadcast(fault, int(*culprit));
  if (message.empty()) throw std::bad_alloc();
  fail(message);
}

void Communicator::on_first_rank(const std::function<void()>& work) const {
  together([&] {
    if (rank() == 0) work();
  });
}

std::string Communicator::broadcast(const std::string& words, int source) const {
  const std::vector<char> letters = broadcast(std::vector<char>(words.begin(), words.end()), source);
  return {letters.begin(), letters.end()};
}

std::shared_ptr<const Communicator> serial_communicator() { return std::make_shared<SerialCommunicator>(); }

}  // namespace breccia
