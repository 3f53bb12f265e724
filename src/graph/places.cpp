#include "graph/places.h"

#include <algorithm>

namespace wgk::graph {
namespace {

constexpr size_t kForEver = SIZE_MAX;

/// By value: the index of the last node that reads it. A deferred node reads when its Concat does.
std::vector<size_t> last_reads(const Model& model) {
  std::vector<size_t> last(model.values.size());
  for (const ValueId output : model.outputs) last[output] = kForEver;
  for (size_t i = model.nodes.size(); i-- > 0;) {
    const Node& node = model.nodes[i];
    for (const ValueId input : node.inputs) {
      if (input == kAbsent) continue;
      last[input] = std::max(last[input], node.deferred ? last[node.outputs[0]] : i);
    }
  }
  return last;
}

}  // namespace

Places::Places(const Program& program, StepWriter& steps)
    : program_(program),
      model_(program.model),
      steps_(steps),
      last_read_(last_reads(model_)),
      facts_(model_.values.size()),
      locations_(model_.values.size()) {}

Application Places::application(const Node& node) const {
  std::vector<const Facts*> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs)
    inputs.push_back(input == kAbsent ? nullptr : &facts(input));
  return {node, std::move(inputs)};
}

void Places::place(ValueId value, BufferId buffer, View view) {
  if (!facts_[value]) facts_[value] = {steps_.buffer(buffer).dtype, view.shape};
  size_t& until = needed_until_[buffer];
  until = std::max(until, last_read_[value]);
  locations_[value] = {buffer, std::move(view), value};
}

/// A constant, or what the host has worked out, goes to the GPU when it is first wanted there.
const Location& Places::elements_of(ValueId value) {
  if (locations_[value]) return *locations_[value];
  const Facts& known = facts_[value].emplace(Facts(facts(value)));  // The host may read it too.
  const auto& constant = model_.values[value].constant;
  const auto weight =
      constant ? program_.weights.at(constant.get())
               : std::make_shared<Weight>(program_.device, known,
                                          Constant::of(bytes_of(known.dtype, *known.elements)),
                                          gpu::Fit::Loose);
  const BufferId buffer = steps_.add_buffer(
      {Buffer::Home::Weight, 0, known.dtype, weight->storage().form, known.shape, value, weight});
  place(value, buffer, View::dense(known.shape));
  return *locations_[value];
}

const Location& Places::locate(ValueId value) {
  const Location& location = elements_of(value);
  return location.view.shape == facts(value).shape ? location : locate_dense(value);
}

const Location& Places::locate_dense(ValueId value) {
  Location from = elements_of(value);
  if (!from.view.is_dense()) {
    const BufferId copy = steps_.copy(from, Form::Plain).buffer;
    place(value, copy, View::dense(facts(value).shape));
  }
  return *locations_[value];
}

Location Places::locate_without_repeats(ValueId value) {
  Location location = locate(value);
  const auto& elements = facts(value).elements;
  const auto differ = [](const Element& a, const Element& b) {
    return std::get<int64_t>(a) != std::get<int64_t>(b);
  };
  // Exporters spell out masks that are all true.
  if (elements && !is_float(facts(value).dtype) &&
      std::ranges::adjacent_find(*elements, differ) == elements->end()) {
    std::ranges::fill(location.view.strides, 0);
  }
  location.view = location.view.without_repeats();
  return location;
}

std::optional<Location> Places::room_in_concat(ValueId value, const Shape& shape,
                                               const std::vector<BufferId>& reads,
                                               const std::function<bool(const View&)>& can_write) {
  const Node* concat = program_.wishes[value].concat;
  const auto joint = concat != nullptr ? joint_of(model_, *concat, value, shape) : std::nullopt;
  if (!joint || element_count(shape) == 0) return std::nullopt;
  const ValueId result = concat->outputs[0];
  // A state may grow in its own tensor.
  if (last_read_[result] == kForEver && std::ranges::count(model_.inputs, concat->inputs[0]) > 0) {
    return std::nullopt;
  }
  const auto part_of = [&](View whole) {
    whole.offset += joint->start * whole.strides[joint->axis];
    whole.shape = shape;
    return whole;
  };
  if (!reserved_.contains(result)) {
    const auto can_write_part = [&](const View& whole) { return can_write(part_of(whole)); };
    auto whole = room_in_concat(result, joint->whole, reads, can_write_part);
    if (!whole && !can_write_part(View::dense(joint->whole))) return std::nullopt;
    reserved_[result] =
        whole ? *whole
              : steps_.temporary(result, model_.facts(value).dtype, Form::Plain, joint->whole);
  }
  const Location& whole = reserved_[result];
  const View part = part_of(whole.view);
  // One dispatch cannot both read and write a buffer.
  if (whole.view.shape != joint->whole || std::ranges::count(reads, whole.buffer) > 0 ||
      !can_write(part)) {
    return std::nullopt;
  }
  given_room_[value] = concat;
  return Location{whole.buffer, part, value};
}

const Location* Places::reserved_for(ValueId value) const {
  const auto found = reserved_.find(value);
  return found != reserved_.end() ? &found->second : nullptr;
}

bool Places::lies_in(ValueId value, const Node& concat) const {
  const auto found = given_room_.find(value);
  return found != given_room_.end() && found->second == &concat;
}

}  // namespace wgk::graph
