// ONNX Runtime takes device memory to be addresses, which it offsets into and reuses as it likes.
// WebGPU buffers have none. So it gets host memory, and a table says which stretches of that stand
// for a tensor on a GPU. Those stretches are seldom touched, and so cost only address space.
#pragma once

#include <map>

#include "graph/executable.h"
#include "ort/session.h"

struct OrtValue;

namespace wgk::ort {

/// A tensor of ONNX Runtime's, in the provider's memory or the CPU's.
struct Place {
  explicit Place(const OrtValue* tensor);

  std::span<std::byte> bytes;
  std::optional<DType> dtype;
  Shape shape;
};

/// Any thread may use it.
class Memory {
 public:
  /// It is never destroyed, since a tensor may outlive the provider's registration.
  static Memory& of_process();

  void* allocate(size_t bytes);
  void release(void* address);

  void write(const Place& to, std::span<const std::byte> host);
  void read(const Place& from, std::span<std::byte> host);
  void copy(const Place& from, const Place& to);

  /// As an input of a run on this device.
  graph::Feed feed(const Place& place, const DeviceRef& device);
  /// From now on the place stands for this tensor, which nothing else may write.
  void assign(const Place& place, const DeviceRef& device, const Tensor& tensor);

 private:
  /// All of a tensor, or what is left of it where a part of its place has been given to another.
  struct Piece {
    DeviceRef device;
    Tensor tensor;
    size_t offset = 0;
    size_t bytes = 0;
  };
  using Pieces = std::map<std::byte*, Piece>;

  Pieces::iterator first_over(const std::byte* address);
  /// The piece that is exactly this place, and all of its tensor.
  std::optional<Piece> find(const Place& place);
  void replace(std::span<std::byte> bytes, std::optional<Piece> piece);

  gpu::Mutex mutex_;
  std::map<void*, size_t> blocks_;
  Pieces pieces_;
};

}  // namespace wgk::ort
