// What exporters compute shapes with, done on the host: at load as far as it can be, and the rest
// once for each set of input sizes.
#pragma once

#include "graph/host.h"

namespace wgk::graph {

/// Whether the host has this op, be it a view or arithmetic.
bool host_has(std::string_view op_id);

/// Whether the op looks only at its input's shape.
bool reads_only_shape(std::string_view op_id);

/// The outputs of a node of such an op. They have elements where the inputs have them and the shape
/// is fixed. Throws RequestError.
std::vector<Facts> evaluate_on_host(const Application& node);

/// Throws RequestError for a shape that no tensor can have, even if its symbols are all 1.
void check_shape(const Shape& shape);

}  // namespace wgk::graph
