#include "gpu/queue.h"

#include <dawn/native/DawnNative.h>

#include <algorithm>
#include <utility>

#include "gpu/faults.h"

namespace wgk::gpu {
namespace {

constexpr size_t kBatchCommands = 128;
constexpr uint64_t kBatchBytes = uint64_t{512} << 20;
constexpr size_t kHeldBatchCommands = 16384;
constexpr size_t kMaxInFlight = 16;  // So that a caller who never waits cannot queue without end.
constexpr uint64_t kInboxBytes = 4 * Queue::kMaxInlineWrite;
constexpr uint64_t kIdleSubmissions = 16;  // Spares the buffers of a loop that outgrows the pool.

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    return thrown.what();
  }
}

}  // namespace

void Queue::add(WorkRef work) {
  for (const BufferRef& source : work->sources) throw_if_faulty(*source);
  for (const BufferRef& target : work->targets) target->fault = nullptr;
  pending_commands_ += std::max<size_t>(work->commands.size(), 1);
  pending_bytes_ += work->bytes_touched;
  pending_.push_back(std::move(work));
}

void Queue::add_all(std::span<const WorkRef> works, Start start) {
  const bool idle = batch_commands_ == kFirstBatchCommands;
  try {
    for (; !works.empty(); works = works.subspan(1)) {
      const bool early = start == Start::Early && idle && works.size() >= kFirstBatchCommands;
      if (early && is_full() && has_room()) submit();
      add(works.front());
    }
  } catch (const Error& error) {
    mark_failed(works, {}, error.what());
    throw;
  }
}

void Queue::add_write(const BufferRef& buffer, std::span<const std::byte> data, Lock& lock) {
  if (!inbox_) {
    inbox_ = std::make_shared<Buffer>(context_.create_buffer(
        kInboxBytes, wgpu::BufferUsage::CopySrc | wgpu::BufferUsage::CopyDst));
  }
  const uint64_t bytes = whole_words(data.size());
  if (is_full() || inbox_contents_.size() + bytes > kInboxBytes) flush(lock);
  const uint64_t offset = inbox_contents_.size();
  inbox_contents_.insert(inbox_contents_.end(), data.begin(), data.end());
  inbox_contents_.resize(offset + bytes);
  add(std::make_shared<Work>(Work{{Copy{inbox_, buffer, bytes, offset}}, {}, {buffer}}));
}

bool Queue::is_full() const {
  if (is_held()) return pending_commands_ >= kHeldBatchCommands;
  return pending_commands_ >= batch_commands_ || pending_bytes_ >= kBatchBytes;
}

void Queue::flush_if_full(Lock& lock) {
  if (is_full()) flush(lock);
}

void Queue::flush(Lock& lock) {
  // Waiting comes first, so that an interrupted wait leaves the queue as it was.
  if (!pending_.empty()) make_room(lock);
  if (!pending_.empty()) submit();
}

void Queue::flush_with(Work transfer, Lock& lock) {
  make_room(lock);
  add(std::make_shared<const Work>(std::move(transfer)));
  submit();
  batch_commands_ = kFirstBatchCommands;  // The host waits for it, so the GPU will be idle.
}

void Queue::submit() {
  pool_.grow_older();
  std::vector<WorkRef> batch;
  batch.reserve(pending_.size());
  batch.swap(pending_);
  pending_commands_ = 0;
  pending_bytes_ = 0;
  std::shared_ptr<const Verdict> verdict;
  try {
    verdict = context_.watched([&] {
      if (!inbox_contents_.empty()) {
        context_.queue().WriteBuffer(inbox_->handle, 0, inbox_contents_.data(),
                                     inbox_contents_.size());
        inbox_contents_.clear();
      }
      const wgpu::CommandBuffer commands = encoder_.encode(batch);
      context_.queue().Submit(1, &commands);
    });
  } catch (const Error& error) {
    mark_failed(batch, {}, error.what());
    throw;
  }
  ++submissions_;
  in_flight_.push_back(context_.queue().OnSubmittedWorkDone(
      wgpu::CallbackMode::WaitAnyOnly, [](wgpu::QueueWorkDoneStatus, wgpu::StringView) {}));
  unjudged_.push_back({std::move(batch), std::move(verdict)});
  take_verdicts();
  batch_commands_ = std::min(2 * batch_commands_, kBatchCommands);
  if (has_garbage_) garbage_is_idle_ = context_.flag_when_done();
  has_garbage_ = pool_.shrink_to(pool_bytes_, kIdleSubmissions);
}

void Queue::take_verdicts() {
  while (!unjudged_.empty() && unjudged_.front().verdict->is_in()) {
    const Submitted first = std::move(unjudged_.front());
    unjudged_.pop_front();
    const auto error = first.verdict->error(context_.info().name, "submitting work");
    if (!error) continue;
    std::vector<WorkRef> since;
    for (const Submitted& later : unjudged_) {
      since.insert(since.end(), later.works.begin(), later.works.end());
    }
    since.insert(since.end(), pending_.begin(), pending_.end());
    mark_failed(first.works, since, message_of(error));
    if (!unreported_) unreported_ = error;
  }
}

void Queue::report_errors(Lock& lock) {
  const uint64_t count = submissions_;
  for (take_verdicts(); submissions_ - unjudged_.size() < count; take_verdicts()) {
    const auto verdict = unjudged_.front().verdict;
    context_.unlocked(lock, [&] { context_.settle(*verdict); });
  }
  context_.throw_if_failed();
  if (unreported_) std::rethrow_exception(std::exchange(unreported_, nullptr));
}

bool Queue::has_room() {
  while (in_flight_.size() >= kMaxInFlight && context_.is_done(in_flight_.front())) {
    in_flight_.pop_front();
  }
  return in_flight_.size() < kMaxInFlight;
}

void Queue::make_room(Lock& lock) {
  while (!has_room()) context_.wait(in_flight_.front(), lock);
  context_.throw_if_lost();  // Its submissions all count as done.
}

void Queue::wait(wgpu::Future future, Lock& lock) {
  if (const auto idle = std::exchange(garbage_is_idle_, nullptr)) {
    context_.collect_garbage(*idle, lock);
  }
  context_.wait(future, lock);
}

void Queue::drain(Lock& lock) {
  flush(lock);
  if (pool_.has_retired()) shrink_pool(pool_bytes_, lock);
  if (has_garbage_) flush_with({}, lock);
  const auto seen_done = [&] { return submissions_ - in_flight_.size(); };
  for (const uint64_t count = submissions_; seen_done() < count;) {
    const uint64_t oldest = seen_done();
    wait(in_flight_.front(), lock);
    if (seen_done() == oldest) in_flight_.pop_front();  // Unless another thread has.
  }
  batch_commands_ = kFirstBatchCommands;
}

void Queue::shrink_pool(uint64_t bytes, Lock& lock) {
  flush(lock);
  pool_.grow_older();
  has_garbage_ |= pool_.shrink_to(bytes, 1);
}

void Queue::free_pool(Lock& lock) {
  shrink_pool(0, lock);
  drain(lock);
  // That freed the buffers. This frees the blocks of which small ones were part.
  dawn::native::ReduceMemoryUsage(context_.device().Get());
  has_garbage_ = true;
  drain(lock);
}

void Queue::add_stats(DeviceStats& stats) const {
  stats.dispatches = encoder_.dispatches();
  stats.submissions = submissions_;
}

}  // namespace wgk::gpu
