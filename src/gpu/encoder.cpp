#include "gpu/encoder.h"

#include <utility>

#include "gpu/buffer_pool.h"
#include "gpu/compiler.h"

namespace wgk::gpu {

wgpu::CommandBuffer Encoder::encode(std::span<const WorkRef> works) {
  const wgpu::CommandEncoder encoder = context_.device().CreateCommandEncoder();
  wgpu::ComputePassEncoder pass;
  WGPUComputePipeline current = nullptr;
  const auto end_pass = [&] {
    if (pass) std::exchange(pass, nullptr).End();
    current = nullptr;
  };
  for (const WorkRef& work : works) {
    for (const auto& command : work->commands) {
      if (const auto* dispatch = std::get_if<Dispatch>(&command)) {
        const BindGroup& group = bind_group(*dispatch);
        if (!pass) pass = encoder.BeginComputePass();
        if (std::exchange(current, group.pipeline.Get()) != group.pipeline.Get()) {
          pass.SetPipeline(group.pipeline);
        }
        pass.SetBindGroup(0, group.handle);
        pass.DispatchWorkgroups(dispatch->grid[0], dispatch->grid[1], dispatch->grid[2]);
        ++dispatches_;
        continue;
      }
      end_pass();
      if (const auto* clear = std::get_if<Clear>(&command)) {
        encoder.ClearBuffer(clear->buffer->handle, 0, whole_words(clear->bytes));
      } else if (const auto* copy = std::get_if<Copy>(&command)) {
        encoder.CopyBufferToBuffer(copy->from->handle, copy->from_offset, copy->to->handle,
                                   copy->to_offset, whole_words(copy->bytes));
      } else if (const auto* mark = std::get_if<Mark>(&command)) {
        // The stamp at a pass's end waits for all earlier work; the one at its start does not.
        const wgpu::PassTimestampWrites writes{.querySet = mark->timestamps->set,
                                               .endOfPassWriteIndex = mark->index};
        const wgpu::ComputePassDescriptor descriptor{.timestampWrites = &writes};
        encoder.BeginComputePass(&descriptor).End();
      } else if (const auto* resolve = std::get_if<Resolve>(&command)) {
        encoder.ResolveQuerySet(resolve->timestamps->set, 0, resolve->count, resolve->to->handle,
                                0);
      }
    }
  }
  end_pass();
  uniforms_->upload(context_);
  return encoder.Finish();
}

const BindGroup& Encoder::bind_group(const Dispatch& dispatch) {
  if (dispatch.group) return *dispatch.group;
  const Pipeline& pipeline = dispatch.program->result.get();
  auto group = std::make_shared<BindGroup>(uniforms_);
  std::vector<wgpu::BindGroupEntry> entries(dispatch.bindings.size());
  for (uint32_t i = 0; i < entries.size(); ++i) {
    const Binding& binding = dispatch.bindings[i];
    entries[i].binding = i;
    entries[i].size = binding.bytes;
    if (binding.buffer) {
      entries[i].buffer = binding.buffer->handle;
    } else {
      group->slots.push_back(uniforms_->place(context_, binding.uniform, entries[i]));
    }
  }
  const wgpu::BindGroupDescriptor descriptor{
      .layout = pipeline.layout, .entryCount = entries.size(), .entries = entries.data()};
  group->pipeline = pipeline.pipeline;
  group->handle = context_.device().CreateBindGroup(&descriptor);
  dispatch.group = std::move(group);
  return *dispatch.group;
}

}  // namespace wgk::gpu
