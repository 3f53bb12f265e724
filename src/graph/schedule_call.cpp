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
    describe_inputs();
    if (node_.reshape && !undo_reshape()) return false;
    prepared_ = prepare_with_wishes();
    if (!prepared_) prepared_ = planning.prepare(op_, request_, !node_.parts.empty());
    if (!prepared_) return false;
    for (size_t port = 0; port < locations_.size(); ++port) {
      if (!prepared_->plan().resources[port]) continue;
      op_.manifest().ports[port].is_input ? protect_input(port) : find_room(port);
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
                   reshaped_ ? View::dense(*reshaped_) : location.view);
    }
    steps.call(node_.call->op, std::move(prepared_), buffers());
    return true;
  }

 private:
  std::vector<BufferId> buffers() const {
    std::vector<BufferId> ids(locations_.size());
    std::ranges::transform(locations_, ids.begin(), &Location::buffer);
    return ids;
  }

  void describe_inputs() {
    request_ = request_for_run(program.model, node_, [](ValueId) { return plan::TensorRequest(); });
    for (size_t port = 0; port < node_.inputs.size(); ++port) {
      const ValueId value = node_.inputs[port];
      if (value == kAbsent) continue;
      const Location& found = places.locate(value);
      const bool strided = !found.view.is_dense() && takes_view(node_, port, found.view);
      const Location& location = locations_[port] = strided ? found : places.locate_dense(value);
      const Buffer& buffer = steps.buffer(location.buffer);
      plan::TensorRequest& tensor = request_.tensors[port].emplace(
          plan::TensorRequest{buffer.dtype, location.view.shape, buffer.weight != nullptr});
      if (strided) tensor.view = strides_of(location.view, element_count(buffer.shape));
    }
    for (const auto& [name, value] : node_.host_inputs)
      add_host_input(request_, node_, name, places.facts(value));
  }

  /// The epilogue's operands broadcast to the reshaped result. False if they do not all say the
  /// same of the call's own.
  bool undo_reshape() {
    const size_t result = node_.call->output_ports[0];
    const Facts own{program.model.facts(node_.outputs[0]).dtype,
                    planning.shape_of(op_, request_, result)};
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
  Planning::PreparedRef prepare_with_wishes() {
    const size_t port = node_.call->output_ports[0];
    const package::Port& declared = op_.manifest().ports[port];
    const ValueId value = node_.outputs[0];
    const Wish& wish = program.wishes[value];
    const DType dtype = program.model.facts(value).dtype;
    if ((wish.concat == nullptr && wish.order.empty()) || node_.reshape || declared.is_input ||
        !declared.overwritten || declared.form_for(dtype) != Form::Plain ||
        find_named(op_.rules->views, declared.name) == nullptr) {
      return nullptr;
    }
    const Shape shape = planning.shape_of(op_, request_, port);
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
    auto prepared = planning.prepare(op_, request, true);
    prepared ? void(locations_[port] = *room) : places.give_up_room(value);
    return prepared;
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
    const plan::Resource& resource = prepared_->plan().resource(port);
    const bool written = resource.written || op_.manifest().ports[port].is_output;
    if (written && !is_spent(port, resource.layout.form, true)) {
      locations_[port] = steps.copy(locations_[port], resource.layout.form);
    }
  }

  void find_room(size_t port) {
    if (locations_[port].buffer != kNoBuffer) return;
    const auto [dtype, form, shape, capacity] = prepared_->plan().resource(port).layout;
    // A state is updated in place where the package has a variant for that.
    const std::optional<size_t> twin = op_.manifest().ports[port].may_share;
    if (twin && locations_[*twin].buffer != kNoBuffer && locations_[*twin].view.shape == shape &&
        is_spent(*twin, form, false)) {
      request_.tensors[port] = {dtype, shape, false, true};
      auto shared = planning.prepare(op_, request_, true);
      request_.tensors[port]->shared = shared && shared->works_in_place(port);
      if (request_.tensors[port]->shared) {
        prepared_ = std::move(shared);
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
  Planning::PreparedRef prepared_;
  std::optional<Shape> reshaped_;
};

}  // namespace

bool schedule_call(const Scheduling& scheduling, const Node& node, std::optional<size_t> index) {
  return CallScheduler(scheduling, node, index).run();
}

}  // namespace wgk::graph
