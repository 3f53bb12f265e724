// Work into WebGPU's commands.
#pragma once

#include <memory>
#include <span>

#include "gpu/gpu.h"
#include "gpu/uniforms.h"

namespace wgk::gpu {

struct Timestamps {
  Handle<wgpu::QuerySet> set;
};

/// Gpu's mutex covers it.
class Encoder {
 public:
  explicit Encoder(const Context& context) : context_(context) {}

  /// Also sends the uniforms that the commands read, so they must be submitted next.
  wgpu::CommandBuffer encode(std::span<const WorkRef> works);
  uint64_t dispatches() const { return dispatches_; }

 private:
  const BindGroup& bind_group(const Dispatch& dispatch);

  const Context& context_;
  std::shared_ptr<UniformArena> uniforms_ = std::make_shared<UniformArena>();
  uint64_t dispatches_ = 0;
};

}  // namespace wgk::gpu
