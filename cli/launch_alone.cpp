#include <breccia/cli/launch.hpp>
#include <cstdio>

namespace breccia::cli {

const Launch& launch() {
  static const Launch alone;
  return alone;
}

int land(int status, const std::string& complaint) {
  std::fputs(complaint.c_str(), stderr);
  return status;
}

std::vector<int> choose_ranks(const HostMatrix& matrix, const std::vector<Well>& /*wells*/) {
  return std::vector<int>(matrix.block_rows());
}

}  // namespace breccia::cli
