#pragma once

#include <string>

namespace breccia::cli {

/// Says what the program is doing, on one line of standard error that is erased at the end of the
/// scope. Silent unless standard error is a terminal. Print nothing else while one is alive.
class Progress {
 public:
  explicit Progress(const std::string& activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  bool visible_;
};

}  // namespace breccia::cli
