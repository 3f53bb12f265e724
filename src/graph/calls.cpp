#include "graph/calls.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "graph/host.h"

namespace wgk::graph {
namespace {

constexpr uint64_t kLongestAttribute = 4096;

std::optional<DType> output_dtype(const Model& model, const Node& call, const package::Port& port,
                                  ValueId value) {
  if (const auto& facts = model.values[value].facts) return facts->dtype;
  if (const package::Formula* code = find_named(call.call->op->rules->dtypes, port.name)) {
    RuleScope scope;
    scope.set("attrs", lang::Value::from(Value(call.attributes)));
    const lang::Value number = code->evaluate(scope);
    const bool valid = number.is_number() && std::abs(number.as_number()) < 256;
    const auto dtype = dtype_from_onnx(valid ? static_cast<int>(number.as_number()) : 0);
    if (!dtype) fail<RequestError>("{} would have a dtype that wgk does not have", port.name);
    return dtype;
  }
  return model.values[value].declared.dtype;
}

/// A list, or a number for a scalar.
lang::Value numbers_of(const Shape& shape, const Elements& elements) {
  lang::List numbers;
  for (const Element& element : elements) {
    const Symbol* symbol = std::get_if<Symbol>(&element);
    numbers.push_back(symbol != nullptr ? lang::Value::symbol(kAnySize - symbol->size)
                                        : lang::Value::number(real_of(element)));
  }
  return shape.empty() ? numbers[0] : lang::Value::list(std::move(numbers));
}

void set_parameter(const package::Manifest& manifest, const std::string& name, const Value& value,
                   Values& attributes, Values& args) {
  if (std::ranges::count(manifest.args, name, &package::Arg::name) == 0) {
    attributes.push_back({name, value});
    return;
  }
  const auto* list = std::get_if<Value::List>(&value.data());
  args.push_back({name, list != nullptr && list->size() == 1 ? list->front() : value});
}

}  // namespace

Node new_call(std::shared_ptr<const Op> op, std::vector<std::string> names, Values attributes) {
  return {.names = std::move(names),
          .op = op->manifest().op_id(),
          .inputs = std::vector(op->input_count(), kAbsent),
          .attributes = std::move(attributes),
          .call = PackageCall{std::move(op)}};
}

void bind_input(Node& call, std::string_view port, ValueId value) {
  call.inputs[call.call->op->manifest().input(port)] = value;
}

void bind_output(Node& call, std::string_view port, ValueId value) {
  call.call->output_ports.push_back(call.call->op->manifest().output(port));
  call.outputs.push_back(value);
}

std::optional<Value> constant_value(const ValueInfo& value) {
  if (!value.constant || !value.on_host || element_count(value.facts->shape) > kLongestAttribute) {
    return std::nullopt;
  }
  Value numbers;
  value.constant->read([&](std::span<const std::byte> bytes) {
    numbers =
        to_attribute(numbers_of(value.facts->shape, elements_from(value.facts->dtype, bytes)));
  });
  return numbers;
}

bool pass_operand(Node& call, const std::string& name, ValueId value, const Model& model) {
  const package::Package& package = call.call->op->state().package();
  std::string parameter = name;
  for (const Json& arg : package.documents().manifest.members_of("args")) {
    if (arg.string_or("onnx", "") == name) parameter = arg.key();
  }
  const ValueInfo& info = model.values[value];
  const std::optional<Value> constant = constant_value(info);
  const bool known =
      constant || (info.facts->elements && info.facts->elements->size() <= kLongestAttribute);
  const bool has_port = package.manifest().find_port(name).has_value();
  if (!takes_value(package.manifest(), parameter) || (has_port && !known)) {
    if (has_port) bind_input(call, name, value);
    return has_port;
  }
  if (!known) {
    fail<RequestError>("its input {} must be a short list that follows from constants and shapes",
                       name);
  }
  if (!constant) {
    call.host_inputs.push_back({parameter, value});
  } else if (element_count(info.facts->shape) > 0) {
    set_parameter(package.manifest(), parameter, *constant, call.attributes, call.call->args);
  }
  return true;
}

void add_host_input(plan::Request& request, const Node& call, const std::string& name,
                    const Facts& facts) {
  if (facts.elements->empty()) return;
  const lang::Value numbers = numbers_of(facts.shape, *facts.elements);
  if (numbers.is_symbolic()) {
    request.unsettled.emplace_back(name, numbers);
  } else {
    set_parameter(call.call->op->manifest(), name, to_attribute(numbers), request.attributes,
                  request.args);
  }
}

plan::Request request_of(const Model& model, const Node& call) {
  const PackageCall& details = call.call.value();
  const auto& ports = details.op->manifest().ports;
  plan::Request request{{}, call.attributes, details.args, details.tunables, details.variant};
  request.tensors.resize(ports.size());
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    const package::Port& port = ports[details.output_ports[i]];
    if (port.is_input) continue;
    plan::TensorRequest& output = request.tensors[details.output_ports[i]].emplace();
    output.dtype = output_dtype(model, call, port, call.outputs[i]);
    if (port.shape) continue;
    output.shape = model.values[call.outputs[i]].declared.shape;
    if (!output.shape || !is_fixed(*output.shape)) {
      fail<RequestError>("neither the package nor the model fixes the shape of {}", port.onnx_name);
    }
  }
  return request;
}

plan::Outline outline_of(const Model& model, const Node& call) {
  plan::Request request = request_of(model, call);
  for (size_t port = 0; port < call.inputs.size(); ++port) {
    if (call.inputs[port] == kAbsent) continue;
    const ValueInfo& info = model.values[call.inputs[port]];
    request.tensors[port] = {info.facts->dtype, info.facts->shape, info.constant != nullptr};
  }
  for (const auto& [name, value] : call.host_inputs)
    add_host_input(request, call, name, model.facts(value));
  const plan::Planner& planner = call.call->op->state().planner();
  try {
    return planner.outline(request);
  } catch (const RequestError&) {
    // Axes that only a run gives may decide the rank, which the model then has to declare.
    const auto& declared = model.values[call.outputs.at(0)].declared.shape;
    if (request.unsettled.empty() || !declared) throw;
    request.tensors[call.call->output_ports[0]]->shape = Shape(declared->size(), kAnySize);
    return planner.outline(request);
  }
}

void note_scalar_step(const Model& model, Node& call, const lang::Value& elementwise) {
  const PackageCall& details = call.call.value();
  if (!details.op->bundled || !elementwise.is_list() || !details.variant.empty() ||
      !details.tunables.empty() || !call.host_inputs.empty()) {
    return;
  }
  const lang::List& words = elementwise.as_list();
  ScalarStep step{words.at(0).as_string(), {}, call.outputs.at(0)};
  const size_t rank = model.facts(step.result).shape.size();
  for (const lang::Value& word : std::span(words).subspan(1)) {
    if (word.is_number()) {
      step.arguments.emplace_back(word.as_number());
      continue;
    }
    const ValueId input = call.inputs[details.op->manifest().input(word.as_string())];
    // A chain would broadcast it, as the op itself does not: Clip's bound of the shape [1].
    if (model.facts(input).shape.size() > rank) return;
    step.arguments.emplace_back(input);
  }
  call.steps = {std::move(step)};
}

void note_if_scalar_step(const Model& model, Node& call) {
  const Op& op = *call.call.value().op;
  if (op.bundled && op.manifest().derives.positions.contains(lang::Name("elementwise"))) {
    note_scalar_step(model, call, outline_of(model, call).elementwise);
  }
}

}  // namespace wgk::graph
