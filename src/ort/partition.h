// What ONNX Runtime sees as one node: a program, and its plans for the shapes that came lately.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/lru.h"
#include "ort/memory.h"
#include "ort/trace.h"
#include "runtime/recording.h"

namespace wgk::ort {

class Partition {
 public:
  using OutputFor = std::function<Place(size_t index, const Shape& shape)>;

  Partition(DeviceRef device, Memory& memory, Program program, size_t max_plans);

  /// Queues the work and returns. Any thread may call it.
  void run(const std::vector<Place>& inputs, const OutputFor& output_for);

  /// Of the latest run. With `timed`, that run is made again and again, for each call's GPU time.
  Json describe(bool timed);

 private:
  /// The program recorded for one set of shapes, over tensors of its own.
  struct Plan {
    std::vector<Slot> inputs;
    std::vector<Tensor> outputs;
    std::shared_ptr<const runtime::Recording> graph;
    Trace trace;
  };

  std::shared_ptr<const Plan> plan_for(const std::vector<Place>& inputs);
  /// Microseconds for each call, and last for the whole graph.
  std::vector<double> time(const Plan& plan) const;

  DeviceRef device_;
  Memory& memory_;
  Program program_;

  std::mutex mutex_;  // Keeps one run's copies and replay together in the queue.
  Lru<std::shared_ptr<const Plan>> plans_;
  std::shared_ptr<const Plan> latest_;
  uint64_t plans_made_ = 0;
};

}  // namespace wgk::ort
