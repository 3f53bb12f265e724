#include "graph/views.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/fail.h"
#include "base/text.h"

namespace wgk::graph {
namespace {

Elements required_list(const Application& node, size_t index, std::string_view name) {
  std::optional<Elements> items = node.list(index, name);
  if (!items) fail<RequestError>("{} is missing", name);
  return std::move(*items);
}

Shape sizes_from(const Elements& elements) {
  Shape shape(elements.size());
  std::ranges::transform(elements, shape.begin(), size_from);
  return shape;
}

std::set<size_t> axis_set(const std::vector<int64_t>& axes, size_t rank) {
  std::set<size_t> set;
  for (const int64_t axis : axes) {
    if (!set.insert(axis_in(axis, rank)).second) {
      fail<RequestError>("{} repeats an axis", shape_text(axes));
    }
  }
  return set;
}

/// The size that stands for -1, where `rest` are the other sizes of the result.
int64_t open_size(Shape from, Shape rest) {
  // A symbol or a 0 on both sides says nothing about it.
  std::erase_if(rest, [&](int64_t size) {
    const auto same = std::ranges::find(from, size);
    const bool cancels = size <= 0 && size != kAnySize && same != from.end();
    if (cancels) from.erase(same);
    return cancels;
  });
  const int64_t whole = product_of(from);
  const int64_t known = product_of(rest);
  if (known == 1) return whole;
  return whole < 0 || known < 0 ? kAnySize : whole / std::max<int64_t>(known, 1);
}

Shape reshape(const Application& node) {
  const Shape& from = node.input(0).shape;
  Shape asked;  // For the message.
  Shape shape;
  std::optional<ptrdiff_t> open;
  for (const Element& size : required_list(node, 1, "shape")) {
    const int64_t* given = std::get_if<int64_t>(&size);
    asked.push_back(given != nullptr ? *given : kAnySize);
    if (given != nullptr && *given == -1 && !open) {
      open = std::ssize(shape);
    } else if (asked.back() == 0 && node.integer("allowzero", 0) == 0) {
      shape.push_back(from[axis_in(std::ssize(asked) - 1, from.size())]);
    } else {
      shape.push_back(size_from(size));
    }
  }
  if (open) shape.insert(shape.begin() + *open, open_size(from, shape));
  if (is_fixed(from) && is_fixed(shape) && element_count(from) != element_count(shape)) {
    fail<RequestError>("cannot reshape {} to {}", shape_text(from), shape_text(asked));
  }
  return shape;
}

Shape flatten(const Application& node) {
  const std::span<const int64_t> from = node.input(0).shape;
  const size_t axis = wrapped(node.integer("axis", 1), from.size(), from.size() + 1);
  return {product_of(from.first(axis)), product_of(from.subspan(axis))};
}

/// How many axes there are, if only a run will say which.
std::optional<size_t> count_of_unknown_axes(const Application& node) {
  const std::optional<Elements> axes = node.list(1, "axes");
  return axes && has_symbols(*axes) ? std::optional(axes->size()) : std::nullopt;
}

Shape squeeze(const Application& node) {
  const Shape& from = node.input(0).shape;
  if (const auto count = count_of_unknown_axes(node)) {
    return Shape(from.size() - std::min(*count, from.size()), kAnySize);
  }
  const auto axes = axis_set(node.fixed_list(1, "axes").value_or(Shape()), from.size());
  if (axes.empty() && !is_fixed(from)) {
    throw RequestError("with no axes given, its rank hangs on sizes that vary");
  }
  Shape shape;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (axes.empty() ? from[axis] != 1 : !axes.contains(axis)) {
      shape.push_back(from[axis]);
    } else if (from[axis] >= 0 && from[axis] != 1) {
      fail<RequestError>("cannot squeeze the axis {} of {}", axis, sizes_text(from));
    }
  }
  return shape;
}

Shape unsqueeze(const Application& node) {
  Shape shape = node.input(0).shape;
  if (const auto count = count_of_unknown_axes(node)) return Shape(shape.size() + *count, kAnySize);
  const std::vector<int64_t> axes = node.fixed_list(1, "axes").value_or(Shape());
  for (const size_t axis : axis_set(axes, shape.size() + axes.size())) {
    shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), 1);
  }
  return shape;
}

Shape identity(const Application& node) { return node.input(0).shape; }

Shape dropout(const Application& node) {
  if (node.fixed_list(2, "training_mode").value_or(Shape{0}) != Shape{0}) {
    throw RequestError("it is in training mode");
  }
  return identity(node);
}

std::vector<View> transpose(const Application& node, View source) {
  const std::vector<int64_t> order = order_of(node, source.shape.size());
  View view = source;
  for (size_t axis = 0; axis < order.size(); ++axis) {
    view.shape[axis] = source.shape[order[axis]];
    view.strides[axis] = source.strides[order[axis]];
  }
  return {view};
}

void slice_axis(View& view, size_t axis, int64_t start, int64_t end, int64_t step) {
  int64_t& size = view.shape[axis];
  if (step == 0) throw RequestError("a step is 0");
  if (size < 0) {
    if (start != 0 || end != INT64_MAX || step != 1) size = kAnySize;
    return;
  }
  if (size == 0) return;
  step = std::clamp(step, -size, size);
  const auto position = [&](int64_t index, int64_t least) {
    return std::clamp(index < 0 ? index + size : index, least, step > 0 ? size : size - 1);
  };
  const int64_t first = position(start, 0);
  const int64_t distance = position(end, step > 0 ? 0 : -1) - first;
  size = std::max<int64_t>(0, (distance + step - (step > 0 ? 1 : -1)) / step);
  if (size > 0) view.offset += first * view.strides[axis];
  if (size > 1) view.strides[axis] *= step;
}

std::vector<View> slice(const Application& node, View view) {
  const Elements starts = required_list(node, 1, "starts");
  const Elements ends = required_list(node, 2, "ends");
  Elements leading(starts.size());
  std::iota(leading.begin(), leading.end(), int64_t{0});
  const Elements axes = node.list(3, "axes").value_or(leading);
  const Elements steps = node.list(4, "steps").value_or(Elements(starts.size(), int64_t{1}));
  if (ends.size() != starts.size() || axes.size() != ends.size() || steps.size() != ends.size()) {
    throw RequestError("starts, ends, axes and steps differ in length");
  }
  if (has_symbols(axes)) std::ranges::fill(view.shape, kAnySize);
  for (size_t i = 0; i < axes.size() && !has_symbols(axes); ++i) {
    const size_t axis = axis_in(std::get<int64_t>(axes[i]), view.shape.size());
    if (has_symbols({starts[i], ends[i], steps[i]})) {
      view.shape[axis] = kAnySize;
    } else {
      slice_axis(view, axis, std::get<int64_t>(starts[i]), std::get<int64_t>(ends[i]),
                 std::get<int64_t>(steps[i]));
    }
  }
  return {view};
}

std::vector<View> select(const Application& node, View view) {
  const auto axis = static_cast<ptrdiff_t>(axis_in(node.integer("axis", 0), view.shape.size()));
  const Element index = required_list(node, 1, "indices").at(0);
  if (view.shape[axis] >= 0 && !std::holds_alternative<Symbol>(index)) {
    view.offset += static_cast<int64_t>(axis_in(std::get<int64_t>(index), view.shape[axis])) *
                   view.strides[axis];
  }
  const size_t kept = node.input(1).shape.size();
  view.shape.insert(view.shape.erase(view.shape.begin() + axis), kept, 1);
  view.strides.insert(view.strides.erase(view.strides.begin() + axis), kept, 0);
  return {view};
}

std::vector<View> split(const Application& node, View view) {
  const size_t axis = axis_in(node.integer("axis", 0), view.shape.size());
  const int64_t whole = view.shape[axis];
  const int64_t count = std::ssize(node.node().outputs);
  Shape sizes = sizes_from(node.list(1, "split").value_or(Elements()));
  for (int64_t i = sizes.empty() ? 0 : count; i < count; ++i) {
    const int64_t share = (whole + count - 1) / count;
    sizes.push_back(whole < 0 ? kAnySize : std::clamp<int64_t>(whole - i * share, 0, share));
  }
  const bool known = whole >= 0 && is_fixed(sizes);
  int64_t left = whole;
  std::vector<View> views;
  for (const int64_t size : sizes) {
    if (known && size > left) break;
    view.shape[axis] = size;
    views.push_back(view);
    if (!known) continue;
    view.offset += size * view.strides[axis];
    left -= size;
  }
  if (std::ssize(views) != count || views.size() != sizes.size() || (known && left != 0)) {
    fail<RequestError>("cannot split {} into {} parts of {}", whole, count, sizes_text(sizes));
  }
  return views;
}

std::vector<View> expand(const Application& node, View source) {
  source = source.expanded(broadcast(source.shape, sizes_from(required_list(node, 1, "shape"))));
  return {std::move(source)};
}

}  // namespace

View View::dense(const Shape& shape) { return corner(shape, shape); }

View View::corner(Shape shape, const Shape& capacity) {
  std::vector<int64_t> strides(shape.size());
  if (is_fixed(capacity) && element_count(capacity) > 0) {
    std::exclusive_scan(capacity.rbegin(), capacity.rend(), strides.rbegin(), int64_t{1},
                        std::multiplies());
  }
  return {std::move(shape), std::move(strides)};
}

bool View::is_dense() const {
  if (element_count(shape) == 0) return true;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    if (shape[axis] != 1 && strides[axis] != stride) return false;
  }
  return offset == 0;
}

View View::without_repeats() const {
  View view = *this;
  for (size_t axis = 0; axis < shape.size() && element_count(shape) > 0; ++axis) {
    if (strides[axis] == 0) view.shape[axis] = 1;
  }
  return view;
}

View View::expanded(const Shape& wanted) const {
  View view{wanted, std::vector<int64_t>(wanted.size() - shape.size()), offset};
  for (size_t axis = 0; axis < shape.size(); ++axis)
    view.strides.push_back(shape[axis] == 1 ? 0 : strides[axis]);
  return view;
}

std::optional<View> View::reshaped(const Shape& wanted) const {
  View view = dense(wanted);
  if (is_dense()) return view;
  view.offset = offset;
  // From the last axis, each new one takes a factor of a run: old axes that stride as one.
  size_t old = shape.size();
  int64_t run = 1;
  int64_t stride = 0;
  for (size_t axis = view.shape.size(); axis-- > 0; run /= view.shape[axis]) {
    while (run % view.shape[axis] != 0) {
      if (shape[--old] == 1) continue;
      if (run == 1) stride = strides[old];
      if (strides[old] != stride * run) return std::nullopt;
      run *= shape[old];
    }
    view.strides[axis] = stride;
    stride *= view.shape[axis];
  }
  return view;
}

std::optional<View> View::with_runs_in_order(const Shape& merged,
                                             const std::vector<int64_t>& order) const {
  std::vector<size_t> starts{0};
  for (const int64_t size : merged) {
    size_t end = starts.back();
    int64_t run = 1;
    while (run < size) run *= shape[end++];
    if (run != size) return std::nullopt;
    starts.push_back(end);
  }
  View view{.offset = offset};
  for (const int64_t run : order) {
    for (size_t axis = starts[run]; axis < starts[run + 1]; ++axis) {
      view.shape.push_back(shape[axis]);
      view.strides.push_back(strides[axis]);
    }
  }
  return view;
}

int64_t View::place_of(int64_t index) const {
  int64_t place = offset;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    place += index % shape[axis] * strides[axis];
  }
  return place;
}

Value view_attribute(const View& view, size_t rank) {
  std::vector<int64_t> strides(rank - view.shape.size());
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    strides.push_back(view.shape[axis] == 1 ? 0 : view.strides[axis]);
  }
  return Value::Object{{"offset", view.offset}, {"strides", strides}};
}

const ViewOp* find_view_op(std::string_view op_id) {
  static const std::map<std::string_view, ViewOp> ops{
      {"Dropout", {dropout}},
      {"Flatten", {flatten}},
      {"Identity", {identity}},
      {"Reshape", {reshape}},
      {"Squeeze", {squeeze}},
      {"Unsqueeze", {unsqueeze}},
      {"Expand", {.restride = expand}},
      {"Slice", {.restride = slice}},
      {kSelectOp, {.restride = select}},
      {"Split", {.restride = split}},
      {"Transpose", {.restride = transpose}},
  };
  const auto found = ops.find(onnx_name(op_id));
  return found != ops.end() ? &found->second : nullptr;
}

std::vector<int64_t> order_of(const Application& transpose, size_t rank) {
  std::vector<int64_t> reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  std::vector<int64_t> order = transpose.fixed_list(SIZE_MAX, "perm").value_or(reversed);
  if (axis_set(order, rank).size() != rank) {
    fail<RequestError>("perm {} does not fit a tensor of rank {}", shape_text(order), rank);
  }
  for (int64_t& axis : order) axis = static_cast<int64_t>(axis_in(axis, rank));
  return order;
}

std::pair<Shape, size_t> joined_shape(const Application& concat) {
  const Facts& first = concat.input(0);
  Shape shape = first.shape;
  const size_t along = axis_in(concat.integer("axis", 0), shape.size());
  for (size_t i = 1; i < concat.count(); ++i) {
    const Facts& part = concat.input(i);
    bool fits = part.dtype == first.dtype && part.shape.size() == shape.size();
    for (size_t axis = 0; fits && axis < shape.size(); ++axis) {
      const int64_t size = part.shape[axis];
      const bool known = size >= 0 && shape[axis] >= 0;
      fits = axis == along || !known || size == shape[axis];
      if (axis == along) shape[axis] = known ? shape[axis] + size : kAnySize;
      if (axis != along && size >= 0) shape[axis] = size;
    }
    if (!fits) {
      fail<RequestError>("cannot join {} {} and {} {} along the axis {}", to_string(first.dtype),
                         sizes_text(first.shape), to_string(part.dtype), sizes_text(part.shape),
                         along);
    }
  }
  return {shape, along};
}

}  // namespace wgk::graph
