#include "runtime/recording.h"

#include "base/fail.h"

namespace wgk::runtime {
namespace {

thread_local Stream* current_recording = nullptr;

}  // namespace

Stream* recording_on(const DeviceState& device) {
  Stream* recording = current_recording;
  return recording != nullptr && &recording->device() == &device ? recording : nullptr;
}

void refuse_while_recording(const DeviceState& device, std::string_view action) {
  if (recording_on(device) != nullptr) {
    fail<RequestError>("cannot {} while a graph is being recorded: its calls have not run", action);
  }
}

void divert_to(Stream& stream, const std::function<void()>& calls) {
  if (current_recording != nullptr) throw RequestError("this thread is already recording a graph");
  current_recording = &stream;
  try {
    calls();
  } catch (...) {
    current_recording = nullptr;
    throw;
  }
  current_recording = nullptr;
}

std::shared_ptr<const Recording> Recording::of(std::shared_ptr<DeviceState> device,
                                               const std::function<void()>& calls,
                                               std::vector<uint64_t> sizes) {
  const auto recording = std::make_shared<Recording>(std::move(device), std::move(sizes));
  divert_to(*recording, calls);
  recording->finish();
  return recording;
}

gpu::LeaseRef Recording::allocate(uint64_t bytes) {
  const bool rehearsed = allocations_ < sizes_.size();
  if (rehearsed) bytes = std::max(bytes, sizes_[allocations_++]);
  // After a rehearsal, a larger buffer is wanted for something else. 256 bytes are its rounding.
  const uint64_t largest = rehearsed ? bytes + 256 : largest_reused_for(bytes);
  // A buffer that only this recording holds belonged to a result that was dropped.
  for (auto it = own_buffers_.lower_bound(bytes); it != own_buffers_.end(); ++it) {
    if (it->first > largest) break;
    const gpu::LeaseRef& lease = leases_.at(it->second);
    if (lease.use_count() == 1) return lease;
  }
  gpu::LeaseRef lease = device_->gpu.allocate(bytes, gpu::Fit::Tight);
  device_->gpu.mark_uncomputed(lease->buffer(), "its graph has not been replayed yet");
  use(lease);
  own_buffers_.emplace(lease->capacity(), lease->id());
  return lease;
}

void Recording::require(const std::shared_ptr<const Prepared>& prepared,
                        const std::shared_ptr<Packed>& packed) {
  required_.emplace_back(prepared, packed);
}

void Recording::check(const std::shared_ptr<const Prepared>& prepared,
                      const plan::ContentCheck& rule, const std::shared_ptr<Storage>& storage) {
  // Checked at each replay and not now, when the tensor may be a placeholder.
  if (!written_.contains(storage->id)) checks_.push_back({prepared, &rule, storage});
}

void Recording::wrote(const std::shared_ptr<Storage>& storage) {
  written_.emplace(storage->id, storage);
  converted_.erase(storage->id);
}

bool& Recording::is_converted(Storage& storage, Storage::Converted& copy) {
  return converted_[storage.id][copy.lease->id()];
}

void Recording::finish() {
  Stream queue(*device_);
  for (const auto& [prepared, packed] : required_) queue.require(prepared, packed);
  required_.clear();
  std::erase_if(written_, [](const auto& entry) { return entry.second.expired(); });
}

void Recording::replay(gpu::Start start) const {
  with_stream(*device_, [&](Stream& stream) {
    for (const Check& entry : checks_) stream.check(entry.prepared, *entry.rule, entry.storage);
    if (recording_on(*device_) == nullptr) {
      device_->gpu.submit(works_, start);
    } else {
      for (const auto& [id, lease] : leases_) stream.use(lease);
      for (const gpu::WorkRef& work : works_) stream.add(work);
    }
    for (const auto& [id, weak] : written_) {
      if (const auto storage = weak.lock()) stream.wrote(storage);
    }
  });
}

}  // namespace wgk::runtime

void wgk::Graph::replay() const { recording_->replay(gpu::Start::Whole); }
