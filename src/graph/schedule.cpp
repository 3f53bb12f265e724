#include "graph/schedule.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "base/text.h"
#include "graph/analyse.h"
#include "graph/arithmetic.h"
#include "graph/memory.h"
#include "graph/schedule_call.h"

namespace wgk::graph {
namespace {

/// Goes through the nodes once, and gives each value its sizes and its place.
class Scheduler {
 public:
  Scheduler(const Program& program, const Sizes& sizes, const Schedule& earlier, Planning& planning,
            bool hopeful)
      : program_(program),
        model_(program.model),
        sizes_(sizes),
        earlier_(earlier),
        planning_(planning),
        steps_(program, planning_, hopeful),
        places_(program, steps_) {}

  Schedule run() && {
    add_inputs();
    for (now_ = 0; now_ < model_.nodes.size(); ++now_) add(model_.nodes[now_], true);
    std::vector<Location> results;
    for (const ValueId output : model_.outputs) {
      const ValueInfo& info = model_.values[output];
      if (!agrees(facts(output).shape, info.declared)) {
        fail<RequestError>("the output {} would have the shape {}, and the model declares {}",
                           info.name, shape_text(facts(output).shape),
                           sizes_text(*info.declared.shape));
      }
      results.push_back(places_.locate(output));
    }
    place_outputs(model_, sizes_, results, steps_);
    for (const auto& [output, axis] : outgrown_) steps_.schedule().results[output].outgrew = axis;
    assign_slots(steps_.schedule());
    steps_.schedule().plans = planning_.plans();
    steps_.schedule().refused = std::move(refused_);
    return std::move(steps_.schedule());
  }

 private:
  const Facts& facts(ValueId value) const { return places_.facts(value); }

  /// The inputs have the first buffers.
  void add_inputs() {
    for (size_t i = 0; i < model_.inputs.size(); ++i) {
      const Sizes::Input& input = sizes_.inputs[i];
      const ValueId value = model_.inputs[i];
      const DType dtype = model_.facts(value).dtype;
      steps_.add_buffer({Buffer::Home::Input, i, dtype, input.form, input.capacity, value});
      places_.learn(value, {dtype, input.shape, input.elements});
      places_.place(value, static_cast<BufferId>(input.same_as),
                    View::corner(input.shape, input.capacity));
    }
  }

  /// `alone` says that it is not a part of a fused node, whose other parts may read its inputs.
  void add(const Node& node, bool alone) {
    try {
      steps_.name_steps(node.names);
      if (node.on_host) return add_host(node);
      if (node.op == kChainOp && !node.steps.empty()) return add_chain(node, alone);
      if (!node.call) return add_structural(node);
      const Scheduling scheduling{program_, sizes_,           planning_, steps_,
                                  places_,  earlier_.refused, refused_};
      if (schedule_call(scheduling, node, alone ? std::optional(now_) : std::nullopt)) return;
    } catch (const RequestError& error) {
      fail<RequestError>("node {}: {}", node.names.at(0), error.what());
    }
    for (const Node& part : node.parts) add(part, false);
  }

  Facts look_up_sizes(const Node& node) const {
    Facts result = model_.facts(node.outputs[0]);
    Elements elements = *result.elements;
    for (const ValueId source : node.inputs) {
      const Shape& symbolic = model_.facts(source).shape;
      for (Element& element : elements) {
        const Symbol* symbol = std::get_if<Symbol>(&element);
        const auto axis =
            symbol != nullptr ? std::ranges::find(symbolic, symbol->size) : symbolic.end();
        if (axis != symbolic.end()) element = facts(source).shape[axis - symbolic.begin()];
      }
    }
    result.elements = std::make_shared<const Elements>(std::move(elements));
    return result;
  }

  void add_host(const Node& node) {
    std::vector<Facts> results = node.op == kSizesOp ? std::vector{look_up_sizes(node)}
                                                     : evaluate_on_host(places_.application(node));
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == kAbsent) continue;
      host_elements_ += results[i].elements->size();
      places_.learn(node.outputs[i], std::move(results[i]));
    }
    if (host_elements_ > kMostHostElementsInAll) {
      fail<RequestError>("the host would hold more than its limit of {} elements",
                         kMostHostElementsInAll);
    }
  }

  void add_structural(const Node& node) {
    if (node.op == kZerosOp) {
      const Facts& zeros = facts(node.outputs[0]);
      const Location to = steps_.temporary(node.outputs[0], zeros.dtype, Form::Plain, zeros.shape);
      steps_.clear(to.buffer, element_count(zeros.shape));
      return places_.place(to.value, to.buffer, to.view);
    }
    const ViewOp* op = find_view_op(node.op);
    if (op == nullptr) return add_concat(node);
    const ValueId input = node.inputs[0];
    const Location source = places_.elements_of(input);
    // Strides may be unable to give a shape that a later node undoes, so the copy is put off.
    const auto place_elements = [&](const View& view, const Shape& shape) {
      places_.learn(node.outputs[0], {facts(input).dtype, shape});
      places_.place(node.outputs[0], source.buffer, view.reshaped(shape).value_or(view));
    };
    if (op->reshape != nullptr)
      return place_elements(source.view, op->reshape(places_.application(node)));
    if (const Shape& shape = facts(input).shape;
        source.view.shape != shape && node.op == "ai.onnx.Transpose") {
      const std::vector<int64_t> order = order_of(places_.application(node), shape.size());
      if (const auto view = source.view.with_runs_in_order(shape, order)) {
        return place_elements(*view,
                              op->restride(places_.application(node), View::dense(shape))[0].shape);
      }
    }
    const Location whole = places_.locate(input);
    std::vector<View> views = op->restride(places_.application(node), whole.view);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      check_shape(views[i].shape);
      if (node.outputs[i] != kAbsent)
        places_.place(node.outputs[i], whole.buffer, std::move(views[i]));
    }
  }

  std::vector<Location> operands_of(const Node& chain) {
    std::vector<Location> operands;
    for (const ValueId input : present(chain.inputs)) operands.push_back(places_.locate(input));
    return operands;
  }

  void add_chain(const Node& node, bool alone) {
    const ValueId result = node.outputs[0];
    Facts whole{model_.facts(result).dtype};
    for (const ValueId input : present(node.inputs)) {
      whole.shape = broadcast(whole.shape, facts(input).shape);
    }
    places_.learn(result, whole);
    if (node.deferred && alone) {
      deferred_[result] = &node;
      return;
    }
    std::vector<Location> operands;
    Shape shape;
    for (const ValueId input : present(node.inputs)) {
      shape =
          broadcast(shape, operands.emplace_back(places_.locate_without_repeats(input)).view.shape);
    }
    const Location to = steps_.temporary(result, whole.dtype, Form::Plain, shape);
    steps_.chain(node.attributes, std::move(operands), to);
    places_.place(result, to.buffer,
                  shape == whole.shape ? to.view : to.view.expanded(whole.shape));
  }

  /// Where a Concat that adds to a state can leave the state as it is: in its own tensor.
  std::optional<Location> room_in_donor(const Node& concat, const Shape& shape, size_t axis) {
    const auto output = static_cast<size_t>(std::ranges::find(model_.outputs, concat.outputs[0]) -
                                            model_.outputs.begin());
    if (output == model_.outputs.size() || !sizes_.outputs[output].donor) return std::nullopt;
    const size_t donor = *sizes_.outputs[output].donor;
    const Shape& capacity = sizes_.inputs[donor].capacity;
    if (concat.inputs[0] != model_.inputs[donor] || sizes_.inputs[donor].form != Form::Plain) {
      return std::nullopt;
    }
    // One dispatch cannot both read and write a buffer.
    for (const ValueId part : std::span(concat.inputs).subspan(1)) {
      const auto chain = deferred_.find(part);
      for (const ValueId read :
           chain != deferred_.end() ? present(chain->second->inputs) : std::vector{part}) {
        if (std::cmp_equal(places_.locate(read).buffer, donor)) return std::nullopt;
      }
    }
    if (shape[axis] > capacity[axis]) {
      outgrown_[output] = axis;
      return std::nullopt;
    }
    return Location{static_cast<BufferId>(donor), View::corner(shape, capacity)};
  }

  /// Each part is written where it belongs, by its own chain if it has one.
  void add_concat(const Node& node) {
    const auto [shape, axis] = joined_shape(places_.application(node));
    const ValueId result = node.outputs[0];
    const Location* reserved = places_.reserved_for(result);
    const std::optional<Location> in_donor =
        reserved != nullptr ? std::nullopt : room_in_donor(node, shape, axis);
    std::optional<Location> room = reserved != nullptr ? *reserved : in_donor;
    if (!room) room = places_.room_in_concat(result, shape, {}, [](const View&) { return true; });
    const Location whole =
        room ? *room : steps_.temporary(result, facts(node.inputs[0]).dtype, Form::Plain, shape);
    if (!room) steps_.clear(whole.buffer, 0);
    Location part = whole;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      part.value = node.inputs[i];
      part.view.shape = facts(part.value).shape;
      if (const auto chain = deferred_.find(part.value); chain != deferred_.end()) {
        steps_.name_steps(chain->second->names);
        steps_.chain(chain->second->attributes, operands_of(*chain->second), part);
        steps_.name_steps(node.names);
      } else if (!places_.lies_in(part.value, node) && (i > 0 || !in_donor)) {
        steps_.chain({{"chain", Value(Value::List())}}, {places_.locate(part.value)}, part);
      }
      part.view.offset += part.view.shape[axis] * part.view.strides[axis];
    }
    places_.place(result, whole.buffer, whole.view);
  }

  const Program& program_;
  const Model& model_;
  const Sizes& sizes_;
  const Schedule& earlier_;
  Planning& planning_;
  Schedule::Refused refused_;
  StepWriter steps_;
  Places places_;
  size_t now_ = 0;  // The index of the node in hand.
  std::map<ValueId, const Node*> deferred_;
  std::map<size_t, size_t> outgrown_;  // Output to axis.
  uint64_t host_elements_ = 0;
};

}  // namespace

std::string Sizes::key() const {
  std::string key;
  for (const Input& input : inputs) {
    runtime::add_shape(key, input.shape);
    runtime::add_shape(key, input.capacity);
    add_to_key(key, input.form);
    add_to_key(key, input.same_as);
    if (!input.elements) continue;
    for (const Element& element : *input.elements) {
      const int64_t* integer = std::get_if<int64_t>(&element);
      integer != nullptr ? add_to_key(key, *integer) : add_to_key(key, real_of(element));
    }
  }
  for (const Output& output : outputs) {
    add_to_key(key, output.donor.value_or(SIZE_MAX));
    add_to_key(key, output.must_take);
    add_to_key(key, output.form);
  }
  return key;
}

Schedule make_schedule(const Program& program, const Sizes& sizes, const Schedule& earlier) {
  Planning planning(program.model, earlier.plans);
  try {
    return Scheduler(program, sizes, earlier, planning, true).run();
  } catch (const Error&) {
    // With each plan awaited, a fused node can give way to its parts, and an error finds its cause.
    return Scheduler(program, sizes, earlier, planning, false).run();
  }
}

}  // namespace wgk::graph
