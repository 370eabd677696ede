#pragma once

#include <functional>

namespace breccia {

/// While one is alive, the files that its thread reads or writes tell it which share of them is done,
/// from 0 to 1. The newest hides the others.
class FileProgress {
 public:
  explicit FileProgress(std::function<void(double)> listener);
  FileProgress(const FileProgress&) = delete;
  FileProgress& operator=(const FileProgress&) = delete;
  ~FileProgress();

  static void report(double share);

 private:
  std::function<void(double)> listener_;
  FileProgress* outer_;
};

}  // namespace breccia
