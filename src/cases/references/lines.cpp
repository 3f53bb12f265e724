#include "cases/references/lines.h"

#include <limits>
#include <numeric>

#include "cases/references/elementwise.h"

namespace wgk::cases::lines {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The lowest value of the dtype for a `sign` of 1, and else the highest.
double worst_value(DType dtype, double sign) {
  const auto of_bits = [sign](int bits, bool has_sign) {
    const double lowest = has_sign ? -std::ldexp(1, bits - 1) : 0;
    return sign > 0 ? lowest : lowest + std::ldexp(1, bits) - 1;
  };
  switch (dtype) {
    case DType::Bool:
      return of_bits(1, false);
    case DType::Int8:
    case DType::Uint8:
      return of_bits(8, dtype == DType::Int8);
    case DType::Int16:
      return of_bits(16, true);
    case DType::Int32:
    case DType::Uint32:
      return of_bits(32, dtype == DType::Int32);
    case DType::Int64:
      return of_bits(64, true);
    default:
      return -sign * kUnbounded;
  }
}

Reference reduce_lines(const HostTensor& x, const Layout& layout,
                       const std::function<Expected(Line)>& reduce) {
  return one_flop_each("y", x.size(), [=, element = elements_of(x)](int64_t line) {
    return reduce(layout.gather(line, element));
  });
}

}  // namespace

Layout::Layout(Shape shape, std::vector<bool> reduced)
    : shape_(std::move(shape)), reduced_(std::move(reduced)) {}

Layout Layout::over(const Shape& shape, int64_t first, int64_t last) {
  const int64_t rank = std::ssize(shape);
  std::vector<bool> reduced(rank);
  for (int64_t axis = (first + rank) % rank; axis <= (last + rank) % rank; ++axis) {
    reduced[axis] = true;
  }
  return {shape, reduced};
}

int64_t Layout::position(int64_t index, bool reduced) const {
  int64_t result = 0;
  int64_t step = 1;
  for (size_t axis = shape_.size(); axis-- > 0; index /= shape_[axis]) {
    if (reduced_[axis] != reduced) continue;
    result += index % shape_[axis] * step;
    step *= shape_[axis];
  }
  return result;
}

std::vector<double> Layout::gather(int64_t line,
                                   const std::function<double(int64_t)>& element) const {
  // From the last axis on, each reduced one repeats the indices so far.
  std::vector<int64_t> indices{0};
  int64_t start = 0;
  int64_t step = 1;
  for (size_t axis = shape_.size(); axis-- > 0; step *= shape_[axis]) {
    if (reduced_[axis]) {
      const int64_t count = std::ssize(indices);
      indices.resize(count * shape_[axis]);
      for (int64_t i = count; i < std::ssize(indices); ++i) indices[i] = indices[i - count] + step;
    } else {
      start += line % shape_[axis] * step;
      line /= shape_[axis];
    }
  }
  std::vector<double> values;
  values.reserve(indices.size());
  for (const int64_t index : indices) values.push_back(element(start + index));
  return values;
}

Expected sum_of(Line line, const std::function<double(double)>& term) {
  Expected sum;
  for (const double value : line) sum.add(term(value));
  return sum;
}

size_t best_place(Line line, double sign, bool last) {
  const auto beats = [sign](double a, double b) {
    return !std::isnan(b) && (std::isnan(a) || sign * a > sign * b);
  };
  size_t best = 0;
  for (size_t place = 1; place < line.size(); ++place) {
    if (last ? !beats(line[best], line[place]) : beats(line[place], line[best])) best = place;
  }
  return best;
}

OpReference reduce_op(const std::function<Expected(Line, DType)>& reduce) {
  return {[reduce](const Operands& operands) {
    const HostTensor& x = operands.input("x");
    const Json* given = operands.attributes.find("axes");
    const Shape axes = given == nullptr     ? Shape()
                       : given->is_number() ? Shape{operands.integer("axes", 0)}
                                            : given->integers();
    const int64_t rank = std::ssize(x.shape);
    std::vector<bool> reduced(rank,
                              axes.empty() && operands.integer("noop_with_empty_axes", 0) == 0);
    for (const int64_t axis : axes) reduced[axis < 0 ? axis + rank : axis] = true;
    return reduce_lines(x, {x.shape, reduced},
                        [reduce, dtype = x.dtype](Line line) { return reduce(line, dtype); });
  }};
}

OpReference extreme_op(double sign) {
  return reduce_op([sign](Line line, DType dtype) {
    return Expected{line.empty() ? worst_value(dtype, sign) : line[best_place(line, sign)]};
  });
}

OpReference arg_op(double sign) {
  return {[sign](const Operands& operands) {
    const HostTensor& x = operands.input("x");
    const int64_t axis = operands.integer("axis", 0);
    const bool last = operands.integer("select_last_index", 0) != 0;
    return reduce_lines(x, Layout::over(x.shape, axis, axis), [=](Line line) {
      return Expected{static_cast<double>(best_place(line, sign, last))};
    });
  }};
}

OpReference softmax_op(bool logarithm) {
  return {[logarithm](const Operands& operands) {
    const HostTensor* x = &operands.input("x");
    const int64_t axis = operands.integer("axis", -1);
    const Layout layout = Layout::over(x->shape, axis, operands.integer("last_axis", axis));
    const auto statistics = once_for_each_line([=](int64_t line) {
      const std::vector<double> values = layout.gather(line, elements_of(*x));
      const double largest = values[best_place(values, 1)];
      return std::pair(largest, sum_of(values, [=](double v) { return std::exp(v - largest); }));
    });
    return one_flop_each("y", x->size(), [=](int64_t index) -> Expected {
      const auto& [largest, sum] = statistics(layout.line_of(index));
      const double distance = at(*x, index) - largest;
      if (logarithm) return {distance - std::log(sum.value), 1 - distance + std::log(sum.value)};
      // Rounding an exponent changes the power in proportion to its size.
      const double y = std::exp(distance) / sum.value;
      return {y, y > 0 ? y * (1 - distance / 8) : 0};
    });
  }};
}

}  // namespace wgk::cases::lines
