#pragma once

#include <memory>

namespace wgk {

namespace graph {
class Recording;
}

/// Calls recorded by Device::record. A graph is tied to the tensors that the calls named: write
/// new inputs into them, replay, and read the same outputs again.
class Graph {
 public:
  /// Runs the calls, as one submission, on what their inputs hold now. Does not wait.
  void replay() const;

 private:
  friend class Device;
  Graph() = default;
  std::shared_ptr<const graph::Recording> recording_;
};

}  // namespace wgk
