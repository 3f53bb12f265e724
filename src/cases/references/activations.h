#pragma once

#include <functional>
#include <string_view>

#include "cases/reference.h"

namespace wgk::cases {

/// By the name of a scalar function, or none. It carries the error bound along too.
std::function<Expected(Expected)> activation_reference(std::string_view name, double alpha,
                                                       double beta);

/// As the attributes of kernels/common/fused-activation.json name it.
std::function<Expected(Expected)> fused_activation(const Json& attributes);

}  // namespace wgk::cases
