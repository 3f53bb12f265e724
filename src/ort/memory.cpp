#include "ort/memory.h"

#include <algorithm>
#include <new>

#include "base/dtypes.h"
#include "ort/boundary.h"

namespace wgk::ort {
namespace {

constexpr std::align_val_t kBlockAlignment{64};

/// Indices and shapes stay on the host, where their contents can be read and checked for free.
bool belongs_on_gpu(const Place& place) {
  return place.dtype && place.dtype != DType::Int64 && place.dtype != DType::Int32 &&
         place.dtype != DType::Uint32;
}

size_t size_on_host(const Tensor& tensor) { return tensor.size() * host_bytes(tensor.dtype()); }

void download(const Tensor& tensor, std::span<std::byte> host) {
  Session::current()->transfer(Session::kDown, host.size(),
                               [&] { tensor.read_bytes(tensor.dtype(), host); });
}

}  // namespace

Place::Place(const OrtValue* tensor) {
  const Ort::ConstValue value(tensor);
  const Ort::TensorTypeAndShapeInfo type = value.GetTensorTypeAndShapeInfo();
  bytes = {static_cast<std::byte*>(const_cast<void*>(value.GetTensorRawData())),
           value.GetTensorSizeInBytes()};
  dtype = dtype_from_onnx(type.GetElementType());
  shape = type.GetShape();
}

Memory& Memory::of_process() {
  static auto* const memory = new Memory;
  return *memory;
}

void* Memory::allocate(size_t bytes) {
  void* address = ::operator new(bytes, kBlockAlignment, std::nothrow);
  const std::scoped_lock lock(mutex_);
  if (address != nullptr) blocks_[address] = bytes;
  return address;
}

void Memory::release(void* address) {
  if (gpu::is_forked()) return;
  std::unique_lock lock(mutex_);
  const auto block = blocks_.extract(address);
  lock.unlock();
  if (!block) return;
  replace({static_cast<std::byte*>(address), block.mapped()}, std::nullopt);
  ::operator delete(address, kBlockAlignment);
}

Memory::Pieces::iterator Memory::first_over(const std::byte* address) {
  const auto after = pieces_.upper_bound(const_cast<std::byte*>(address));
  if (after == pieces_.begin()) return after;
  const auto before = std::prev(after);
  return before->first + before->second.bytes > address ? before : after;
}

std::optional<Memory::Piece> Memory::find(const Place& place) {
  const std::scoped_lock lock(mutex_);
  const auto found = pieces_.find(place.bytes.data());
  if (found == pieces_.end()) return std::nullopt;
  const Piece& piece = found->second;
  const bool exact = piece.bytes == place.bytes.size() &&
                     piece.bytes == size_on_host(piece.tensor) &&
                     piece.tensor.dtype() == place.dtype;
  return exact ? std::optional(piece) : std::nullopt;
}

void Memory::replace(std::span<std::byte> bytes, std::optional<Piece> piece) {
  if (bytes.empty()) return;
  std::vector<Piece> dropped;  // Outlives the lock: the last one may close its device.
  const std::scoped_lock lock(mutex_);
  std::byte* const end = bytes.data() + bytes.size();
  for (auto it = first_over(bytes.data()); it != pieces_.end() && it->first < end;) {
    std::byte* const start = it->first;
    const Piece& old = dropped.emplace_back(std::move(it->second));
    pieces_.erase(it);
    const auto keep = [&](std::byte* from, std::byte* to) {
      if (from >= to) return;
      pieces_[from] = {old.device, old.tensor, old.offset + (from - start),
                       static_cast<size_t>(to - from)};
    };
    keep(start, bytes.data());
    keep(end, start + old.bytes);
    it = pieces_.upper_bound(start);
  }
  if (piece) pieces_[bytes.data()] = std::move(*piece);
}

void Memory::assign(const Place& place, const DeviceRef& device, const Tensor& tensor) {
  replace(place.bytes, Piece{device, tensor, 0, place.bytes.size()});
}

void Memory::write(const Place& to, std::span<const std::byte> host) {
  if (to.bytes.empty()) return;
  if (!belongs_on_gpu(to)) {
    replace(to.bytes, std::nullopt);
    std::ranges::copy(host, to.bytes.begin());
    return;
  }
  const auto session = Session::current();
  session->transfer(Session::kUp, host.size(), [&] {
    const auto old = find(to);
    if (old && old->device == session->device) return old->tensor.write_bytes(*to.dtype, host);
    assign(to, session->device, session->device->upload_bytes(*to.dtype, to.shape, host));
  });
}

void Memory::read(const Place& from, std::span<std::byte> host) {
  if (const auto exact = find(from)) return download(exact->tensor, host);
  std::byte* const start = from.bytes.data();
  std::byte* const end = start + from.bytes.size();
  std::unique_lock lock(mutex_);
  const Pieces overlapping(first_over(start),
                           from.bytes.empty() ? first_over(start) : pieces_.lower_bound(end));
  lock.unlock();
  if (host.data() != start) std::ranges::copy(from.bytes, host.begin());
  for (const auto& [address, piece] : overlapping) {
    std::vector<std::byte> whole(size_on_host(piece.tensor));
    download(piece.tensor, whole);
    std::byte* const first = std::max(address, start);
    std::copy_n(&whole[piece.offset + (first - address)],
                std::min(address + piece.bytes, end) - first, &host[first - start]);
  }
}

void Memory::copy(const Place& from, const Place& to) {
  if (from.bytes.data() == to.bytes.data()) return;
  if (const auto exact = find(from)) {
    const Tensor tensor = exact->device->zeros(*to.dtype, to.shape);
    tensor.copy_from(exact->tensor);
    return assign(to, exact->device, tensor);
  }
  std::vector<std::byte> host(from.bytes.size());
  read(from, host);
  write(to, host);
}

graph::Feed Memory::feed(const Place& place, const DeviceRef& device) {
  const auto exact = find(place);
  if (exact && exact->device == device) return {place.dtype.value(), place.shape, exact->tensor};
  read(place, place.bytes);  // Behind a piece, the host's memory is free for this.
  graph::Feed feed{place.dtype.value(), place.shape, {}, place.bytes};
  if (!belongs_on_gpu(place)) return feed;
  Session::current()->transfer(Session::kUp, place.bytes.size(), [&] {
    feed.tensor = device->upload_bytes(feed.dtype, feed.shape, feed.host);
  });
  return feed;
}

}  // namespace wgk::ort
