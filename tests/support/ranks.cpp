#include <gtest/gtest.h>
#include <ucontext.h>

#include <algorithm>
#include <breccia/tests/support/ranks.hpp>
#include <cstring>
#include <stdexcept>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/common_interface_defs.h>
#endif

namespace breccia::test {

namespace {

/// Each rank is a coroutine that runs until its next collective call.
struct World {
  std::function<void(const std::shared_ptr<const Communicator>&)> body;
  ucontext_t scheduler{};
  std::vector<ucontext_t> contexts;
  std::vector<const void*> posted;  // what each rank offers in the current call
  stack_t scheduler_stack{};
  int running = 0;
  int finished = 0;
}* world = nullptr;

// AddressSanitizer must hear of each change of stack, or it cannot follow an exception.
#if defined(__SANITIZE_ADDRESS__)
void leave_for(const stack_t& stack, void** own) { __sanitizer_start_switch_fiber(own, stack.ss_sp, stack.ss_size); }
void arrive_from(stack_t& stack, void* own) {
  __sanitizer_finish_switch_fiber(own, const_cast<const void**>(&stack.ss_sp), &stack.ss_size);
}
#else
void leave_for(const stack_t& /*stack*/, void** /*own*/) {}
void arrive_from(stack_t& /*stack*/, void* /*own*/) {}
#endif

/// Returns when `to` hands back.
void hand_over(ucontext_t& from, ucontext_t& to, stack_t stack) {
  to.uc_stack = {};  // which is spent, and which AddressSanitizer would wipe
  void* own = nullptr;
  leave_for(stack, &own);
  swapcontext(&from, &to);
  arrive_from(stack, own);
}

class Rank final : public Communicator {
 public:
  int rank() const override { return rank_; }
  int size() const override { return int(world->contexts.size()); }

  void all_reduce(Combine combine, double* values, std::size_t count) const override {
    const std::vector<double> own(values, values + count);
    meet(own, [&](int from, const std::vector<double>& other) {
      for (std::size_t i = 0; i < count; ++i)
        values[i] = from == 0                 ? other.at(i)
                    : combine == Combine::sum ? values[i] + other.at(i)
                                              : std::max(values[i], other.at(i));
    });
  }

  std::vector<std::int64_t> swap_counts(const std::vector<std::int64_t>& counts) const override {
    std::vector<std::int64_t> received(counts.size());
    meet(counts, [&](int from, const auto& other) { received[from] = other.at(rank_); });
    return received;
  }

  void exchange(const std::vector<Message>& sends, const std::vector<Message>& receives,
                const std::function<void()>& meanwhile) const override {
    if (meanwhile) meanwhile();
    std::size_t delivered = 0;
    meet(sends, [&](int from, const std::vector<Message>& offered) {
      for (const Message& send : offered)
        for (const Message& receive : receives)
          if (send.rank == rank_ && receive.rank == from && send.bytes == receive.bytes) {
            std::memcpy(receive.data, send.data, send.bytes);
            ++delivered;
          }
    });
    EXPECT_EQ(delivered, receives.size());
  }

 private:
  /// Shows `offer` to all ranks, and calls `take(rank, its offer)` for each.
  template <class T, class Take>
  void meet(const T& offer, const Take& take) const {
    world->posted[rank_] = &offer;
    hand_over(world->contexts[rank_], world->scheduler, world->scheduler_stack);
    if (std::count(world->posted.begin(), world->posted.end(), nullptr) > 0) throw std::logic_error("a rank has left");
    for (int from = 0; from < size(); ++from) take(from, *static_cast<const T*>(world->posted[from]));
    hand_over(world->contexts[rank_], world->scheduler, world->scheduler_stack);
  }

  int rank_ = world->running;
};

void run_rank() {
  arrive_from(world->scheduler_stack, nullptr);
  EXPECT_NO_THROW(world->body(std::make_shared<Rank>()));
  world->posted[world->running] = nullptr;
  world->contexts[world->running].uc_link = nullptr;
  ++world->finished;
  leave_for(world->scheduler_stack, nullptr);
}

}  // namespace

void on_ranks(int count, const std::function<void(const std::shared_ptr<const Communicator>&)>& body) {
  constexpr std::size_t stack_bytes = 4 << 20;
  const std::unique_ptr<char[]> stacks(new char[count * stack_bytes]);  // untouched until used
  World own{body, {}, std::vector<ucontext_t>(count), std::vector<const void*>(count)};
  world = &own;
  for (int rank = 0; rank < count; ++rank) {
    ucontext_t& context = own.contexts[rank];
    getcontext(&context);
    context.uc_stack = {&stacks[rank * stack_bytes], 0, stack_bytes};
    context.uc_link = &own.scheduler;
    makecontext(&context, run_rank, 0);
  }
  for (; own.finished < count; own.running = (own.running + 1) % count)
    if (own.contexts[own.running].uc_link != nullptr)
      hand_over(own.scheduler, own.contexts[own.running], {&stacks[own.running * stack_bytes], 0, stack_bytes});
  world = nullptr;
}

}  // namespace breccia::test
