#include <algorithm>
#include <memory>
#include <vector>

#include "base/fail.h"
#include "cases/references/activations.h"
#include "cases/references/elementwise.h"

namespace wgk::cases::wgk_chain {
namespace {

struct View {
  int64_t offset = 0;
  Shape strides;

  explicit View(const Json& json)
      : offset(json.at("offset").integer()), strides(json.at("strides").integers()) {}

  int64_t place(const Shape& shape, int64_t index) const {
    int64_t result = offset;
    for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
      result += index % shape[axis] * strides[axis];
    }
    return result;
  }
};

struct Operand {
  const HostTensor* tensor;
  std::optional<View> view;

  double value(const Shape& shape, int64_t index) const {
    return view ? at(*tensor, view->place(shape, index)) : broadcast_at(*tensor, shape, index);
  }
};

/// The elements of `into`: results where the view puts them, and elsewhere what it held.
ExpectedAt scattered(const HostTensor& into, const View& view, const Shape& shape,
                     ExpectedAt result) {
  auto sources = std::make_shared<std::vector<int64_t>>(into.size(), -1);
  for (int64_t i = 0, count = static_cast<int64_t>(element_count(shape)); i < count; ++i) {
    sources->at(static_cast<size_t>(view.place(shape, i))) = i;
  }
  return [sources, &into, result = std::move(result)](int64_t index) {
    const int64_t source = sources->at(static_cast<size_t>(index));
    return source < 0 ? Expected{at(into, index), 0} : result(source);
  };
}

Reference reference_of(const Operands& call) {
  const auto views = call.attributes.items_of("views");
  std::vector<Operand> operands;
  while (const HostTensor* tensor = call.optional(fmt::format("x{}", operands.size()))) {
    const size_t n = operands.size();
    const bool has_view = n < views.size() && views[n].is_object();
    operands.push_back({tensor, has_view ? std::optional(View(views[n])) : std::nullopt});
  }
  Shape shape;
  if (const Json* given = call.attributes.find("shape")) {
    shape = given->integers();
  } else {
    for (const Operand& operand : operands) shape = broadcast_shape(shape, operand.tensor->shape);
  }

  const auto chain = chain_reference(call.attributes);
  const ExpectedAt result = [=](int64_t index) {
    std::vector<Expected> values;
    values.reserve(operands.size());
    for (const Operand& operand : operands) values.push_back({operand.value(shape, index), 0});
    return chain(values);
  };

  const uint64_t count = element_count(shape);
  Reference reference;
  reference.flops = static_cast<double>(count * call.attributes.items_of("chain").size());
  const auto bytes_beside_view = [&](const HostTensor& tensor) {
    const uint64_t elements = tensor.size() - std::min(tensor.size(), count);
    return static_cast<double>(elements * host_bytes(tensor.dtype));
  };
  for (const Operand& operand : operands)
    reference.unread_bytes += bytes_beside_view(*operand.tensor);
  if (const HostTensor* into = call.optional("into")) {
    reference.outputs["into"] =
        scattered(*into, View(call.attributes.at("into_view")), shape, result);
    // It is counted both as an input and as an output, and only its view is written.
    reference.unread_bytes += static_cast<double>(into->bytes.size()) + bytes_beside_view(*into);
  } else {
    reference.outputs["y"] = result;
  }
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::wgk_chain
