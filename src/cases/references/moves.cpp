#include "cases/references/moves.h"

#include <algorithm>
#include <numeric>

namespace wgk::cases {

Coordinates coordinates_of(const Shape& shape, int64_t index) {
  Coordinates where(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    where[axis] = index % shape[axis];
  }
  return where;
}

double element_at(const HostTensor& tensor, const Coordinates& where) {
  int64_t index = 0;
  for (size_t axis = 0; axis < where.size(); ++axis)
    index = index * tensor.shape.at(axis) + where[axis];
  return at(tensor, index);
}

ExpectedAt by_coordinates(Shape shape, std::function<double(Coordinates where)> element) {
  return [shape = std::move(shape), element = std::move(element)](int64_t index) {
    return Expected{element(coordinates_of(shape, index)), 0};
  };
}

std::vector<int64_t> integers_named(const Operands& operands, std::string_view name,
                                    std::vector<int64_t> fallback) {
  if (const Json* given = operands.attributes.find(name)) {
    std::vector<int64_t> items;
    // A bound such as 2^63 - 1 has been rounded on its way here.
    for (const Json& item : given->is_list() ? std::span(given->items()) : std::span(given, 1)) {
      items.push_back(static_cast<int64_t>(std::clamp(item.number(), -0x1p53, 0x1p53)));
    }
    return items;
  }
  const HostTensor* tensor = operands.optional(name);
  if (tensor == nullptr) return fallback;
  std::vector<int64_t> items(tensor->size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = tensor->integer(i);
  return items;
}

Coordinates first_axes(size_t count) {
  Coordinates axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

size_t axis_from(int64_t axis, const Shape& shape) {
  return static_cast<size_t>(axis < 0 ? axis + std::ssize(shape) : axis);
}

double bytes_left_out(const HostTensor& input, uint64_t count) {
  const uint64_t elements = input.size() - std::min(input.size(), count);
  return static_cast<double>(elements * host_bytes(input.dtype));
}

}  // namespace wgk::cases
