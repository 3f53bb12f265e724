// A plan with its pipelines, and the commands that it gives for a set of buffers.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "plan/planner.h"
#include "runtime/state.h"

namespace wgk::runtime {

class Prepared {
 public:
  /// Starts compiling.
  Prepared(std::shared_ptr<const plan::Planner> planner, plan::Request request, plan::Plan plan,
           gpu::Gpu& gpu);

  const package::Manifest& manifest() const { return planner_->manifest(); }
  const plan::Plan& plan() const { return plan_; }
  const plan::Request& request() const { return request_; }

  /// Throws PackageError with the author's file and line if a shader does not compile.
  void wait_for_programs(gpu::Gpu& gpu) const;

  /// Whether the variant reads a shared tensor through this output's binding alone.
  bool works_in_place(size_t port) const;
  /// Whether each call binds this resource, and not only the constant dispatches.
  bool binds_each_call(size_t resource) const;

  // `tensors` is by port, and `buffers` by resource.

  /// Whether the constant dispatches, if there are any, have run on these tensors.
  bool is_packed(std::span<Storage* const> tensors) const;
  /// Queues them unless they have, and puts their scratch into `buffers`.
  void pack(std::span<Storage* const> tensors, std::vector<gpu::LeaseRef>& buffers) const;

  /// The constant dispatches, or the others, on these buffers.
  gpu::WorkRef bind(const std::vector<gpu::LeaseRef>& buffers, bool constant) const;
  /// The others, from the device's cache. `wrapped` says that some buffer is a host program's.
  gpu::WorkRef work(DeviceState& device, const std::vector<gpu::LeaseRef>& buffers,
                    bool wrapped) const;

 private:
  void describe_constant_dispatches();
  /// The tensor that keeps the packed scratch, and the key that it has there.
  std::pair<Storage*, std::string> packed_place(std::span<Storage* const> tensors) const;
  bool needs_clearing(size_t resource) const;
  std::string describe(const gpu::ShaderError& error, size_t dispatch) const;

  std::shared_ptr<const plan::Planner> planner_;
  plan::Request request_;
  plan::Plan plan_;
  uint64_t id_;
  std::vector<std::shared_ptr<gpu::Program>> programs_;  // By dispatch.
  mutable std::atomic<bool> compiled_ = false;

  std::string constant_digest_;           // Of what the constant dispatches do.
  std::vector<size_t> constant_inputs_;   // The ports that they read.
  std::vector<size_t> constant_scratch_;  // The resources that they write.
};

}  // namespace wgk::runtime
