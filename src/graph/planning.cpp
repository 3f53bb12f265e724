#include "graph/planning.h"

#include <algorithm>
#include <thread>

#include "graph/calls.h"

namespace wgk::graph {
namespace {

constexpr size_t kNodesPerThread = 8;  // Fewer do not repay starting it.
constexpr size_t kMostThreads = 8;

std::string key_of(const Op& op, const plan::Request& request) {
  std::string key;
  key.reserve(512);
  add_to_key(key, reinterpret_cast<uintptr_t>(&op.state()));
  for (size_t port = 0; port < request.tensors.size(); ++port) {
    const auto& tensor = request.tensors[port];
    key += !tensor ? '-' : tensor->constant ? 'c' : tensor->shared ? 's' : 't';
    add_to_key(key, tensor && tensor->dtype ? static_cast<int>(*tensor->dtype) : -1);
    runtime::add_shape(key, tensor && tensor->shape ? *tensor->shape : Shape{kAnySize});
    for (const bool varies : request.varies[port]) key += varies ? 'v' : 'f';
    if (!tensor || !tensor->view) continue;
    runtime::add_shape(key, tensor->view->steps);
    add_to_key(key, tensor->view->offset);
    add_to_key(key, tensor->view->capacity);
  }
  for (const Values* values : {&request.attributes, &request.args, &request.tunables}) {
    runtime::add_values(key, *values);
  }
  return key += request.variant;
}

}  // namespace

std::vector<bool> varying_axes(const Model& model, ValueId value) {
  if (value == kAbsent || is_fixed(model.facts(value).shape)) return {};
  std::vector<bool> axes;
  for (const int64_t size : model.facts(value).shape) axes.push_back(size < 0);
  return axes;
}

plan::Request request_for_run(const Model& model, const Node& call) {
  plan::Request request = request_of(model, call);
  request.varies.resize(request.tensors.size());
  for (size_t port = 0; port < call.inputs.size(); ++port) {
    request.varies[port] = varying_axes(model, call.inputs[port]);
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    const ValueId own = call.reshape ? call.reshape->inputs[0] : call.outputs[i];
    request.varies[call.call->output_ports[i]] = varying_axes(model, own);
  }
  return request;
}

PlanJob::PlanJob(std::shared_ptr<const Op> op, plan::Request request, PreparedRef known)
    : op_(std::move(op)),
      request_(std::move(request)),
      plan_(std::async(std::launch::deferred, [this, known = std::move(known)] {
        return known ? known : op_->state().prepare(request_, true);
      })) {}

PlanJob::PreparedRef PlanJob::plan() const {
  PreparedRef made = plan_if_served();
  return made ? made : op_->state().prepare(request_);  // Planning it again throws the reason.
}

const std::optional<plan::TensorLayout>& PlanJob::layout(size_t port) {
  if (layouts_.empty()) layouts_ = op_->state().planner().tensors(request_);
  return layouts_[port];
}

Planning::Planning(const Model& model, const Schedule::Plans& earlier) : earlier_(earlier) {
  static const size_t spare_cores = std::max(1U, std::thread::hardware_concurrency()) - 1;
  const size_t threads =
      std::min({model.nodes.size() / kNodesPerThread, spare_cores, kMostThreads});
  if (threads > 0) threads_ = std::async(std::launch::async, &Planning::work, this, threads - 1);
}

PlanJob& Planning::job(const std::shared_ptr<const Op>& op, const plan::Request& request) {
  std::string key = key_of(*op, request);
  if (const auto found = jobs_.find(key); found != jobs_.end()) return found->second;
  const auto known = earlier_.find(key);
  return jobs_
      .try_emplace(std::move(key), op, request, known != earlier_.end() ? known->second : nullptr)
      .first->second;
}

void Planning::begin(PlanJob& job) {
  if (std::exchange(job.begun_, true) || !threads_.valid()) return;
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(&job);
  }
  changed_.notify_one();
}

Schedule::Plans Planning::plans() const {
  Schedule::Plans plans;
  for (const auto& [key, job] : jobs_) {
    if (job.begun_) plans[key] = job.plan_if_served();
  }
  return plans;
}

void Planning::work(size_t more_threads) {
  // Each thread starts others, so that the scheduler's pays for only one.
  std::vector<std::future<void>> others;
  for (size_t share = 0; more_threads > 0; more_threads -= share) {
    share = (more_threads + 1) / 2;
    others.push_back(std::async(std::launch::async, &Planning::work, this, share - 1));
  }
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) break;
    const std::shared_future plan = waiting_.front()->plan_;
    waiting_.pop_front();
    lock.unlock();
    plan.wait();
    lock.lock();
  }
  lock.unlock();  // The others need it to stop.
}

Planning::~Planning() {
  if (!threads_.valid()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  threads_.wait();
}

}  // namespace wgk::graph
