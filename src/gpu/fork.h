// A fork copies a device's memory and locks, but not the threads of the driver, of Dawn or of wgk.
// So the child may neither use nor destroy anything that belongs to a device, nor load the driver
// again. Whatever takes a lock on behalf of a device asks here first.
#pragma once

#include <mutex>
#include <utility>

namespace wgk::gpu {

/// Whether this process was forked from one that had opened a device, or was listing adapters.
bool is_forked();

/// Throws DeviceError if so.
void refuse_if_forked();

/// For the layers above. In a child it refuses, since a thread that is gone may have held it.
struct Mutex : std::mutex {
  void lock() {
    refuse_if_forked();
    std::mutex::lock();
  }
};

/// While one lives, the child of a fork counts as forked. Refuses if this process does.
class DriverUse {
 public:
  DriverUse();
  DriverUse(const DriverUse&) = delete;
  DriverUse& operator=(const DriverUse&) = delete;
  ~DriverUse();

  /// For a device: drivers keep threads and state after it is closed.
  static void begin_for_good();
};

/// A WebGPU handle that is kept outside the Gpu. A forked child does not release it.
template <class Object>
struct Handle : Object {
  Handle() = default;
  Handle(Object object) : Object(std::move(object)) {}
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;
  ~Handle() {
    if (is_forked()) this->MoveToCHandle();
  }
};

}  // namespace wgk::gpu
