// Making a node into a call of a package.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// A call with no inputs or outputs yet.
Node new_call(std::shared_ptr<const Op> op, std::vector<std::string> names, Values attributes);
void bind_input(Node& call, std::string_view port, ValueId value);
void bind_output(Node& call, std::string_view port, ValueId value);

/// Gives a node's input to the attribute or arg of this name if the host knows it, or else to the
/// port. False if the package has none of them.
bool pass_operand(Node& call, const std::string& name, ValueId value, const Model& model);
/// The elements of a small constant: a list, or a number for a scalar. Nothing for any other value.
std::optional<Value> constant_value(const ValueInfo& value);

/// The call as the planner takes it, but for its inputs.
plan::Request request_of(const Model& model, const Node& call);
/// Adds one of the call's host inputs.
void add_host_input(plan::Request& request, const Node& call, const std::string& name,
                    const Facts& facts);
/// From what is known at load. Throws RequestError if the package refuses it whatever the sizes.
plan::Outline outline_of(const Model& model, const Node& call);

/// Sets the call's `steps`, if its package declares a scalar function.
void note_scalar_step(const Model& model, Node& call, const lang::Value& elementwise);
/// The same, for a call that has no outline yet.
void note_if_scalar_step(const Model& model, Node& call);

}  // namespace wgk::graph
