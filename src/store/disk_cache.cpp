#include "store/disk_cache.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "base/sha256.h"

namespace wgk::store {
namespace {

constexpr size_t kSealBytes = 64;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The name counts too, so that no entry can stand in for another.
std::string seal(const fs::path& path, std::string_view value) {
  return sha256_hex(path.filename().string() + sha256_hex(value));
}

}  // namespace

fs::path pipeline_folder(const DeviceOptions& options) {
  const fs::path folder = options.cache_folder.value_or(cache_folder());
  return folder.empty() ? folder : folder / "pipelines";
}

fs::path DiskCache::path_of(std::span<const std::byte> key) const {
  return folder_ / (sha256_hex(as_text(key)) + ".blob");
}

size_t DiskCache::load(std::span<const std::byte> key, std::span<std::byte> value) const noexcept {
  if (folder_.empty()) return 0;
  try {
    const fs::path path = path_of(key);
    std::error_code error;
    const uint64_t size = fs::file_size(path, error);
    if (error || size <= kSealBytes || size > capacity_) return 0;
    if (value.empty()) return size - kSealBytes;
    const std::string content = read_file(path);
    if (content.size() != kSealBytes + value.size()) return 0;
    const std::string_view stored = std::string_view(content).substr(kSealBytes);
    if (!content.starts_with(seal(path, stored))) return 0;
    std::memcpy(value.data(), stored.data(), stored.size());
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);  // Pruning goes by age.
    return stored.size();
  } catch (const std::exception&) {
    return 0;
  }
}

void DiskCache::store(std::span<const std::byte> key, std::span<const std::byte> value) noexcept {
  if (folder_.empty()) return;
  try {
    fs::create_directories(folder_);
    const fs::path path = path_of(key);
    write_file(path, seal(path, as_text(value)).append(as_text(value)));
    // Listing the folder is slow: one thread does it on the first store, then after each sixteenth
    // of the capacity, and the other compiler threads go on.
    const uint64_t due = capacity_ / 16;
    uint64_t unpruned = unpruned_bytes_ += kSealBytes + value.size();
    if (unpruned < due || !unpruned_bytes_.compare_exchange_strong(unpruned, 0)) return;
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
