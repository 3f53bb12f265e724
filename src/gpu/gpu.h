// All that the rest of wgk sees of the GPU. Only this folder includes Dawn, and it knows no
// manifests. Every member of Gpu may be called from any thread, and one that waits holds up no
// other. In a forked child (see fork.h), all but `info` throw.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "gpu/blob_cache.h"
#include "gpu/fork.h"
#include "wgk/device_info.h"
#include "wgk/device_options.h"
#include "wgk/error.h"

struct WGPUInstanceImpl;
struct WGPUDeviceImpl;
struct WGPUBufferImpl;

namespace wgk::gpu {

struct Buffer;
struct BindGroup;
struct Program;
struct Staging;
struct Timestamps;
class BufferPool;
using BufferRef = std::shared_ptr<Buffer>;

enum class Fit : uint8_t {
  Loose,  ///< Rounded up, so that nearby sizes share buffers.
  Tight,  ///< For what is kept, on which rounding is wasted.
  /// Tight, and destroyed rather than pooled when its lease ends: for a model's memory. Work that
  /// is queued by then still runs, and none that names it may be queued later.
  Sole,
};

/// The use of a buffer, which goes back to the pool when this ends. Queued commands need no lease:
/// whatever the next holder queues runs after them.
class Lease {
 public:
  Lease(BufferRef buffer, std::shared_ptr<BufferPool> pool, Fit fit = Fit::Loose);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  const BufferRef& buffer() const { return buffer_; }
  /// Never given to another buffer.
  uint64_t id() const { return id_; }
  uint64_t capacity() const;
  WGPUBufferImpl* handle() const;

 private:
  BufferRef buffer_;
  std::shared_ptr<BufferPool> pool_;  // Null for a host program's buffer.
  uint64_t id_;
  Fit fit_;
};

using LeaseRef = std::shared_ptr<const Lease>;

enum class Slot : uint8_t { Read, ReadWrite, Uniform };

/// A shader that did not compile. Line and column are 0 if the fault has no place in the text.
class ShaderError : public PackageError {
 public:
  ShaderError(const std::string& message, uint32_t at_line, uint32_t at_column)
      : PackageError(message), line(at_line), column(at_column) {}
  uint32_t line;
  uint32_t column;
};

struct Binding {
  BufferRef buffer;  ///< Null for `uniform`.
  uint64_t bytes = 0;
  std::string uniform;
};

struct Dispatch {
  std::shared_ptr<Program> program;
  std::vector<Binding> bindings;
  std::array<uint32_t, 3> grid{};
  mutable std::shared_ptr<BindGroup> group;  ///< Made when it is first encoded.
};

struct Clear {
  BufferRef buffer;
  uint64_t bytes = 0;
};

struct Copy {
  BufferRef from;
  BufferRef to;
  uint64_t bytes = 0;
  uint64_t from_offset = 0;
  uint64_t to_offset = 0;
};

struct Mark {
  std::shared_ptr<Timestamps> timestamps;
  uint32_t index = 0;
};

/// Writes the times of the first `count` marks.
struct Resolve {
  std::shared_ptr<Timestamps> timestamps;
  uint32_t count = 0;
  BufferRef to;
};

/// Commands that are built once and may be queued many times.
struct Work {
  std::vector<std::variant<Dispatch, Clear, Copy, Mark, Resolve>> commands;
  /// If a submission fails, its targets are marked, and then fail whatever has them as sources.
  std::vector<BufferRef> sources;
  std::vector<BufferRef> targets;
  uint64_t bytes_touched = 0;
};

using WorkRef = std::shared_ptr<const Work>;

/// A sequence goes out Whole, in one submission; or Early, in parts if the GPU is idle.
enum class Start : uint8_t { Whole, Early };

/// Real GPUs first, the best of them at the front.
std::vector<DeviceInfo> adapters();

class Gpu {
 public:
  Gpu(std::unique_ptr<BlobCache> cache, const DeviceOptions& options);
  /// On a host program's device.
  Gpu(WGPUInstanceImpl* instance, WGPUDeviceImpl* device, const DeviceOptions& options);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  const DeviceInfo& info() const;
  /// Before the device is used.
  void set_multiprocessors(uint32_t count);
  DeviceStats stats() const;
  WGPUInstanceImpl* instance() const;
  WGPUDeviceImpl* device() const;

  /// Holds whatever its last user left in it. The capacity is a multiple of 256.
  LeaseRef allocate(uint64_t bytes, Fit fit = Fit::Loose);
  LeaseRef adopt(WGPUBufferImpl* handle, uint64_t bytes);
  /// Frees every pooled buffer.
  void trim();

  /// Returns at once, and compiles on other threads. Programs with one key are shared.
  std::shared_ptr<Program> compile(const std::string& key, const std::string& wgsl,
                                   std::vector<Slot> layout, const std::string& label);
  /// Throws ShaderError.
  void wait_for(const Program& program);
  /// Until nothing is being compiled, which would disturb a timing.
  void wait_for_compiler();

  /// Submitted later, together with other work, in order. Its programs must have been waited for.
  /// If WebGPU refuses a submission, the next `finish` or `read` throws.
  void enqueue(WorkRef work);
  /// These go out now.
  void submit(std::span<const WorkRef> works, Start start);
  void flush();
  /// Returns when all queued work is done.
  void finish();

  /// Makes reading the buffer an error, with this reason, until some work has it as a target.
  void mark_uncomputed(const BufferRef& buffer, std::string reason);

  /// Both are ordered with queued work.
  void write(const BufferRef& buffer, std::span<const std::byte> data);
  void read(const BufferRef& buffer, std::span<std::byte> data);
  /// A small read in two halves, between which later work may be queued. The first makes `staging`
  /// if it is null, and gives up any read that it still has.
  void begin_read(std::shared_ptr<Staging>& staging, const BufferRef& buffer, uint64_t bytes);
  void finish_read(Staging& staging, std::span<std::byte> data);

  /// Holds back submission while `work` runs, and gives the seconds of GPU time from each call of
  /// its argument to the next. `marks` is the most calls that it may make.
  std::vector<double> time(uint32_t marks,
                           const std::function<void(const std::function<void()>& mark)>& work);

 private:
  struct Parts;
  Parts& usable_parts() const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace wgk::gpu
