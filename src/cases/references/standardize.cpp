// The references of the norms by the variance or the mean square; see lines.h.
#include <array>

#include "cases/references/activations.h"
#include "cases/references/elementwise.h"
#include "cases/references/lines.h"

namespace wgk::cases::lines {
namespace {

struct Moments {
  Expected mean;
  double inverse_deviation = 0;
};

/// How one call finds its values, by the index of an element of the input.
struct Sources {
  std::function<double(int64_t)> element;
  std::function<double(const HostTensor& weights, int64_t)> weight;
  double default_epsilon = 1e-5;
};

Reference standardize(const Operands& operands, const Standardization& op, const Layout& layout,
                      const Sources& sources) {
  const bool centers = op.centers && operands.integer("subtract_mean", 1) != 0;
  const double epsilon = operands.attributes.number_or("epsilon", sources.default_epsilon);
  const auto moments = once_for_each_line([=](int64_t line) -> Moments {
    const std::vector<double> values = layout.gather(line, sources.element);
    const auto count = static_cast<double>(values.size());
    const Expected sum = centers ? sum_of(values) : Expected();
    const Expected mean{sum.value / count, sum.magnitude / count};
    const Expected squares = sum_of(values, [&](double v) { return std::pow(v - mean.value, 2); });
    return {mean, 1 / std::sqrt(squares.value / count + epsilon)};
  });
  const HostTensor* scale = operands.optional(op.scale);
  const HostTensor* bias = operands.optional(op.bias);
  const auto chain = chain_reference(operands.attributes);

  Reference reference =
      one_flop_each(op.output, operands.input(op.input).size(), [=](int64_t index) {
        const auto& [mean, inverse] = moments(layout.line_of(index));
        const double factor = scale != nullptr ? sources.weight(*scale, index) : 1;
        // The mean's error counts as a part of the deviation, however large the mean is.
        Expected y{0, centers ? std::abs(factor) : 0};
        y.add((sources.element(index) - mean.value) * inverse * factor);
        if (bias != nullptr) y.add(sources.weight(*bias, index));
        return chain(std::array{y});
      });
  reference.outputs[op.mean] = [=](int64_t line) { return moments(line).mean; };
  reference.outputs[op.inverse] = [=](int64_t line) {
    return Expected{moments(line).inverse_deviation, moments(line).inverse_deviation};
  };
  return reference;
}

auto broadcast_to(const Shape& shape) {
  return [shape](const HostTensor& weights, int64_t index) {
    return broadcast_at(weights, shape, index);
  };
}

}  // namespace

OpReference layer_norm_op(const Standardization& op) {
  return {[op](const Operands& operands) {
    const HostTensor& x = operands.input(op.input);
    const Layout layout =
        Layout::over(x.shape, operands.integer("axis", -1), operands.integer("last_axis", -1));
    return standardize(operands, op, layout, {elements_of(x), broadcast_to(x.shape)});
  }};
}

OpReference group_norm_op(const Standardization& op) {
  return {[op](const Operands& operands) {
    const HostTensor& x = operands.input(op.input);
    const int64_t groups = operands.integer("num_groups", x.shape[1]);
    const auto image =
        static_cast<int64_t>(element_count(Shape(x.shape.begin() + 1, x.shape.end())));
    const auto weight = [image](const HostTensor& weights, int64_t index) {
      return at(weights, index % image / (image / static_cast<int64_t>(weights.size())));
    };
    const Shape as_lines{x.shape[0] * groups, groups > 0 ? image / groups : 0};
    return standardize(operands, op, Layout::over(as_lines, 1, 1), {elements_of(x), weight});
  }};
}

OpReference skip_norm_op(bool centers) {
  return {[centers](const Operands& operands) {
    const HostTensor* x = &operands.input("inputT");
    const std::array addends{operands.optional("skipT"), operands.optional("biasT")};
    const auto element = [=](int64_t index) {
      double sum = at(*x, index);
      for (const HostTensor* addend : addends) {
        if (addend == nullptr) continue;
        sum = rounded_to(DType::Float32, sum + broadcast_at(*addend, x->shape, index));
      }
      return sum;
    };
    Reference reference =
        standardize(operands, {"inputT", "gammaT", "betaT", "outputT", "meanT", "invStdT", centers},
                    Layout::over(x->shape, -1, -1), {element, broadcast_to(x->shape), 1e-12});
    reference.outputs["residualT"] = [=](int64_t index) {
      return Expected{element(index), std::abs(element(index)) + std::abs(at(*x, index))};
    };
    return reference;
  }};
}

}  // namespace wgk::cases::lines
