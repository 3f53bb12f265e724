#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "wgk/device_info.h"
#include "wgk/device_options.h"
#include "wgk/graph.h"
#include "wgk/kernel.h"
#include "wgk/tensor.h"

namespace wgk {

namespace runtime {
struct DeviceHandle;
}

struct UploadOptions {
  bool constant = false;
  /// Keeps uint8 four to a word, for ports with `layout: packed`. Either form serves any port,
  /// but the other one is converted into a second buffer.
  bool packed = false;
};

/// An open GPU. Copies name the same device, and any thread may use it.
class Device {
 public:
  /// Opens the best adapter: a real GPU if there is one, else the software adapter.
  explicit Device(const DeviceOptions& options = {});

  /// Best first.
  static std::vector<DeviceInfo> adapters();

  const DeviceInfo& info() const;
  DeviceStats stats() const;

  /// By a bundled op's id, a package's folder, or a Hub id such as "webgpu-kernels/ai.onnx.Add@1".
  /// A folder is read anew each time.
  Kernel kernel(const std::string& package) const;

  /// Copies `values` to the GPU. They may be reused on return.
  template <std::ranges::contiguous_range Range>
  Tensor upload(const Range& values, Shape shape, UploadOptions options = {}) const {
    return upload_bytes(dtype_of<std::ranges::range_value_t<Range>>(), std::move(shape),
                        std::as_bytes(std::span(values)), options);
  }

  /// A tensor that can never change. Passes that read only constants, such as those that repack
  /// weights, run once and their results are kept with the tensor.
  template <std::ranges::contiguous_range Range>
  Tensor constant(const Range& values, Shape shape) const {
    return upload(values, std::move(shape), {.constant = true});
  }

  Tensor upload_bytes(DType dtype, Shape shape, std::span<const std::byte> bytes,
                      UploadOptions options = {}) const;
  Tensor zeros(DType dtype, Shape shape) const;

  /// Records the calls that `calls` makes on this thread, without running them, fuses them as a
  /// model's nodes are, and compiles all their shaders in parallel. What it uploads is copied once,
  /// now; it may not read or write any tensor. A result that it drops may never be stored.
  Graph record(const std::function<void()>& calls) const;

  /// Submits what is queued, without waiting. Reads and waits do this by themselves.
  void flush() const;
  /// Returns when all queued work is done.
  void wait() const;
  /// The seconds that the GPU takes for the work that `calls` queues, from its timestamps.
  double time(const std::function<void()>& calls) const;

  /// Gives the pool of freed buffers back to the driver.
  void trim() const;

 private:
  friend struct runtime::Access;
  explicit Device(std::shared_ptr<runtime::DeviceHandle> handle) : handle_(std::move(handle)) {}
  std::shared_ptr<runtime::DeviceHandle> handle_;
};

/// The ids of the packages that are built in.
std::vector<std::string> bundled_ops();

}  // namespace wgk
