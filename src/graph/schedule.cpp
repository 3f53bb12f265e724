#include "graph/schedule.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "base/text.h"
#include "graph/analyse.h"
#include "graph/arithmetic.h"
#include "graph/calls.h"
#include "graph/memory.h"
#include "graph/steps.h"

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

/// Goes through the nodes once, and gives each value its sizes and its place.
class Scheduler {
 public:
  Scheduler(const Program& program, const Sizes& sizes, const Schedule::Plans& earlier)
      : program_(program),
        model_(program.model),
        sizes_(sizes),
        planning_(model_, earlier),
        steps_(program, planning_),
        last_read_(last_reads(model_)),
        facts_(model_.values.size()),
        locations_(model_.values.size()) {}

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
      results.push_back(locate(output));
    }
    place_outputs(model_, sizes_, results, steps_);
    for (const auto& [output, axis] : outgrown_) steps_.schedule().results[output].outgrew = axis;
    assign_slots(steps_.schedule());
    steps_.schedule().plans = planning_.take_plans();
    return std::move(steps_.schedule());
  }

 private:
  const Facts& facts(ValueId value) const {
    return facts_[value] ? *facts_[value] : model_.facts(value);
  }

  void place(ValueId value, BufferId buffer, View view) {
    if (!facts_[value]) facts_[value] = {steps_.buffer(buffer).dtype, view.shape};
    planning_.learn(value, view.shape);
    size_t& until = needed_until_[buffer];
    until = std::max(until, last_read_[value]);
    locations_[value] = {buffer, std::move(view), value};
  }

  /// The inputs have the first buffers.
  void add_inputs() {
    for (size_t i = 0; i < model_.inputs.size(); ++i) {
      const Sizes::Input& input = sizes_.inputs[i];
      const ValueId value = model_.inputs[i];
      const DType dtype = model_.facts(value).dtype;
      steps_.add_buffer({Buffer::Home::Input, i, dtype, input.form, input.capacity, value});
      facts_[value] = {dtype, input.shape, input.elements};
      place(value, static_cast<BufferId>(input.same_as), View::corner(input.shape, input.capacity));
    }
  }

  /// A constant, or what the host has worked out, goes to the GPU when it is first wanted there.
  const Location& locate(ValueId value) {
    if (locations_[value]) return *locations_[value];
    const Facts& known = facts(value);
    const auto& constant = model_.values[value].constant;
    const auto weight =
        constant ? program_.weights.at(constant.get())
                 : std::make_shared<Weight>(program_.device, known,
                                            Constant::of(bytes_of(known.dtype, *known.elements)));
    const BufferId buffer = steps_.add_buffer(
        {Buffer::Home::Weight, 0, known.dtype, weight->storage().form, known.shape, value, weight});
    place(value, buffer, View::dense(known.shape));
    return *locations_[value];
  }

  const Location& locate_dense(ValueId value) {
    if (!locate(value).view.is_dense()) {
      const Location copy = steps_.copy(locate(value), Form::Plain);
      place(value, copy.buffer, copy.view);
    }
    return *locations_[value];
  }

  Application application(const Node& node) const {
    std::vector<const Facts*> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) {
      inputs.push_back(input == kAbsent ? nullptr : &facts(input));
    }
    return {node, std::move(inputs)};
  }

  /// `alone` says that it is not a part of a fused node, whose other parts may read its inputs.
  void add(const Node& node, bool alone) {
    try {
      steps_.name_steps(node.names);
      if (node.on_host) return add_host(node);
      if (node.op == kChainOp && !node.steps.empty()) return add_chain(node, alone);
      if (!node.call) return add_structural(node);
      if (add_call(node, alone)) return;
    } catch (const RequestError& error) {
      fail<RequestError>("node {}: {}", node.names.at(0), error.what());
    }
    for (const Node& part : node.parts) add(part, false);
  }

  void add_host(const Node& node) {
    std::vector<Facts> results = evaluate_on_host(application(node));
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == kAbsent) continue;
      host_elements_ += results[i].elements->size();
      facts_[node.outputs[i]] = std::move(results[i]);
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
      return place(to.value, to.buffer, to.view);
    }
    const ViewOp* op = find_view_op(node.op);
    if (op == nullptr) return add_concat(node);
    const Location source = locate(node.inputs[0]);
    if (op->reshape != nullptr) {
      const Shape shape = op->reshape(application(node));
      if (auto view = source.view.reshaped(shape)) {
        return place(node.outputs[0], source.buffer, std::move(*view));
      }
      return place(node.outputs[0], locate_dense(node.inputs[0]).buffer, View::dense(shape));
    }
    std::vector<View> views = op->restride(application(node), source.view);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      check_shape(views[i].shape);
      if (node.outputs[i] != kAbsent) place(node.outputs[i], source.buffer, std::move(views[i]));
    }
  }

  std::vector<Location> operands_of(const Node& chain) {
    std::vector<Location> operands;
    for (const ValueId input : present(chain.inputs)) operands.push_back(locate(input));
    return operands;
  }

  void add_chain(const Node& node, bool alone) {
    const ValueId result = node.outputs[0];
    Facts whole{model_.facts(result).dtype};
    for (const ValueId input : present(node.inputs)) {
      whole.shape = broadcast(whole.shape, facts(input).shape);
    }
    facts_[result] = whole;
    if (node.deferred && alone) {
      deferred_[result] = &node;
      return;
    }
    const Location to = steps_.temporary(result, whole.dtype, Form::Plain, whole.shape);
    steps_.chain(node.attributes, operands_of(node), to);
    place(result, to.buffer, to.view);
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
        if (std::cmp_equal(locate(read).buffer, donor)) return std::nullopt;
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
    const auto [shape, axis] = joined_shape(application(node));
    const ValueId result = node.outputs[0];
    const std::optional<Location> room = room_in_donor(node, shape, axis);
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
      } else if (i > 0 || !room) {
        steps_.chain({{"chain", Value(Value::List())}}, {locate(part.value)}, part);
      }
      part.view.offset += part.view.shape[axis] * part.view.strides[axis];
    }
    place(result, whole.buffer, whole.view);
  }

  /// Whether a call may write over this input: nothing reads it later, through any view or port.
  bool is_spent(const Node& node, size_t port, bool alone) {
    const Location& location = *locations_[node.inputs[port]];
    const auto shares = [&](ValueId input) { return locate(input).buffer == location.buffer; };
    return alone && steps_.is_whole(location) && needed_until_[location.buffer] <= now_ &&
           std::ranges::count_if(present(node.inputs), shares) == 1;
  }

  bool is_donor(BufferId buffer) const {
    return std::ranges::any_of(sizes_.outputs, [&](const Sizes::Output& output) {
      return output.donor && std::cmp_equal(*output.donor, buffer);
    });
  }

  /// False if it is a fused node whose package refuses these sizes.
  bool add_call(const Node& node, bool alone) {
    const PackageCall& call = *node.call;
    const auto& declared = call.op->manifest().ports;
    plan::Request request = request_for_run(model_, node, [&](ValueId value) {
      const Location& location = locate_dense(value);
      const Buffer& buffer = steps_.buffer(location.buffer);
      return plan::TensorRequest{buffer.dtype, location.view.shape, buffer.weight != nullptr};
    });
    std::vector<BufferId> ports(declared.size(), kNoBuffer);
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      if (node.inputs[port] != kAbsent) ports[port] = locate(node.inputs[port]).buffer;
    }
    auto prepared = planning_.prepare(*call.op, request, !node.parts.empty());
    if (!prepared) return false;

    for (size_t port = 0; port < declared.size(); ++port) {
      if (!prepared->plan().resources[port]) continue;
      const plan::Resource resource = prepared->plan().resource(port);
      const auto& [dtype, form, shape] = resource.layout;
      const auto can_take = [&](size_t input, bool any_temporary) {
        const Buffer& buffer = steps_.buffer(ports[input]);
        return buffer.form == resource.layout.form && is_spent(node, input, alone) &&
               (is_donor(ports[input]) || (any_temporary && buffer.home == Buffer::Home::Slot));
      };
      const std::optional<size_t> twin = declared[port].may_share;
      if (declared[port].is_input) {
        if ((resource.written || declared[port].is_output) && !can_take(port, true)) {
          ports[port] = steps_.copy(locate(node.inputs[port]), form).buffer;
        }
        continue;
      }
      // A state is updated in place where the package has a variant for that.
      if (twin && ports[*twin] != kNoBuffer && facts(node.inputs[*twin]).shape == shape &&
          can_take(*twin, false)) {
        request.tensors[port] = {dtype, shape, false, true};
        auto shared = planning_.prepare(*call.op, request, true);
        request.tensors[port]->shared = shared && shared->works_in_place(port);
        if (request.tensors[port]->shared) {
          prepared = std::move(shared);
          ports[port] = std::exchange(ports[*twin], kNoBuffer);
          continue;
        }
      }
      ports[port] = steps_.temporary(kAbsent, dtype, form, shape).buffer;
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const size_t port = call.output_ports[i];
      Buffer& buffer = steps_.buffer(ports[port]);
      if (buffer.value == kAbsent) buffer.value = node.outputs[i];
      place(node.outputs[i], ports[port],
            View::dense(prepared->plan().resource(port).layout.shape));
    }
    steps_.call(call.op, std::move(prepared), std::move(ports));
    return true;
  }

  const Program& program_;
  const Model& model_;
  const Sizes& sizes_;
  Planning planning_;
  StepWriter steps_;
  const std::vector<size_t> last_read_;
  size_t now_ = 0;  // The index of the node in hand.
  std::vector<std::optional<Facts>> facts_;
  std::vector<std::optional<Location>> locations_;
  std::unordered_map<BufferId, size_t> needed_until_;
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

Schedule make_schedule(const Program& program, const Sizes& sizes, const Schedule::Plans& earlier) {
  return Scheduler(program, sizes, earlier).run();
}

}  // namespace wgk::graph
