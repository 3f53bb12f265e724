#include "graph/schedule_call.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "graph/calls.h"

namespace wgk::graph {
namespace {

class CallScheduler : Scheduling {
 public:
  CallScheduler(const Scheduling& scheduling, const Node& node, std::optional<size_t> index)
      : Scheduling(scheduling),
        node_(node),
        op_(*node.call->op),
        index_(index),
        locations_(op_.manifest().ports.size()) {}

  bool run() && {
    request_ = request_for_run(program.model, node_);
    for (const auto& [name, value] : node_.host_inputs)
      add_host_input(request_, node_, name, places.facts(value));
    if (is_idle()) {
      const Location input = places.elements_of(node_.inputs[0]);
      places.learn(node_.outputs[0],
                   {places.facts(node_.inputs[0]).dtype, places.facts(node_.inputs[0]).shape});
      places.place(node_.outputs[0], input.buffer, input.view);
      return true;
    }
    const bool broadcasts =
        op_.bundled && node_.op != kChainOp &&
        op_.manifest().derives.positions.contains(lang::Name("repeatsOperands"));
    // Some broadcast one way only.
    if (describe_inputs(broadcasts) && job_if_served(request_) == nullptr) describe_inputs(false);
    if (!node_.parts.empty() && !meets_contract()) return false;
    if (node_.reshape && !undo_reshape()) return false;
    job_ = job_with_wishes();
    if (job_ == nullptr) job_ = job_if_served(request_);
    if (job_ == nullptr && !node_.parts.empty()) return false;
    if (job_ == nullptr) planning.job(node_.call->op, request_).plan();
    for (size_t port = 0; port < locations_.size(); ++port) {
      if (!op_.manifest().ports[port].is_input) {
        find_room(port);
      } else if (locations_[port].buffer != kNoBuffer) {
        protect_input(port);
      }
    }
    for (size_t i = 0; i < node_.outputs.size(); ++i) {
      const Location& location = locations_[node_.call->output_ports[i]];
      const size_t rank = program.model.facts(node_.outputs[i]).shape.size();
      if (!reshaped_ && location.view.shape.size() != rank) {
        fail<RequestError>("it gives the shape {}, and the model declares the rank {}",
                           shape_text(location.view.shape), rank);
      }
      Buffer& buffer = steps.buffer(location.buffer);
      if (buffer.value == kAbsent) buffer.value = node_.outputs[i];
      places.place(node_.outputs[i], location.buffer,
                   reshaped_   ? View::dense(*reshaped_)
                   : expanded_ ? location.view.expanded(*expanded_)
                               : location.view);
    }
    steps.call(*job_, buffers());
    return true;
  }

 private:
  std::vector<BufferId> buffers() const {
    std::vector<BufferId> ids(locations_.size());
    std::ranges::transform(locations_, ids.begin(), &Location::buffer);
    return ids;
  }

  const Shape& shape_of(size_t port) {
    return planning.job(node_.call->op, request_).layout(port).value().shape;
  }

  /// A rule can match nodes whose dtypes its package does not take together.
  bool meets_contract() try {
    shape_of(node_.call->output_ports[0]);
    return true;
  } catch (const RequestError&) {
    return false;
  }

  /// Null if the package is found to refuse it.
  PlanJob* job_if_served(const plan::Request& request) {
    PlanJob& job = planning.job(node_.call->op, request);
    if (steps.is_hopeful() && !refused_before.contains(&node_)) return &job;
    if (job.plan_if_served()) return &job;
    refused.insert(&node_);
    return nullptr;
  }

  bool is_idle() const {
    if (!op_.rules->idle || node_.outputs.size() != 1 || !node_.parts.empty() ||
        node_.inputs[0] == kAbsent)
      return false;
    RuleScope scope;
    scope.set("attrs", lang::Value::from(Value(request_.attributes)));
    return scope.holds(*op_.rules->idle);
  }

  /// True if an input is given without its repeats.
  bool describe_inputs(bool broadcasts) {
    expanded_.reset();
    Shape whole;
    bool shrinks = false;
    for (size_t port = 0; port < node_.inputs.size(); ++port) {
      const ValueId value = node_.inputs[port];
      if (value == kAbsent) continue;
      const Location found =
          broadcasts ? places.locate_without_repeats(value) : places.locate(value);
      if (broadcasts) whole = broadcast(whole, places.facts(value).shape);
      shrinks |= found.view.shape != places.facts(value).shape;
      const bool strided = !found.view.is_dense() && takes_view(node_, port, found.view);
      const Location& location = locations_[port] = strided || found.view.is_dense() ? found
                                                    : shrinks ? steps.copy(found, Form::Plain)
                                                              : places.locate_dense(value);
      const Buffer& buffer = steps.buffer(location.buffer);
      plan::TensorRequest& tensor = request_.tensors[port].emplace(
          plan::TensorRequest{buffer.dtype, location.view.shape, buffer.weight != nullptr});
      if (strided) tensor.view = strides_of(location.view, element_count(buffer.shape));
    }
    if (shrinks && shape_of(node_.call->output_ports[0]) != whole) expanded_ = std::move(whole);
    return shrinks;
  }

  /// The epilogue's operands broadcast to the reshaped result. False if they do not all say the
  /// same of the call's own.
  bool undo_reshape() {
    const size_t result = node_.call->output_ports[0];
    const Facts own{program.model.facts(node_.outputs[0]).dtype, shape_of(result)};
    const Node& reshape = *node_.reshape;
    std::vector<const Facts*> inputs{&own};
    for (const ValueId input : std::span(reshape.inputs).subspan(1)) {
      inputs.push_back(input == kAbsent ? nullptr : &places.facts(input));
    }
    const Shape& shape = reshaped_.emplace(find_view_op(reshape.op)->reshape({reshape, inputs}));
    if (shape == own.shape) return true;
    return std::ranges::all_of(*op_.rules->epilogue, [&](const std::string& name) {
      const size_t port = op_.manifest().input(name);
      if (!request_.tensors[port]) return true;
      Shape& operand = *request_.tensors[port]->shape;
      const auto count = static_cast<int64_t>(element_count(operand));
      const bool is_row = !operand.empty() && !own.shape.empty() &&
                          operand.size() <= shape.size() && count == operand.back() &&
                          count == shape.back() && count == own.shape.back();
      if (request_.tensors[port]->view || (operand != shape && !is_row)) return false;
      request_.varies[port] = is_row ? std::vector<bool>() : request_.varies[result];
      operand = is_row ? Shape{count} : own.shape;
      return true;
    });
  }

  /// Null unless the first output can be written where its reader would like it.
  PlanJob* job_with_wishes() {
    const size_t port = node_.call->output_ports[0];
    const package::Port& declared = op_.manifest().ports[port];
    const ValueId value = node_.outputs[0];
    const Wish& wish = program.wishes[value];
    const DType dtype = program.model.facts(value).dtype;
    if ((wish.concat == nullptr && wish.order.empty()) || node_.reshape || expanded_ ||
        declared.is_input || !declared.overwritten || declared.form_for(dtype) != Form::Plain ||
        find_named(op_.rules->views, declared.name) == nullptr) {
      return nullptr;
    }
    const Shape shape = shape_of(port);
    const auto can_write = [&](const View& view) { return takes_view(node_, port, view); };
    std::optional<Location> room;
    if (wish.concat != nullptr) {
      room = places.room_in_concat(value, shape, buffers(), can_write);
    } else if (View view = dense_in_order(shape, wish.order); !view.is_dense() && can_write(view)) {
      room = {steps.temporary(value, dtype, Form::Plain, shape).buffer, std::move(view), value};
    }
    if (!room) return nullptr;
    plan::Request request = request_;
    request.tensors[port]->view =
        strides_of(room->view, element_count(steps.buffer(room->buffer).shape));
    PlanJob* job = job_if_served(request);
    job != nullptr ? void(locations_[port] = *room) : places.give_up_room(value);
    return job;
  }

  bool is_donor(BufferId buffer) const {
    return std::ranges::any_of(sizes.outputs, [&](const Sizes::Output& output) {
      return output.donor && std::cmp_equal(*output.donor, buffer);
    });
  }

  /// Whether the call may write over this input: nothing reads it later, through any view or port.
  bool is_spent(size_t port, Form form, bool any_temporary) const {
    const Location& location = locations_[port];
    const Buffer& buffer = steps.buffer(location.buffer);
    return index_ && buffer.form == form && steps.is_whole(location) &&
           places.is_last_read(location.buffer, *index_) &&
           std::ranges::count(locations_, location.buffer, &Location::buffer) == 1 &&
           (is_donor(location.buffer) || (any_temporary && buffer.home == Buffer::Home::Slot));
  }

  void protect_input(size_t port) {
    // No bundled package writes an input that it does not declare as an output.
    const bool written = op_.manifest().ports[port].is_output ||
                         (!op_.bundled && job_->plan()->plan().resource(port).written);
    if (!written) return;
    const Form form = job_->layout(port).value().form;
    if (!is_spent(port, form, true)) locations_[port] = steps.copy(locations_[port], form);
  }

  void find_room(size_t port) {
    if (locations_[port].buffer != kNoBuffer || !job_->layout(port)) return;
    const auto [dtype, form, shape, capacity] = job_->layout(port).value();
    // A state is updated in place where the package has a variant for that.
    const std::optional<size_t> twin = op_.manifest().ports[port].may_share;
    if (twin && locations_[*twin].buffer != kNoBuffer && locations_[*twin].view.shape == shape &&
        is_spent(*twin, form, false)) {
      request_.tensors[port] = {dtype, shape, false, true};
      PlanJob& shared = planning.job(node_.call->op, request_);
      request_.tensors[port]->shared =
          shared.plan_if_served() && shared.plan()->works_in_place(port);
      if (request_.tensors[port]->shared) {
        job_ = &shared;
        locations_[port] = std::exchange(locations_[*twin], {});
        return;
      }
    }
    locations_[port] = steps.temporary(kAbsent, dtype, form, shape);
  }

  const Node& node_;
  const Op& op_;
  std::optional<size_t> index_;
  std::vector<Location> locations_;  // By port.
  plan::Request request_;
  PlanJob* job_ = nullptr;
  std::optional<Shape> reshaped_;
  std::optional<Shape> expanded_;  // The result's shape, if the call spares itself the repeats.
};

}  // namespace

bool schedule_call(const Scheduling& scheduling, const Node& node, std::optional<size_t> index) {
  return CallScheduler(scheduling, node, index).run();
}

}  // namespace wgk::graph
