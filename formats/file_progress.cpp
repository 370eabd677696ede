#include <breccia/formats/file_progress.hpp>
#include <utility>

namespace breccia {

namespace {
thread_local FileProgress* newest = nullptr;
}

FileProgress::FileProgress(std::function<void(double)> listener)
    : listener_(std::move(listener)), outer_(std::exchange(newest, this)) {}

FileProgress::~FileProgress() { newest = outer_; }

void FileProgress::report(double share) {
  if (newest != nullptr) newest->listener_(share);
}

}  // namespace breccia
