#include <unistd.h>
#include <zlib.h>

#include <atomic>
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
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (!fs::status_known(old)) fail_to_write(path, error.value());
  if (fs::is_directory(old)) fail_to_write(path, EISDIR);
  // zlib's first level packs numbers several times as fast as its default, and nearly as well.
  const char* const mode = path.extension() == ".gz" ? "wb1" : "wbT";
  if (path == "/dev/stdout") {  // opening it by name would replace the file that it is redirected to
    file_ = gzdopen(dup(STDOUT_FILENO), mode);
  } else if (fs::is_other(old)) {
    file_ = gzopen(path.c_str(), mode);
  } else {
    // Renaming would replace even a read-only file.
    if (fs::exists(old) && access(path.c_str(), W_OK) != 0) fail_to_write(path);
    static std::atomic<unsigned> opened = 0;
    target_ = fs::weakly_canonical(path);
    partial_ = text(target_.string(), '.', getpid(), '-', opened++, ".partial");
    file_ = gzopen(partial_.c_str(), mode);
    // Not every file system has permissions.
    if (file_ != nullptr && fs::exists(old)) fs::permissions(partial_, old.permissions(), error);
  }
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
  if (std::error_code ignored; !fs::is_fifo(path, ignored)) const OutputFile trial(path);
}

}  // namespace breccia
