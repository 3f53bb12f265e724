// Where a call's work goes: to the GPU's queue, or into the graph that this thread is recording.
#pragma once

#include <memory>

#include "runtime/prepared.h"

namespace wgk::runtime {

class Stream {
 public:
  explicit Stream(DeviceState& device) : device_(device) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  DeviceState& device() const { return device_; }

  /// For an output or scratch.
  virtual gpu::LeaseRef allocate(uint64_t bytes) { return device_.gpu.allocate(bytes); }
  /// Says that queued work uses this memory.
  virtual void use(const gpu::LeaseRef& /*lease*/) {}
  /// Whether it only wants to know what calls allocate, and not their work.
  virtual bool is_dry() const { return false; }
  virtual void add(gpu::WorkRef work) { device_.gpu.enqueue(std::move(work)); }

  /// Sees to it that the plan's shaders are compiled, and `packed` made, before its work runs.
  virtual void require(const std::shared_ptr<const Prepared>& prepared,
                       const std::shared_ptr<Packed>& packed);
  virtual void check(const std::shared_ptr<const Prepared>& prepared,
                     const plan::ContentCheck& rule, const std::shared_ptr<Storage>& storage);
  virtual void wrote(const std::shared_ptr<Storage>& storage) { storage->forget_contents(); }

  /// The storage's contents in another form, converted now unless that was done since they changed.
  gpu::LeaseRef in_form(Storage& storage, Form form);

 protected:
  /// Whether the storage's converted copy is up to date at this point of the stream.
  virtual bool& is_converted(Storage& /*storage*/, Storage::Converted& copy) {
    return copy.current;
  }

 private:
  DeviceState& device_;
};

/// The recording that this thread is making on the device, or null.
Stream* recording_on(const DeviceState& device);

/// Throws RequestError if there is one. `action` is like "read a tensor".
void refuse_while_recording(const DeviceState& device, std::string_view action);

/// Calls `use` with the recording if there is one, else with a stream to the queue.
template <class Use>
auto with_stream(DeviceState& device, const Use& use) {
  Stream queue(device);
  Stream* recording = recording_on(device);
  return use(recording != nullptr ? *recording : queue);
}

}  // namespace wgk::runtime
