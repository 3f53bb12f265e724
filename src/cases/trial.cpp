#include "cases/trial.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "cases/compare.h"
#include "cases/generators.h"
#include "plan/device.h"

namespace wgk::cases {
namespace {

using runtime::Access;

Values overlaid(Values values, const Values& over) {
  values.insert(values.end(), over.begin(), over.end());  // The last of a name counts.
  return values;
}

double metric_of(const Case& item, std::string_view type) {
  const auto found = std::ranges::find(item.metrics, type, &Metric::type);
  return found == item.metrics.end() ? 0 : found->per_call;
}

}  // namespace

std::optional<Outcome> excuse(const Case& item, const DeviceInfo& device) {
  const auto skipped = [](std::string reason) {
    return Outcome{Status::Skipped, "", std::move(reason)};
  };
  if (!item.unsupported.empty()) return Outcome{Status::Unsupported, "", item.unsupported};
  if (!item.skip_reason.empty()) return skipped(item.skip_reason);
  if (auto unmet = item.requirements.unmet_by(device)) return skipped(std::move(*unmet));
  const uint64_t limit = plan::limit_of(device, "maxStorageBufferBindingSize");
  for (const auto* tensors : {&item.inputs, &item.outputs}) {
    for (const CaseTensor& tensor : *tensors) {
      if (tensor.dtype == DType::Float16 && !device.features.contains("shader-f16")) {
        return skipped("the device lacks the feature shader-f16");
      }
      const uint64_t bytes = element_count(tensor.shape) * host_bytes(tensor.dtype);
      if (bytes > limit) {
        return skipped(fmt::format("{} takes {}; the device binds at most {}", tensor.name,
                                   bytes_text(bytes), bytes_text(limit)));
      }
    }
  }
  return std::nullopt;
}

plan::Request request_for(const Case& item, const package::Manifest& manifest,
                          const Setting& setting, bool constants) {
  plan::Request request = item.request(manifest, constants);
  request.variant = setting.variant;
  request.tunables = overlaid(std::move(request.tunables), setting.tunables);
  return request;
}

std::vector<Setting> prepare_settings(const Kernel& kernel, const Case& item, const Setting& base,
                                      bool all_variants, bool constants) {
  runtime::KernelState& state = Access::state(kernel);
  const auto request = [&](const Setting& setting) {
    return request_for(item, state.manifest(), setting, constants);
  };
  std::vector<Setting> settings;
  try {
    if (all_variants) {
      for (const plan::Verdict& verdict : state.judge(request(base))) {
        if (verdict.eligible) settings.push_back({verdict.variant->id, base.tunables});
      }
    }
    if (settings.empty()) settings = {base};
    for (const Setting& setting : settings) state.prepare(request(setting));
  } catch (const Error&) {
    if (settings.empty()) settings = {base};  // Running it reports the error, in its turn.
  }
  return settings;
}

Trial::Trial(const Device& device, Kernel kernel, const Case& item, bool constants)
    : kernel_(std::move(kernel)), case_(item) {
  const package::Manifest& manifest = Access::state(kernel_).manifest();
  for (const CaseTensor& input : item.inputs) {
    const package::Port& port = manifest.ports[manifest.input(input.name)];
    const HostTensor& host = inputs_[input.name] = generate(input, *item.document);
    const UploadOptions options{.constant = constants && port.usually_constant,
                                .packed = port.form_for(input.dtype) == Form::PackedBytes};
    on_device_.push_back(
        {input.name, device.upload_bytes(host.dtype, host.shape, host.bytes, options)});
  }
}

Call Trial::call(const Setting& setting) const {
  Call result{
      on_device_,     case_.attributes, {}, case_.args, overlaid(case_.tunables, setting.tunables),
      setting.variant};
  for (const CaseTensor& output : case_.outputs) {
    result.outputs.emplace_back(output.name, output.dtype, output.shape);
  }
  return result;
}

Call Trial::repeatable_call(const Setting& setting) const {
  Call result = call(setting);
  const Results first = kernel_.run(result);
  result.outputs.clear();
  for (const auto& [name, tensor] : first) result.outputs.emplace_back(name, tensor);
  return result;
}

Results Trial::run_afresh(const Setting& setting) {
  runtime::KernelState& state = Access::state(kernel_);
  for (const auto& [name, tensor] : on_device_) {
    const HostTensor& host = inputs_.at(name);
    const bool in_place = state.manifest().ports[state.manifest().input(name)].is_output;
    if (in_place) tensor.write_bytes(host.dtype, host.bytes);
  }
  return state.run(call(setting), /*poison=*/true);
}

Outcome Trial::check(const Setting& setting, uint64_t samples) {
  try {
    const Results results = run_afresh(setting);
    // Only now is the call known to meet the contract, which the reference relies on.
    if (!reference_ && !std::ranges::all_of(case_.outputs, &CaseTensor::has_data)) {
      Values values = case_.attributes;
      values.insert(values.end(), case_.args.begin(), case_.args.end());
      reference_ = make_reference(kernel_.op_id(), {inputs_, Json(Value(std::move(values)))});
    }
    HostTensors unjudged;
    Outcome outcome = judge(results, samples, unjudged);
    if (outcome.status == Status::Unjudged) cross_check(setting, unjudged, outcome);
    return outcome;
  } catch (const DeviceLostError&) {
    throw;
  } catch (const std::exception& error) {
    return {Status::Failed, setting.variant, error.what()};
  }
}

Outcome Trial::judge(const Results& results, uint64_t samples, HostTensors& unjudged) const {
  for (const CaseTensor& output : case_.outputs) {
    HostTensor actual = HostTensor::read_from(results[output.name]);
    std::optional<std::string> fault;
    if (actual.dtype != output.dtype || actual.shape != output.shape) {
      fault =
          fmt::format("is {} {}, expected {} {}", to_string(actual.dtype), shape_text(actual.shape),
                      to_string(output.dtype), shape_text(output.shape));
    } else if (output.has_data()) {
      fault = compare_with_data(actual, generate(output, *case_.document), output.tolerance);
    } else if (reference_ && reference_->outputs.contains(output.name)) {
      fault = compare_with_reference(actual, reference_->outputs.at(output.name), output.tolerance,
                                     samples);
    } else if (actual.size() > 0) {
      unjudged[output.name] = std::move(actual);
    }
    if (fault) return {Status::Failed, results.variant(), output.name + ": " + *fault};
  }
  if (unjudged.empty() && !case_.outputs.empty()) return {Status::Passed, results.variant(), ""};
  return {Status::Unjudged, results.variant(),
          "it ran, but there is no expected data or reference for " +
              list_text(unjudged, [](const auto& output) { return output.first; })};
}

std::string Trial::lowest_variant() const {
  runtime::KernelState& state = Access::state(kernel_);
  plan::Request request = case_.request(state.manifest(), false);
  for (const auto& [name, tensor] : on_device_) {
    request.tensors[state.manifest().input(name)]->constant = tensor.is_constant();
  }
  std::string lowest;
  for (const plan::Verdict& verdict : state.judge(request)) {
    if (verdict.eligible) lowest = verdict.variant->id;
  }
  return lowest;
}

void Trial::cross_check(const Setting& setting, const HostTensors& unjudged, Outcome& outcome) {
  const std::string lowest = lowest_variant();
  const bool is_itself = outcome.variant == lowest && setting.tunables.empty();
  if (unjudged.empty() || lowest.empty() || is_itself) return;
  if (lowest_outputs_.empty()) {
    const Results results = run_afresh({lowest, {}});
    for (const auto& [name, tensor] : results)
      lowest_outputs_[name] = HostTensor::read_from(tensor);
  }
  for (const CaseTensor& output : case_.outputs) {
    if (!unjudged.contains(output.name)) continue;
    const auto fault = compare_with_variant(unjudged.at(output.name),
                                            lowest_outputs_.at(output.name), output.tolerance);
    if (!fault) continue;
    outcome.status = Status::Failed;
    outcome.detail =
        fmt::format("{}: against the lowest-priority variant, {}: {}", output.name, lowest, *fault);
    return;
  }
  outcome.status = Status::Agreed;
  outcome.detail =
      "with no expected data or reference, it was compared with the lowest-priority variant, " +
      lowest;
}

double Trial::bytes() const {
  if (const double stated = metric_of(case_, "bandwidth"); !reference_ && stated > 0) return stated;
  double total = reference_ ? -reference_->unread_bytes : 0;
  for (const auto* tensors : {&case_.inputs, &case_.outputs}) {
    for (const CaseTensor& tensor : *tensors) {
      total += static_cast<double>(element_count(tensor.shape) * host_bytes(tensor.dtype));
    }
  }
  return total;
}

double Trial::flops() const { return reference_ ? reference_->flops : metric_of(case_, "gflops"); }

}  // namespace wgk::cases
