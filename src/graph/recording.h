// What a Graph holds: recorded calls as a model, fused and scheduled like any other.
#pragma once

#include "graph/executable.h"

namespace wgk::graph {

class Recording {
 public:
  /// Makes the calls with nothing queued, and compiles all their shaders.
  Recording(std::shared_ptr<runtime::DeviceState> device, const std::shared_ptr<Catalog>& catalog,
            const std::function<void()>& calls);

  /// Queues the work or, in a thread that is recording, adds the calls to that recording.
  void replay() const;

 private:
  class Listener;

  std::shared_ptr<runtime::DeviceState> device_;
  Model calls_;  // As they were made, before any fusion.
  Run run_;
  std::unique_ptr<Executable> executable_;
  Staged staged_;
};

}  // namespace wgk::graph
