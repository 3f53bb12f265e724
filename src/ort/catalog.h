// The packages that a session can use, by op id.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plan/planner.h"
#include "wgk/device.h"

namespace wgk::ort {

struct Op {
  Op(Kernel loaded, const DeviceInfo& device, bool is_bundled);

  Kernel kernel;
  plan::Planner planner;  ///< For asking about a call without compiling anything.
  bool bundled;
};

class Catalog {
 public:
  /// The bundled packages, and `extra` ones, which take the place of any with the same op id.
  Catalog(Device device, const std::vector<std::string>& extra);

  /// Null if no package has this op id.
  std::shared_ptr<const Op> find(const std::string& op_id);

 private:
  Device device_;
  std::map<std::string, std::shared_ptr<const Op>> ops_;  // Null until a bundled one is needed.
};

}  // namespace wgk::ort
