#pragma once

#include <breccia/formats/file_progress.hpp>
#include <chrono>
#include <optional>
#include <string>

namespace breccia::cli {

/// Says what the program is doing, and how much of a long file is done, on one line of standard error
/// that is erased at the end of the scope. Silent unless standard error is a terminal. Print nothing
/// else while one is alive.
class Progress {
 public:
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  void show(const std::string& detail);

  std::string activity_;
  std::chrono::steady_clock::time_point shown_;
  std::optional<FileProgress> files_;  // on a terminal
};

}  // namespace breccia::cli
