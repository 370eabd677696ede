#include <unistd.h>

#include <breccia/cli/progress.hpp>
#include <iostream>
#include <utility>

namespace breccia::cli {

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
  if (isatty(STDERR_FILENO) == 0) return;
  show("");
  files_.emplace([this](double share) {
    if (std::chrono::steady_clock::now() - shown_ >= std::chrono::milliseconds(100))
      show(' ' + std::to_string(int(100 * share)) + '%');
  });
}

Progress::~Progress() {
  if (files_) std::cerr << "\r\033[K";
}

void Progress::show(const std::string& detail) {
  // Wrapping is turned off around the text, since only one line will be erased.
  std::cerr << "\r\033[?7l" + activity_ + "..." + detail + "\033[K\033[?7h";
  shown_ = std::chrono::steady_clock::now();
}

}  // namespace breccia::cli
