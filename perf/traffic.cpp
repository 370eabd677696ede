#include <breccia/cli/launch.hpp>
#include <breccia/perf/traffic.hpp>
#include <utility>

namespace breccia::perf {

namespace {

Traffic traffic;

class Counting final : public Communicator {
 public:
  int rank() const override { return inner_.rank(); }
  int size() const override { return inner_.size(); }
  bool reads_device_memory() const override { return inner_.reads_device_memory(); }

  void all_reduce(Combine combine, double* values, std::size_t count) const override {
    ++traffic.collectives;
    inner_.all_reduce(combine, values, count);
  }
  std::vector<std::int64_t> swap_counts(const std::vector<std::int64_t>& counts) const override {
    ++traffic.collectives;
    return inner_.swap_counts(counts);
  }
  void exchange(const std::vector<Message>& sends, const std::vector<Message>& receives,
                const std::function<void()>& meanwhile) const override {
    traffic.exchanges += sends.empty() && receives.empty() ? 0 : 1;
    traffic.messages += double(sends.size());
    for (const Message& message : sends) traffic.bytes += double(message.bytes);
    inner_.exchange(sends, receives, meanwhile);
  }

 private:
  const Communicator& inner_ = *cli::launch().world;
};

}  // namespace

const std::shared_ptr<const Communicator>& world() {
  static const std::shared_ptr<const Communicator> counting = std::make_shared<Counting>();
  return counting;
}

Traffic take_traffic() { return std::exchange(traffic, {}); }

}  // namespace breccia::perf
