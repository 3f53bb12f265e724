#include "plan/planner.h"

#include "base/fail.h"
#include "plan/device.h"

namespace wgk::plan {
namespace {

template <class Work>
auto naming_op(const package::Manifest& manifest, const Work& work) {
  try {
    return work();
  } catch (const RequestError& error) {
    fail<RequestError>("{}: {}", manifest.name, error.what());
  } catch (const PackageError& error) {
    fail<PackageError>("{}: {}", manifest.name, error.what());
  }
}

}  // namespace

Planner::Planner(std::shared_ptr<const package::Package> package, DeviceInfo device)
    : package_(std::move(package)),
      device_(std::move(device)),
      builtins_(device_builtins(device_)),
      selector_(manifest(), device_),
      shaders_(*package_, device_) {
  builtins_.set(package::Builtin::Op,
                lang::Value::object({{"domain", lang::Value::string(manifest().domain)},
                                     {"name", lang::Value::string(manifest().name)}}));
}

Plan Planner::plan_with(const Request& request, const ShaderFor& shader_for) const {
  return naming_op(manifest(), [&] {
    const Contract contract(manifest(), builtins_, request);
    contract.enforce();
    const package::Variant& variant = selector_.select(contract, request.variant);
    return expand(manifest(), variant, contract, request, device_, shader_for);
  });
}

ShaderFor Planner::cached_shaders() {
  return [this](const auto&... context) { return shaders_.get(context...); };
}

Plan Planner::plan(const Request& request) { return plan_with(request, cached_shaders()); }

std::optional<Plan> Planner::plan_if_served(const Request& request) {
  return naming_op(manifest(), [&]() -> std::optional<Plan> {
    const Contract contract(manifest(), builtins_, request);
    const package::Variant* variant =
        contract.meets_guards() ? selector_.choose(contract, request.variant) : nullptr;
    if (variant == nullptr) return std::nullopt;
    return expand(manifest(), *variant, contract, request, device_, cached_shaders());
  });
}

Outline Planner::outline(const Request& request) const {
  return naming_op(manifest(), [&] {
    const Contract contract(manifest(), builtins_, request);
    contract.enforce();
    selector_.select(contract, request.variant);
    const lang::Value* elementwise = contract.scope().find(lang::Name("elementwise"));
    return Outline{contract.tensors(), elementwise != nullptr ? *elementwise : lang::Value()};
  });
}

Plan Planner::plan_without_wgsl(const Request& request) const {
  return plan_with(request, [](const auto&...) { return nullptr; });
}

std::vector<Verdict> Planner::judge(const Request& request) const {
  return naming_op(manifest(), [&] {
    const Contract contract(manifest(), builtins_, request);
    contract.enforce();
    return selector_.judge(contract, request.variant);
  });
}

std::optional<std::string> Planner::origin(const Request& request, size_t dispatch, uint32_t line,
                                           uint32_t column) const {
  std::optional<std::string> place;
  size_t seen = 0;
  plan_with(
      request, [&](const package::Pass& pass, const Frame& scope, const std::string& declarations) {
        if (seen++ == dispatch) {
          place = package_->shader(pass).origin(TemplateScope(scope, declarations), line, column);
        }
        return nullptr;
      });
  return place;
}

}  // namespace wgk::plan
