#include "onnx/file.h"

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <system_error>

#include "base/fail.h"

namespace wgk::onnx {

File::File(std::vector<std::byte> bytes)
    : owned_(std::move(bytes)),
      bytes_(reinterpret_cast<const char*>(owned_.data()), owned_.size()) {}

#ifdef _WIN32

// Windows lets nobody change a file that is mapped.

File::File(const fs::path& path) : path_(path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error) fail<FileError>("cannot read {}: {}", path.string(), error.message());
  if (size == 0) return;
  const HANDLE file = CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr,
                                  OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  const HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr);
  const void* address =
      mapping != nullptr ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : nullptr;
  error.assign(static_cast<int>(GetLastError()), std::system_category());
  CloseHandle(mapping);
  CloseHandle(file);
  if (address == nullptr) fail<FileError>("cannot read {}: {}", path.string(), error.message());
  bytes_ = {static_cast<const char*>(address), size};
}

File::~File() {
  if (!path_.empty() && !bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

void File::check_unchanged() const {}

#else

namespace {

int64_t time_written(const struct stat& status) {
#ifdef __APPLE__
  const timespec time = status.st_mtimespec;
#else
  const timespec time = status.st_mtim;
#endif
  return time.tv_sec ^ (int64_t{time.tv_nsec} << 32);
}

}  // namespace

File::File(const fs::path& path) : path_(path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);  // Refuses a folder, a pipe or a device.
  if (error) fail<FileError>("cannot read {}: {}", path.string(), error.message());
  if (size == 0) return;
  descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  void* address = descriptor_ >= 0 && fstat(descriptor_, &status) == 0
                      ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0)
                      : MAP_FAILED;
  if (address == MAP_FAILED) {
    error.assign(errno, std::generic_category());
    if (descriptor_ >= 0) close(descriptor_);
    fail<FileError>("cannot read {}: {}", path.string(), error.message());
  }
  bytes_ = {static_cast<const char*>(address), size};
  written_ = time_written(status);
}

File::~File() {
  if (descriptor_ < 0) return;
  munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  close(descriptor_);
}

void File::check_unchanged() const {
  struct stat status{};
  if (descriptor_ < 0 || (fstat(descriptor_, &status) == 0 && time_written(status) == written_ &&
                          std::cmp_equal(status.st_size, bytes_.size()))) {
    return;
  }
  fail<FileError>("{} has changed since the model was loaded; load it again", path_.string());
}

#endif

std::shared_ptr<const graph::Constant> File::constant(std::string_view part) const {
  const auto read = [file = shared_from_this(), part](const graph::Constant::Reader& use) {
    file->check_unchanged();
    use(std::as_bytes(std::span(part)));
#ifndef _WIN32
    // The system maps pages in runs, so those of the neighbours go too.
    constexpr size_t kWorthACall = 64 << 10;
    if (file->descriptor_ >= 0 && part.size() >= kWorthACall) {
      madvise(const_cast<char*>(file->bytes_.data()), file->bytes_.size(), MADV_DONTNEED);
    }
#endif
  };
  return std::make_shared<const graph::Constant>(graph::Constant{read, part.size()});
}

}  // namespace wgk::onnx
