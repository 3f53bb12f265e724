#include "graph/planning.h"

#include <algorithm>
#include <thread>

#include "graph/calls.h"

namespace wgk::graph {
namespace {

constexpr size_t kNodesPerThread = 8;  // Fewer do not repay starting it.
constexpr size_t kMostThreads = 8;

/// Whether the sizes of its inputs are all that its request is likely to depend on.
bool is_call(const Node& node) {
  return node.call && node.op != kChainOp && node.host_inputs.empty() && !node.reshape;
}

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

plan::Request request_for_run(const Model& model, const Node& call,
                              const std::function<plan::TensorRequest(ValueId)>& tensor_of) {
  plan::Request request = request_of(model, call, tensor_of);
  request.varies.resize(request.tensors.size());
  for (size_t port = 0; port < call.inputs.size(); ++port) {
    request.varies[port] = varying_axes(model, call.inputs[port]);
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    const ValueId own = call.reshape ? call.reshape->inputs[0] : call.outputs[i];
    request.varies[call.call->output_ports[i]] = varying_axes(model, own);
    request.tensors[call.call->output_ports[i]]->constant = false;
  }
  return request;
}

Planning::Planning(const Model& model, const Schedule::Plans& earlier)
    : model_(model), earlier_(earlier) {
  static const size_t spare_cores = std::max(1U, std::thread::hardware_concurrency()) - 1;
  const size_t threads =
      std::min({model.nodes.size() / kNodesPerThread, spare_cores, kMostThreads});
  if (threads > 0)
    threads_ = std::async(std::launch::async, &Planning::plan_ahead, this, threads - 1);
}

void Planning::learn(ValueId value, const Shape& shape) {
  if (!threads_.valid()) return;
  bind(value, shape);
  for (size_t next = known_; next < model_.nodes.size(); ++next) {
    const Node& node = model_.nodes[next];
    if (is_call(node) && !are_known(node.inputs)) return;
    {
      const std::scoped_lock lock(mutex_);
      known_ = next + 1;
    }
    changed_.notify_one();
    if (is_call(node) && !are_known(node.outputs)) foresee_outputs(node);
  }
}

void Planning::bind(ValueId value, const Shape& shape) {
  const auto& facts = model_.values[value].facts;
  if (!facts || facts->shape.size() != shape.size() || are_known({value})) return;
  const std::scoped_lock lock(mutex_);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (facts->shape[axis] < 0) sizes_.try_emplace(facts->shape[axis], shape[axis]);
  }
}

bool Planning::are_known(const std::vector<ValueId>& values) const {
  const auto is_known = [&](int64_t size) { return size >= 0 || sizes_.contains(size); };
  return std::ranges::all_of(values, [&](ValueId value) {
    return value == kAbsent || std::ranges::all_of(model_.facts(value).shape, is_known);
  });
}

/// Shapes cost a small part of a plan, so later calls need not wait for this one's.
void Planning::foresee_outputs(const Node& call) {
  try {
    const auto tensors = call.call->op->state().planner().tensors(guess(call));
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      bind(call.outputs[i], tensors[call.call->output_ports[i]].value().shape);
    }
  } catch (const Error&) {
    return;  // The scheduler will meet it, with the node's name.
  }
}

const Shape& Planning::shape_of(const Op& op, const plan::Request& request, size_t port) {
  std::string key = key_of(op, request);
  add_to_key(key, port);
  if (const auto known = shapes_.find(key); known != shapes_.end()) return known->second;
  return shapes_[key] = op.state().planner().tensors(request)[port].value().shape;
}

Planning::PreparedRef Planning::prepare(const Op& op, const plan::Request& request, bool optional) {
  const auto [entry, is_new] = given_.try_emplace(key_of(op, request));
  if (is_new) entry->second = once(entry->first, op, request).get();
  // Planning it again throws the reason.
  return entry->second || optional ? entry->second : op.state().prepare(request);
}

std::shared_future<Planning::PreparedRef> Planning::once(const std::string& key, const Op& op,
                                                         const plan::Request& request) {
  std::packaged_task<PreparedRef()> task([&] {
    const auto known = earlier_.find(key);
    return known != earlier_.end() ? known->second : op.state().prepare(request, true);
  });
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = begun_.try_emplace(key, task.get_future());
  auto result = entry->second;
  lock.unlock();
  if (is_new) task();
  return result;
}

void Planning::plan_ahead(size_t more_threads) {
  // Each thread starts others, so that the scheduler's pays for only one.
  std::vector<std::future<void>> others;
  for (size_t share = 0; more_threads > 0; more_threads -= share) {
    share = (more_threads + 1) / 2;
    others.push_back(std::async(std::launch::async, &Planning::plan_ahead, this, share - 1));
  }
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock,
                  [&] { return stopping_ || taken_ < known_ || taken_ == model_.nodes.size(); });
    if (stopping_ || taken_ == known_) break;
    const Node& node = model_.nodes[taken_++];
    if (!is_call(node)) continue;
    const plan::Request request = guess(node);
    lock.unlock();
    once(key_of(*node.call->op, request), *node.call->op, request);
    lock.lock();
  }
  lock.unlock();
  changed_.notify_all();
}

plan::Request Planning::guess(const Node& call) const {
  return request_for_run(model_, call, [&](ValueId input) {
    const ValueInfo& info = model_.values[input];
    Shape shape = info.facts->shape;
    for (int64_t& size : shape) size = size < 0 ? sizes_.at(size) : size;
    return plan::TensorRequest{info.facts->dtype, std::move(shape), info.constant != nullptr};
  });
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
