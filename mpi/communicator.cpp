#include <algorithm>
#include <array>
#include <breccia/core/backend.hpp>
#include <breccia/core/error.hpp>
#include <breccia/mpi/communicator.hpp>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

namespace breccia {

namespace {

constexpr std::size_t most_message_bytes = 1 << 30;  // MPI counts in ints

void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> message{};
  int length = 0;
  MPI_Error_string(code, message.data(), &length);
  fail("MPI: ", message.data());
}

bool mpi_reads_device_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  if (std::string_view(ExecutionSpace::name()) == "Cuda") return MPIX_Query_cuda_support() == 1;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
  if (std::string_view(ExecutionSpace::name()) == "HIP") return MPIX_Query_rocm_support() == 1;
#endif
  return false;
}

class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator(MPI_Comm comm, bool gpu_aware) : gpu_aware_(gpu_aware) {
    check(MPI_Comm_dup(comm, &comm_));
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  ~MpiCommunicator() override {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&comm_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool reads_device_memory() const override { return gpu_aware_; }

  void all_reduce(Combine combine, double* values, std::size_t count) const override {
    if (size_ == 1) return;
    check(MPI_Allreduce(MPI_IN_PLACE, values, int(count), MPI_DOUBLE, combine == Combine::sum ? MPI_SUM : MPI_MAX,
                        comm_));
  }

  std::vector<std::int64_t> swap_counts(const std::vector<std::int64_t>& counts) const override {
    std::vector<std::int64_t> received(size_);
    check(MPI_Alltoall(counts.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, comm_));
    return received;
  }

  void exchange(const std::vector<Message>& sends, const std::vector<Message>& receives,
                const std::function<void()>& meanwhile) const override {
    std::vector<MPI_Request> requests;
    requests.reserve(sends.size() + receives.size());
    const auto post = [&](const std::vector<Message>& messages, const auto& start) {
      for (const Message& message : messages)
        for (std::size_t done = 0; done < message.bytes; done += most_message_bytes)
          check(start(static_cast<char*>(message.data) + done, int(std::min(most_message_bytes, message.bytes - done)),
                      MPI_BYTE, message.rank, 0, comm_, &requests.emplace_back()));
    };
    post(receives, MPI_Irecv);
    post(sends, MPI_Isend);
    if (meanwhile) meanwhile();
    check(MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  bool gpu_aware_;
};

}  // namespace

std::shared_ptr<const Communicator> mpi_communicator(MPI_Comm comm, std::optional<bool> gpu_aware) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) fail("MPI has not been initialised");
  if (comm == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
  return std::make_shared<MpiCommunicator>(comm, gpu_aware ? *gpu_aware : mpi_reads_device_memory());
}

}  // namespace breccia
