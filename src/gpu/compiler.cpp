#include "gpu/compiler.h"

#include <algorithm>

namespace wgk::gpu {
namespace {

/// Explicit, because a shader may leave a declared binding unused.
wgpu::BindGroupLayout group_layout(const wgpu::Device& device, const std::vector<Slot>& slots) {
  std::vector<wgpu::BindGroupLayoutEntry> entries(slots.size());
  for (uint32_t i = 0; i < slots.size(); ++i) {
    entries[i].binding = i;
    entries[i].visibility = wgpu::ShaderStage::Compute;
    entries[i].buffer.type = slots[i] == Slot::Read      ? wgpu::BufferBindingType::ReadOnlyStorage
                             : slots[i] == Slot::Uniform ? wgpu::BufferBindingType::Uniform
                                                         : wgpu::BufferBindingType::Storage;
  }
  const wgpu::BindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                   .entries = entries.data()};
  return device.CreateBindGroupLayout(&descriptor);
}

ShaderError first_error(const Context& context, const wgpu::ShaderModule& module,
                        const std::string& otherwise) {
  std::optional<ShaderError> error;
  const auto receive = [&](wgpu::CompilationInfoRequestStatus, const wgpu::CompilationInfo* info) {
    for (size_t i = 0; info != nullptr && i < info->messageCount && !error; ++i) {
      const wgpu::CompilationMessage& message = info->messages[i];
      if (message.type != wgpu::CompilationMessageType::Error) continue;
      error.emplace(std::string(std::string_view(message.message)),
                    static_cast<uint32_t>(message.lineNum), static_cast<uint32_t>(message.linePos));
    }
  };
  context.settle(module.GetCompilationInfo(wgpu::CallbackMode::WaitAnyOnly, receive));
  return error.value_or(ShaderError(otherwise, 0, 0));
}

}  // namespace

Compiler::Compiler(const Context& context) : context_(context) {
  exit_guard_.emplace([this] {
    std::unique_lock lock(mutex_);
    went_idle_.wait_for(lock, ExitGuard::kLongestWait, [this] { return is_idle(); });
  });
}

Compiler::~Compiler() {
  exit_guard_.reset();
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

std::shared_ptr<Program> Compiler::compile(const std::string& key, const std::string& wgsl,
                                           std::vector<Slot> layout, const std::string& label) {
  const std::scoped_lock lock(mutex_);
  if (const auto* found = programs_.find(key)) return *found;
  std::packaged_task<Pipeline()> task(
      [this, wgsl, layout = std::move(layout), label] { return build(wgsl, layout, label); });
  auto program = std::make_shared<Program>(Program{task.get_future()});
  if (!context_.is_thread_safe()) {
    task();
  } else {
    // Libraries make their globals on first use: the digests' by now, and the driver's below.
    if (workers_.empty()) ExitGuard::renew();
    tasks_.push_back({std::move(task), program.get(), wgsl.size()});
    const size_t cores = std::max(1U, std::thread::hardware_concurrency());
    if (tasks_.size() > idle_workers_ && workers_.size() < cores) {
      workers_.emplace_back([this] { serve(); });
    }
    changed_.notify_one();
  }
  return programs_.put(key, std::move(program));
}

void Compiler::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_workers_;
    went_idle_.notify_all();
    changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    --idle_workers_;
    if (stopping_) return;
    const auto next = std::ranges::max_element(tasks_, {}, &Task::priority);
    auto task = std::move(next->build);
    tasks_.erase(next);
    lock.unlock();
    task();
    std::call_once(first_built_, ExitGuard::renew);
    lock.lock();
  }
}

Pipeline Compiler::build(const std::string& wgsl, const std::vector<Slot>& layout,
                         const std::string& label) {
  const wgpu::Device& device = context_.device();
  const uint64_t stores_before = stores_on_this_thread();
  wgpu::ShaderModule module;
  Pipeline result;
  try {
    context_.checked("creating a pipeline", [&] {
      wgpu::ShaderSourceWGSL source;
      source.code = std::string_view(wgsl);
      const wgpu::ShaderModuleDescriptor text{.nextInChain = &source,
                                              .label = std::string_view(label)};
      module = device.CreateShaderModule(&text);
      // Parsing is the first step that Dawn caches, so this tells whether the text was known.
      if (stores_on_this_thread() != stores_before) ++compiled_;
      result.layout = group_layout(device, layout);
      const wgpu::PipelineLayoutDescriptor groups{.bindGroupLayoutCount = 1,
                                                  .bindGroupLayouts = &result.layout};
      const wgpu::ComputePipelineDescriptor descriptor{
          .label = std::string_view(label),
          .layout = device.CreatePipelineLayout(&groups),
          .compute = {.module = module, .entryPoint = "main"}};
      result.pipeline = device.CreateComputePipeline(&descriptor);
    });
  } catch (const DeviceLostError&) {
    throw;
  } catch (const DeviceError& error) {
    throw first_error(context_, module, error.what());
  }
  ++pipelines_;
  return result;
}

void Compiler::wait_for(const Program& program) {
  {
    const std::scoped_lock lock(mutex_);
    const auto queued = std::ranges::find(tasks_, &program, &Task::program);
    if (queued != tasks_.end()) queued->priority = SIZE_MAX;
  }
  while (program.result.wait_for(kWaitSlice) != std::future_status::ready) context_.on_wait();
  program.result.get();
}

void Compiler::wait_until_idle() {
  std::unique_lock lock(mutex_);
  went_idle_.wait(lock, [this] { return is_idle(); });
}

void Compiler::add_stats(DeviceStats& stats) const {
  stats.pipelines = pipelines_;
  stats.compiled_pipelines = compiled_;
}

}  // namespace wgk::gpu
