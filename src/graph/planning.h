// The plans of one schedule. Planning is most of what a new size costs, so other threads plan each
// call as soon as the sizes behind its symbols are known, ahead of the scheduler. They only guess
// at its requests: a wrong guess is wasted, and does no harm.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>

#include "graph/schedule.h"

namespace wgk::graph {

/// Which of a value's sizes vary. Empty if none does.
std::vector<bool> varying_axes(const Model& model, ValueId value);

/// The call as it is planned for a run. `tensor_of` describes an input.
plan::Request request_for_run(const Model& model, const Node& call,
                              const std::function<plan::TensorRequest(ValueId)>& tensor_of);

class Planning {
 public:
  using PreparedRef = std::shared_ptr<const runtime::Prepared>;

  Planning(const Model& model, const Schedule::Plans& earlier);
  Planning(const Planning&) = delete;
  Planning& operator=(const Planning&) = delete;
  ~Planning();

  /// The value has this shape in the run.
  void learn(ValueId value, const Shape& shape);
  /// Of an output, at a small part of a plan's cost.
  const Shape& shape_of(const Op& op, const plan::Request& request, size_t port);
  /// With `optional`, null where a guard refuses the request.
  PreparedRef prepare(const Op& op, const plan::Request& request, bool optional);
  /// All that `prepare` has given.
  Schedule::Plans take_plans() { return std::move(given_); }

 private:
  /// Plans it, unless a thread has begun to.
  std::shared_future<PreparedRef> once(const std::string& key, const Op& op,
                                       const plan::Request& request);
  void bind(ValueId value, const Shape& shape);
  bool are_known(const std::vector<ValueId>& values) const;
  void foresee_outputs(const Node& call);
  void plan_ahead(size_t more_threads);
  plan::Request guess(const Node& call) const;

  const Model& model_;
  const Schedule::Plans& earlier_;
  Schedule::Plans given_;
  std::unordered_map<std::string, Shape> shapes_;

  std::mutex mutex_;  // For the members below. Only the scheduler changes sizes_ and known_.
  std::condition_variable changed_;
  std::unordered_map<int64_t, int64_t> sizes_;  // By symbol.
  size_t taken_ = 0;                            // The nodes before these two indices.
  size_t known_ = 0;
  bool stopping_ = false;
  std::unordered_map<std::string, std::shared_future<PreparedRef>> begun_;

  std::future<void> threads_;
};

}  // namespace wgk::graph
