#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/dtypes.h"
#include "graph/channels.h"
#include "graph/host.h"
#include "graph/passes.h"

namespace wgk::graph {
namespace {

/// For each channel, if the value is a constant that differs along no other axis of the result.
std::optional<std::vector<double>> by_channel(const ValueInfo& value, const Weighted& call,
                                              size_t rank) {
  const Shape& shape = value.facts->shape;
  if (!value.constant || !value.on_host || shape.size() > rank) return std::nullopt;
  const int64_t count = product_of(shape);
  const size_t from_end = rank - call.result_axis;
  const bool along =
      count == call.count && from_end <= shape.size() && shape[shape.size() - from_end] == count;
  if (count != 1 && !along) return std::nullopt;
  std::vector<double> numbers = reals_of(value);
  numbers.resize(call.count, numbers[0]);
  return numbers;
}

/// Scaled weights must neither overflow nor lose their digits.
bool are_harmless(const std::vector<double>& scales, DType dtype) {
  const auto [least, most] =
      dtype == DType::Float16 ? std::pair(0x1p-8, 0x1p4) : std::pair(0x1p-40, 0x1p40);
  return std::ranges::all_of(scales, [=](double scale) {
    return scale == 0 || (std::abs(scale) >= least && std::abs(scale) <= most);
  });
}

/// Worked out whenever it is read, so that it holds no memory.
ValueId scaled(Model& model, const Weighted& call, std::vector<double> scales) {
  const ValueInfo weights = model.values[call.weights];
  const auto run = static_cast<size_t>(
      product_of(std::span(weights.facts->shape).subspan(call.weights_axis)) / call.count);
  Constant result = *weights.constant;
  result.read = [weights, run, scales = std::move(scales)](const Constant::Reader& use) {
    with_host_type(weights.facts->dtype, [&]<class T>(T) {
      std::vector<T> elements(element_count(weights.facts->shape));
      weights.constant->read([&](std::span<const std::byte> bytes) {
        std::memcpy(static_cast<void*>(elements.data()), bytes.data(), bytes.size());
      });
      for (auto next = elements.begin(); next != elements.end();) {
        for (const double scale : scales) {
          for (size_t i = 0; i < run; ++i, ++next) *next = T(static_cast<double>(*next) * scale);
        }
      }
      use(std::as_bytes(std::span(elements)));
    });
  };
  return model.add_constant(weights.name, weights.facts->dtype, weights.facts->shape,
                            std::make_shared<const Constant>(std::move(result)));
}

}  // namespace

void fold_scales(Model& model) {
  Rewriter rewriter(model);
  for (const Node& reader : model.nodes) {
    const bool scales = reader.op == "ai.onnx.Mul";
    if (reader.steps.empty() || (!scales && reader.op != "ai.onnx.Add")) continue;
    for (const size_t side : {0, 1}) {
      const Node* producer = rewriter.producer_of(reader.inputs[side]);
      const auto call = producer != nullptr ? Weighted::of(model, *producer) : std::nullopt;
      if (!call || !call->bias_port || !rewriter.only_readers(*producer, std::array{&reader}))
        continue;
      const Facts result = model.facts(reader.inputs[side]);
      const auto numbers =
          by_channel(model.values[reader.inputs[1 - side]], *call, result.shape.size());
      const bool has_weights_alone = rewriter.readers_of(call->weights) == 1;
      // A second bias would cost a rounding, which an epilogue does not.
      if (!numbers || (scales ? !has_weights_alone || !are_harmless(*numbers, result.dtype)
                              : call->bias != kAbsent)) {
        continue;
      }
      Node folded = *producer;
      std::vector<double> biases = call->biases(model);
      std::ranges::transform(biases, *numbers, biases.begin(), [&](double bias, double number) {
        return scales ? bias * number : number;
      });
      if (scales) folded.inputs[call->weight_ports[0]] = scaled(model, *call, *numbers);
      if (!scales || call->bias != kAbsent) call->set_biases(model, folded, biases);
      folded.outputs = reader.outputs;
      rewriter.replace({producer, &reader}, std::move(folded)).parts.clear();
      break;
    }
  }
}

}  // namespace wgk::graph
