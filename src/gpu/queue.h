// Collects work and submits it in batches, since a submission costs as much as ten dispatches.
#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "gpu/buffer_pool.h"
#include "gpu/encoder.h"

namespace wgk::gpu {

/// Gpu's mutex covers it. Only the members that take the lock ever wait.
class Queue {
 public:
  /// Writes up to this size travel with the queued work, and need no submission of their own.
  static constexpr uint64_t kMaxInlineWrite = 256 << 10;

  Queue(const Context& context, BufferPool& pool, uint64_t pool_bytes)
      : context_(context), pool_(pool), pool_bytes_(pool_bytes) {}

  /// Throws if a source holds the result of failed work.
  void add(WorkRef work);
  /// The same for a sequence, into which no other thread's work comes. If that stops short,
  /// nothing that it was to compute can be read.
  void add_all(std::span<const WorkRef> works, Start start);
  void add_write(const BufferRef& buffer, std::span<const std::byte> data, Lock& lock);

  /// Submits if enough has been collected to keep the GPU busy.
  void flush_if_full(Lock& lock);
  void flush(Lock& lock);
  /// Submits what is queued and then a transfer. If this throws, that is not left in the queue.
  void flush_with(Work transfer, Lock& lock);

  /// Waits for a part of what has been submitted, such as a mapping.
  void wait(wgpu::Future future, Lock& lock);
  /// Waits for all that is queued or submitted by now.
  void drain(Lock& lock);
  /// Throws, once, the first error that WebGPU has found in the work submitted by now. That work's
  /// results are marked in any case.
  void report_errors(Lock& lock);

  /// Destroys the retired buffers, and the pooled ones past `bytes`. The memory goes back to the
  /// driver after the next submission.
  void shrink_pool(uint64_t bytes, Lock& lock);
  /// Destroys them all, and waits until the driver has the memory.
  void free_pool(Lock& lock);

  /// While held, work is not submitted just because there is much of it.
  void hold(bool held) { holds_ += held ? 1 : -1; }
  bool is_held() const { return holds_ > 0; }
  void add_stats(DeviceStats& stats) const;

 private:
  /// An idle GPU should not wait for a full batch, so batches start this small and double.
  static constexpr size_t kFirstBatchCommands = 16;

  struct Submitted {
    std::vector<WorkRef> works;
    std::shared_ptr<const Verdict> verdict;
  };

  bool is_full() const;
  /// For one more submission.
  bool has_room();
  void make_room(Lock& lock);
  void submit();
  void take_verdicts();

  const Context& context_;
  BufferPool& pool_;
  uint64_t pool_bytes_;
  Encoder encoder_{context_};

  std::vector<WorkRef> pending_;
  size_t pending_commands_ = 0;
  uint64_t pending_bytes_ = 0;
  int holds_ = 0;
  size_t batch_commands_ = kFirstBatchCommands;

  BufferRef inbox_;  // Small writes land here together, and are copied out in their turn.
  std::vector<std::byte> inbox_contents_;

  uint64_t submissions_ = 0;
  std::deque<wgpu::Future> in_flight_;  // The last submissions: those not yet seen to be done.
  std::deque<Submitted> unjudged_;      // Likewise, those whose verdict has not been taken.
  std::exception_ptr unreported_;

  bool has_garbage_ = false;  // Buffers were destroyed since the last submission.
  std::shared_ptr<const std::atomic<bool>> garbage_is_idle_;  // Of those destroyed before it.
};

}  // namespace wgk::gpu
