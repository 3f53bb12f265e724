// WGSL to pipelines, on a thread a core. Dawn's own asynchronous path has just two threads, and
// parses on the caller's.
#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "base/lru.h"
#include "gpu/context.h"
#include "gpu/gpu.h"

namespace wgk::gpu {

struct Pipeline {
  Handle<wgpu::ComputePipeline> pipeline;
  Handle<wgpu::BindGroupLayout> layout;
};

struct Program {
  std::shared_future<Pipeline> result;
};

class Compiler {
 public:
  explicit Compiler(const Context& context);
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler();

  /// On a device that is not thread-safe, this does the work itself.
  std::shared_ptr<Program> compile(const std::string& key, const std::string& wgsl,
                                   std::vector<Slot> layout, const std::string& label);
  void wait_for(const Program& program);
  void wait_until_idle();
  void add_stats(DeviceStats& stats) const;

 private:
  static constexpr size_t kCapacity = 1024;

  struct Task {
    std::packaged_task<Pipeline()> build;
    const Program* program;
    /// The highest starts first: one that a thread waits for, and else the longest text, since a
    /// slow shader that started last would keep the host waiting with every other core idle.
    size_t priority;
  };

  Pipeline build(const std::string& wgsl, const std::vector<Slot>& layout,
                 const std::string& label);
  void serve();
  bool is_idle() const { return tasks_.empty() && idle_workers_ == workers_.size(); }

  const Context& context_;
  std::atomic<uint64_t> pipelines_ = 0;
  std::atomic<uint64_t> compiled_ = 0;

  std::mutex mutex_;
  Lru<std::shared_ptr<Program>> programs_{kCapacity};
  std::condition_variable changed_;
  std::condition_variable went_idle_;
  std::vector<Task> tasks_;  // Not yet started.
  std::vector<std::thread> workers_;
  size_t idle_workers_ = 0;
  bool stopping_ = false;
  std::once_flag first_built_;
  std::optional<ExitGuard> exit_guard_;
};

}  // namespace wgk::gpu
