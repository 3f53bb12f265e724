#include "ort/catalog.h"

#include "runtime/kernel_state.h"

namespace wgk::ort {

Op::Op(Kernel loaded, const DeviceInfo& device, bool is_bundled)
    : kernel(std::move(loaded)),
      // The kernel owns the package.
      planner({std::shared_ptr<void>(), &runtime::Access::state(kernel).package()}, device),
      bundled(is_bundled) {}

Catalog::Catalog(Device device, const std::vector<std::string>& extra)
    : device_(std::move(device)) {
  for (const std::string& op_id : bundled_ops()) ops_[op_id] = nullptr;
  for (const std::string& package : extra) {
    const Kernel kernel = device_.kernel(package);
    ops_[kernel.op_id()] = std::make_shared<Op>(kernel, device_.info(), false);
  }
}

std::shared_ptr<const Op> Catalog::find(const std::string& op_id) {
  const auto found = ops_.find(op_id);
  if (found == ops_.end()) return nullptr;
  if (!found->second) {
    found->second = std::make_shared<Op>(device_.kernel(op_id), device_.info(), true);
  }
  return found->second;
}

}  // namespace wgk::ort
