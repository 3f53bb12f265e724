// What a Graph holds.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/stream.h"

namespace wgk::runtime {

/// Makes the calls with `stream` as this thread's recording.
void divert_to(Stream& stream, const std::function<void()>& calls);

/// A tiny result would block a larger dead buffer.
inline uint64_t largest_reused_for(uint64_t bytes) { return 32 * bytes + 256; }

class Recording final : public Stream {
 public:
  /// `sizes` are what `rehearse` gave for the same calls, if it was asked.
  static std::shared_ptr<const Recording> of(std::shared_ptr<DeviceState> device,
                                             const std::function<void()>& calls,
                                             std::vector<uint64_t> sizes = {});

  Recording(std::shared_ptr<DeviceState> device, std::vector<uint64_t> sizes)
      : Stream(*device), device_(std::move(device)), sizes_(std::move(sizes)) {}

  void replay(gpu::Start start) const;

  gpu::LeaseRef allocate(uint64_t bytes) override;
  void use(const gpu::LeaseRef& lease) override { leases_.emplace(lease->id(), lease); }
  void add(gpu::WorkRef work) override { works_.push_back(std::move(work)); }
  void require(const std::shared_ptr<const Prepared>& prepared,
               const std::shared_ptr<Packed>& packed) override;
  void check(const std::shared_ptr<const Prepared>& prepared, const plan::ContentCheck& rule,
             const std::shared_ptr<Storage>& storage) override;
  void wrote(const std::shared_ptr<Storage>& storage) override;

 private:
  struct Check {
    std::shared_ptr<const Prepared> prepared;
    const plan::ContentCheck* rule;
    std::shared_ptr<Storage> storage;
  };

  bool& is_converted(Storage& storage, Storage::Converted& copy) override;
  void finish();

  std::shared_ptr<DeviceState> device_;
  std::vector<gpu::WorkRef> works_;
  std::unordered_map<uint64_t, gpu::LeaseRef> leases_;  // All the memory that the works use.
  std::multimap<uint64_t, uint64_t> own_buffers_;       // Capacity to id, of those made here.
  std::vector<uint64_t> sizes_;
  size_t allocations_ = 0;

  std::vector<Check> checks_;
  // By storage id. Weak, so that a dropped result frees its buffer for the next one.
  std::unordered_map<uint64_t, std::weak_ptr<Storage>> written_;
  std::unordered_map<uint64_t, std::map<uint64_t, bool>> converted_;

  std::vector<std::pair<std::shared_ptr<const Prepared>, std::shared_ptr<Packed>>> required_;
};

}  // namespace wgk::runtime
