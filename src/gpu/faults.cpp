#include "gpu/faults.h"

#include <algorithm>
#include <unordered_set>

#include "base/fail.h"

namespace wgk::gpu {

void mark_failed(std::span<const WorkRef> failed, std::span<const WorkRef> since,
                 const std::string& reason) {
  std::unordered_set<BufferRef> spoiled;
  for (const WorkRef& work : failed) spoiled.insert(work->targets.begin(), work->targets.end());
  const auto is_spoiled = [&](const BufferRef& buffer) { return spoiled.contains(buffer); };
  for (const WorkRef& work : since) {
    if (std::ranges::any_of(work->sources, is_spoiled)) {
      spoiled.insert(work->targets.begin(), work->targets.end());
    } else {
      for (const BufferRef& target : work->targets) spoiled.erase(target);
    }
  }
  const auto fault = std::make_shared<const std::string>(reason);
  for (const BufferRef& buffer : spoiled) buffer->fault = fault;
}

void throw_if_faulty(const Buffer& buffer) {
  if (buffer.fault) fail<DeviceError>("this tensor was not computed: {}", *buffer.fault);
}

}  // namespace wgk::gpu
