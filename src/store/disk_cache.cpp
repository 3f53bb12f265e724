#include "store/disk_cache.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "base/sha256.h"

namespace wgk::store {
namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

fs::path DiskCache::path_of(std::span<const std::byte> key) const {
  return folder_ / (sha256_hex(as_text(key)) + ".blob");
}

size_t DiskCache::load(std::span<const std::byte> key, std::span<std::byte> value) const noexcept {
  try {
    const fs::path path = path_of(key);
    std::error_code error;
    const uint64_t size = fs::file_size(path, error);
    if (folder_.empty() || error || size > capacity_) return 0;
    if (value.empty()) return size;
    const std::string content = read_file(path);
    if (content.size() != value.size()) return 0;
    std::memcpy(value.data(), content.data(), content.size());
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);  // Pruning goes by age.
    return content.size();
  } catch (const std::exception&) {
    return 0;
  }
}

void DiskCache::store(std::span<const std::byte> key, std::span<const std::byte> value) noexcept {
  if (folder_.empty()) return;
  try {
    fs::create_directories(folder_);
    write_file(path_of(key), as_text(value));
    // Listing the folder is slow: do it on the first store, then after each sixteenth of it.
    const std::scoped_lock lock(mutex_);
    unpruned_bytes_ += value.size();
    if (unpruned_bytes_ < capacity_ / 16) return;
    unpruned_bytes_ = 0;
    prune();
  } catch (const std::exception&) {
    return;
  }
}

void DiskCache::prune() const {
  constexpr uint64_t kBlockBytes = 4096;
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() != ".blob" && entry.path().extension() != ".tmp") continue;
    const uint64_t size = entry.file_size(error);
    if (error) continue;
    entries.emplace_back(entry.last_write_time(error), std::max(size, kBlockBytes), entry.path());
  }
  std::ranges::sort(entries, std::greater());
  uint64_t kept = 0;
  for (const auto& [time, size, path] : entries) {
    kept += size;
    if (kept > capacity_ - capacity_ / 16) fs::remove(path, error);
  }
}

}  // namespace wgk::store
