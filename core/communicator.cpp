#include <breccia/core/communicator.hpp>
#include <breccia/core/error.hpp>
#include <cmath>
#include <numeric>

namespace breccia {

namespace {

class SerialCommunicator final : public Communicator {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  void all_reduce(Combine /*combine*/, double* /*values*/, std::size_t /*count*/) const override {}
  std::vector<std::vector<int>> all_to_all(std::vector<std::vector<int>> lists) const override { return lists; }
  void exchange(const ExecutionSpace& /*space*/, const std::vector<Message>& /*sends*/,
                const std::vector<Message>& /*receives*/) const override {}
};

}  // namespace

std::int64_t Communicator::sum(std::int64_t value) const {
  auto total = double(value);  // exact below 2^53
  all_reduce(Combine::sum, &total, 1);
  return std::int64_t(total);
}

std::int64_t Communicator::sum_before(std::int64_t value) const {
  std::vector<double> values(size());
  values[rank()] = double(value);
  all_reduce(Combine::sum, values.data(), values.size());
  return std::int64_t(std::accumulate(values.begin(), values.begin() + rank(), 0.0));
}

double Communicator::max(double value) const {
  all_reduce(Combine::max, &value, 1);
  return value;
}

std::optional<std::int64_t> Communicator::lowest(std::optional<std::int64_t> index) const {
  const double least = -max(index ? -double(*index) : -HUGE_VAL);
  return least < HUGE_VAL ? std::optional(std::int64_t(least)) : std::nullopt;
}

void Communicator::fail_together(const std::string& fault) const {
  const std::optional<std::int64_t> culprit =
      lowest(fault.empty() ? std::nullopt : std::optional<std::int64_t>(rank()));
  if (culprit) fail(fault.empty() ? text("rank ", *culprit, " was given bad input") : fault);
}

std::shared_ptr<const Communicator> serial_communicator() { return std::make_shared<SerialCommunicator>(); }

}  // namespace breccia
