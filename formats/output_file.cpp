#include <unistd.h>
#include <zlib.h>

#include <breccia/core/error.hpp>
#include <breccia/formats/output_file.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace breccia {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail_to_write(const fs::path& path, int code = errno) {
  fail("cannot write ", path.string(), ": ", std::strerror(code));
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (fs::is_directory(path)) fail_to_write(path, EISDIR);
  // Renaming would replace even a read-only file.
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail_to_write(path);
  if (!fs::is_other(path)) {
    target_ = fs::weakly_canonical(path);
    partial_ = text(target_.string(), '.', getpid(), ".partial");
  }
  file_ = gzopen((partial_.empty() ? path : partial_).c_str(), path.extension() == ".gz" ? "wb" : "wbT");
  if (file_ == nullptr) fail_to_write(path);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) gzclose(file_);
  if (!partial_.empty()) std::remove(partial_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail_to_write(path_);
}

void OutputFile::commit() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail_to_write(path_);
  if (!partial_.empty() && std::rename(partial_.c_str(), target_.c_str()) != 0) fail_to_write(path_);
  partial_.clear();
}

void OutputFile::check_writable(const fs::path& path) {
  // Opening and closing a pipe would end its reader.
  if (!fs::is_fifo(path)) const OutputFile trial(path);
}

}  // namespace breccia
