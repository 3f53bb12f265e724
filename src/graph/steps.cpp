#include "graph/steps.h"

#include <algorithm>

#include "base/fail.h"

namespace wgk::graph {

BufferId StepWriter::add_buffer(Buffer buffer) {
  schedule_.buffers.push_back(std::move(buffer));
  written_.push_back(false);
  return static_cast<BufferId>(schedule_.buffers.size() - 1);
}

Location StepWriter::temporary(ValueId value, DType dtype, Form form, const Shape& shape) {
  return {add_buffer({Buffer::Home::Slot, 0, dtype, form, shape, value}), View::dense(shape),
          value};
}

bool StepWriter::is_whole(const Location& location) const {
  return location.view.is_dense() && element_count(location.view.shape) ==
                                         element_count(schedule_.buffers[location.buffer].shape);
}

bool StepWriter::has_all(const Location& location) const {
  const View& view = location.view;
  uint64_t different = 1;
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    different *=
        view.strides[axis] != 0 ? view.shape[axis] : std::min<int64_t>(view.shape[axis], 1);
  }
  return different == element_count(schedule_.buffers[location.buffer].shape);
}

BufferId StepWriter::in_form(BufferId id, Form form, const Step& reader) {
  if (buffer(id).form == form) return id;
  const auto [entry, is_new] = conversions_.try_emplace({id, form});
  if (!is_new) return entry->second;
  Buffer converted = buffer(id);
  converted.form = form;
  // A weight keeps its converted copy itself, where constant passes can read it.
  if (!converted.weight) converted.home = Buffer::Home::Slot;
  entry->second = add_buffer(converted);
  if (!converted.weight) {
    schedule_.steps.push_back(
        {Step::Kind::Copy, {id, entry->second}, element_count(converted.shape), reader.nodes});
  }
  return entry->second;
}

void StepWriter::call(PlanJob& job, std::vector<BufferId> ports) {
  if (!hopeful_) job.plan();
  planning_.begin(job);
  pending_.push_back({{Step::Kind::Call, std::move(ports), 0, nodes_, job.op()}, &job});
}

Schedule& StepWriter::schedule() {
  for (auto& [step, job, copies, to] : pending_) {
    job != nullptr ? complete(step, *job) : void(written_[step.buffers.back()] = true);
    if (copies != kNoBuffer) originals_[to] = copies;
    schedule_.steps.push_back(std::move(step));
  }
  pending_.clear();
  return schedule_;
}

void StepWriter::complete(Step& call, const PlanJob& job) {
  call.prepared = job.plan();
  const plan::Plan& plan = call.prepared->plan();
  const size_t ports = call.buffers.size();
  std::vector<BufferId> bound = call.buffers;
  bound.resize(std::max(ports, plan.resources.size()), kNoBuffer);
  for (size_t i = 0; i < plan.resources.size(); ++i) {
    if (!plan.resources[i] || !plan.resource(i).bound) continue;
    const auto& [dtype, form, shape, capacity] = plan.resource(i).layout;
    if (i >= ports && !plan.resource(i).constant) {
      bound[i] = temporary(kAbsent, dtype, form, shape).buffer;
    } else if (bound[i] != kNoBuffer) {
      bound[i] = in_form(bound[i], form, call);
    }
  }
  add_checks(call);
  for (size_t i = 0; i < ports; ++i) {
    const BufferId id = call.buffers[i];
    if (id == kNoBuffer || (call.op->manifest().ports[i].is_input && !plan.resource(i).written))
      continue;
    written_[id] = true;
    originals_.erase(id);
    std::erase_if(conversions_, [&](const auto& entry) { return entry.first.first == id; });
  }
  call.buffers = std::move(bound);
}

void StepWriter::add_checks(const Step& call) {
  const plan::Plan& plan = call.prepared->plan();
  for (const plan::ContentCheck& rule : plan.checks) {
    BufferId id = call.buffers[rule.port];
    if (id == kNoBuffer) continue;
    const Shape& shape = plan.resource(rule.port).layout.shape;
    const auto& strides = call.prepared->request().tensors[rule.port]->view;
    const bool any_order = !rule.first && !rule.last && !rule.increasing && rule.columns == 1;
    const View view = strides ? View{shape, strides->steps, strides->offset} : View::dense(shape);
    if (!has_all({id, view}) || (strides && !any_order)) continue;
    if (any_order && originals_.contains(id)) id = originals_[id];
    if (!written_[id]) schedule_.checks.push_back({schedule_.steps.size(), &rule, id});
  }
}

void StepWriter::chain(Values attributes, std::vector<Location> operands,
                       const Location& destination) {
  const Shape& shape = destination.view.shape;
  if (element_count(shape) == 0) return clear(destination.buffer, 0);
  for (Location& operand : operands) {
    // One dispatch cannot both read and write a buffer.
    if (operand.buffer == destination.buffer) operand = copy(operand, Form::Plain);
  }
  const std::shared_ptr<const Op> op = program_.chain();
  const package::Manifest& manifest = op->manifest();
  plan::Request request{.attributes = std::move(attributes)};
  request.tensors.resize(manifest.ports.size());
  request.varies.resize(manifest.ports.size());
  std::vector<BufferId> ports(manifest.ports.size(), kNoBuffer);
  // A strided tensor is described by all of its buffer.
  const auto give = [&](size_t port, const Location& location, bool strided) {
    const Buffer& holder = buffer(location.buffer);
    request.tensors[port] = {holder.dtype, strided ? holder.shape : location.view.shape};
    request.varies[port] = varying_axes(program_.model, strided ? holder.value : location.value);
    ports[port] = location.buffer;
  };

  Value::List views;
  bool has_views = false;
  for (size_t i = 0; i < operands.size(); ++i) {
    const bool strided = !operands[i].view.is_dense();
    give(manifest.input(fmt::format("x{}", i)), operands[i], strided);
    views.push_back(strided ? view_attribute(operands[i].view, shape.size()) : Value());
    has_views |= strided;
  }
  const bool in_part = !is_whole(destination) || buffer(destination.buffer).shape != shape;
  give(manifest.output(in_part ? "into" : "y"), destination, in_part);
  request.varies[manifest.output("y")] = varying_axes(program_.model, destination.value);
  if (has_views || in_part) request.attributes.push_back({"shape", shape});
  if (has_views) request.attributes.push_back({"views", Value(std::move(views))});
  if (in_part) {
    request.attributes.push_back({"into_view", view_attribute(destination.view, shape.size())});
  }
  call(planning_.job(op, request), std::move(ports));
}

Location StepWriter::copy(const Location& from, Form form) {
  const DType dtype = buffer(from.buffer).dtype;
  const bool dense = from.view.is_dense();
  Location to = temporary(from.value, dtype, dense ? form : Form::Plain, from.view.shape);
  if (dense) {
    copy(from.buffer, to.buffer, element_count(from.view.shape));
  } else {
    chain({{"chain", Value(Value::List())}}, {from}, to);
  }
  if (has_all(from))
    std::tie(pending_.back().copies, pending_.back().to) = std::pair(from.buffer, to.buffer);
  return dense || form == Form::Plain ? to : copy(to, form);
}

void StepWriter::copy(BufferId from, BufferId to, uint64_t count) {
  pending_.push_back({{Step::Kind::Copy, {from, to}, count, nodes_}});
}

void StepWriter::clear(BufferId buffer, uint64_t count) {
  pending_.push_back({{Step::Kind::Clear, {buffer}, count, nodes_}});
}

}  // namespace wgk::graph
