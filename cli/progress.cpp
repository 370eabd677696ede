#include <unistd.h>

#include <breccia/cli/progress.hpp>
#include <iostream>

namespace breccia::cli {

Progress::Progress(const std::string& activity) : visible_(isatty(STDERR_FILENO) != 0) {
  // Wrapping is turned off around the text, since only one line will be erased.
  if (visible_) std::cerr << "\033[?7l" + activity + "...\033[?7h";
}

Progress::~Progress() {
  if (visible_) std::cerr << "\r\033[K";
}

}  // namespace breccia::cli
