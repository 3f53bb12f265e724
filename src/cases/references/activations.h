// Scalar functions as other ops have them fused in. Each carries the error bound along too.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "cases/reference.h"

namespace wgk::cases {

/// By the name of a scalar function, or none.
std::function<Expected(Expected)> activation_reference(std::string_view name, double alpha,
                                                       double beta);

/// As the attributes of kernels/common/fused-activation.json name it.
std::function<Expected(Expected)> fused_activation(const Json& attributes);

/// From the operands x0, x1..., as the attributes of kernels/common/chain.json say.
std::function<Expected(std::span<const Expected>)> chain_reference(const Json& attributes);

}  // namespace wgk::cases
