// Reads a matrix as `breccia solve` does, and prints as JSON the time and the memory that it took.
#include <algorithm>
#include <breccia/formats/matrix_file.hpp>
#include <chrono>
#include <fstream>
#include <iostream>
#include <limits>

namespace {

// Unlike that of getrusage, this peak is not inherited from the parent process.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: breccia-perf-read FILE");
  const double before = peak_bytes();
  double seconds = std::numeric_limits<double>::infinity(), peak = 0;
  std::size_t bytes = 0;
  for (int pass = 0; pass < 3; ++pass) {
    const auto start = std::chrono::steady_clock::now();
    const breccia::HostMatrix matrix = breccia::read_matrix(argv[1]);
    seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    bytes = sizeof(double) * matrix.values.size() + sizeof(int) * (matrix.columns.size() + matrix.row_offsets.size());
    if (pass == 0) peak = peak_bytes() - before;
  }
  std::cout << R"({"seconds": )" << seconds << R"(, "matrix_bytes": )" << bytes << R"(, "peak_bytes": )" << peak
            << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
