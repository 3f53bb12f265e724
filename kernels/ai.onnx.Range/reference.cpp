#include "cases/reference.h"

namespace wgk::cases::ai_onnx_range {
namespace {

Reference reference_of(const Operands& operands) {
  const auto bound = [&](std::string_view name) {
    const Json* given = operands.attributes.find(name);
    if (given == nullptr) return at(operands.input(name), 0);
    return given->is_list() ? given->items().at(0).number() : given->number();
  };
  const auto element = [start = bound("start"), delta = bound("delta")](int64_t index) {
    Expected sum;
    sum.add(start);
    sum.add(static_cast<double>(index) * delta);
    return sum;
  };
  return {{{"output", element}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_range
