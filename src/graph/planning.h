// The plans of one schedule. Planning is most of what a new size costs, and the scheduler needs
// only a call's shapes to go on. So other threads plan each call while it does.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "graph/schedule.h"

namespace wgk::graph {

/// Which of a value's sizes vary. Empty if none does.
std::vector<bool> varying_axes(const Model& model, ValueId value);

/// The call as it is planned for a run, with room for each of its inputs.
plan::Request request_for_run(const Model& model, const Node& call);

/// One request, whose plan is made by the first thread that asks for it.
class PlanJob {
 public:
  using PreparedRef = std::shared_ptr<const runtime::Prepared>;

  PlanJob(std::shared_ptr<const Op> op, plan::Request request, PreparedRef known);
  PlanJob(const PlanJob&) = delete;
  PlanJob& operator=(const PlanJob&) = delete;

  const std::shared_ptr<const Op>& op() const { return op_; }
  /// Null where a guard refuses the request.
  PreparedRef plan_if_served() const { return std::shared_future(plan_).get(); }
  /// Throws RequestError with the guard's reason.
  PreparedRef plan() const;
  /// Of a port, at a small part of a plan's cost. No guard is checked. For the scheduler's thread.
  const std::optional<plan::TensorLayout>& layout(size_t port);

 private:
  friend class Planning;

  std::shared_ptr<const Op> op_;
  plan::Request request_;
  std::shared_future<PreparedRef> plan_;
  std::vector<std::optional<plan::TensorLayout>> layouts_;
  bool begun_ = false;
};

class Planning {
 public:
  Planning(const Model& model, const Schedule::Plans& earlier);
  Planning(const Planning&) = delete;
  Planning& operator=(const Planning&) = delete;
  ~Planning();

  /// The same job for equal requests.
  PlanJob& job(const std::shared_ptr<const Op>& op, const plan::Request& request);
  /// Has another thread plan it, if there is one to spare.
  void begin(PlanJob& job);
  /// Of the jobs that were begun.
  Schedule::Plans plans() const;

 private:
  void work(size_t more_threads);

  const Schedule::Plans& earlier_;
  std::unordered_map<std::string, PlanJob> jobs_;

  std::mutex mutex_;  // For the three members below.
  std::condition_variable changed_;
  std::deque<const PlanJob*> waiting_;
  bool stopping_ = false;

  std::future<void> threads_;
};

}  // namespace wgk::graph
