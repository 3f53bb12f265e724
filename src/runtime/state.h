// What stands behind the public handles.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/dtypes.h"
#include "base/lru.h"
#include "gpu/gpu.h"
#include "runtime/contents.h"
#include "runtime/tuning.h"
#include "wgk/device.h"

namespace wgk::runtime {

/// Commands with their bind groups, by plan and buffers: all that a repeated call has to look up.
class WorkCache {
 public:
  gpu::WorkRef find(std::string_view key);
  void put(std::string key, gpu::WorkRef work);
  void clear();

 private:
  static constexpr size_t kCapacity = 4096;
  gpu::Mutex mutex_;
  TwoLevelLru<gpu::WorkRef> entries_{kCapacity};
};

/// Tensors and kernels keep this alive, so it must hold none of them.
struct DeviceState {
  /// `opening` is what a Gpu is made from.
  template <class... Opening>
  explicit DeviceState(FindTuning tunings, Opening&&... opening)
      : gpu(std::forward<Opening>(opening)...), find_tuning(std::move(tunings)) {}

  gpu::Gpu gpu;
  const FindTuning find_tuning;
  WorkCache works;
  /// Apart, so that it can be emptied when one is dropped: its bind groups would keep it alive.
  WorkCache works_on_host_buffers;
  std::atomic<uint64_t> plans = 0;
  std::atomic<uint64_t> renders = 0;
  std::atomic<bool> warned_of_experimental_wgsl = false;
};

struct DeviceHandle {
  explicit DeviceHandle(std::shared_ptr<DeviceState> device) : state(std::move(device)) {}

  std::shared_ptr<DeviceState> state;
  gpu::Mutex mutex;
  std::unordered_map<std::string, Kernel> bundled;
};

/// The scratch that a plan's constant dispatches fill. Plans that differ only in what varies from
/// call to call share it, and it lives as long as the constant tensor does.
using Packed = std::vector<gpu::LeaseRef>;

/// A tensor's memory, shared by its reshaped views.
struct Storage {
  Storage(std::shared_ptr<DeviceState> owner, gpu::LeaseRef memory, DType type, Form layout,
          uint64_t elements);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  uint64_t bytes() const { return count * gpu_bytes(dtype, form); }
  /// Drops what was known of the contents, when work that writes them is queued.
  void forget_contents();

  const std::shared_ptr<DeviceState> device;
  gpu::LeaseRef lease;  ///< A model lets go of that of a weight which it has packed.
  const uint64_t id;    ///< Unlike the buffer's, this is not passed on through the pool.
  const DType dtype;
  const Form form;
  const uint64_t count;
  bool constant = false;
  bool wrapped = false;                   ///< The buffer is a host program's.
  std::atomic<bool> host_access = false;  ///< A host program may write it at any time.

  gpu::Mutex mutex;  // For the members below.
  bool from_host = false;
  std::optional<ContentSummary> summary;

  /// The contents in the form that some port asked for.
  struct Converted {
    Form form;
    gpu::LeaseRef lease;
    bool current = false;
  };
  std::optional<Converted> converted;

  /// What constant passes made of this tensor.
  std::unique_ptr<Lru<Packed>> packed;
};

struct View {
  std::shared_ptr<Storage> storage;
  Shape shape;
};

/// The way in and out of the public handles.
struct Access {
  /// Throws RequestError for an empty handle.
  static const View& view(const Tensor& tensor);
  static const std::shared_ptr<Storage>& storage(const Tensor& tensor) {
    return view(tensor).storage;
  }
  static const std::shared_ptr<DeviceState>& state(const Device& device) {
    return device.handle_->state;
  }
  static KernelState& state(const Kernel& kernel) { return *kernel.state_; }

  static Tensor tensor(std::shared_ptr<Storage> storage, Shape shape);
  static Device device(std::shared_ptr<DeviceState> state);
  static Kernel kernel(std::shared_ptr<KernelState> state);
  static Results results(Tensors tensors);
  /// On a new buffer, which holds whatever its last user left in it.
  static Tensor new_tensor(const std::shared_ptr<DeviceState>& device, DType dtype, Form form,
                           Shape shape, gpu::Fit fit = gpu::Fit::Loose);
};

}  // namespace wgk::runtime
