#include "cases/references/attention.h"

#include <algorithm>
#include <utility>

namespace wgk::cases {
namespace {

Heads::Place place_among(const Heads::Place& sizes, int64_t index) {
  Heads::Place place{};
  for (size_t axis = place.size(); axis-- > 0; index /= sizes[axis]) {
    place[axis] = index % sizes[axis];
  }
  return place;
}

/// The softmax of one query. The magnitude of a weight bounds its own error.
struct AttentionRow {
  Heads::Place place{-1, -1, -1, 0};
  std::vector<Expected> weights;
  double total = 0;
};

/// The head of k or v that serves a head of q.
int64_t shared_head(const Attention& call, const Heads& tensor, int64_t head) {
  return head / (call.heads / tensor.shape[1]);
}

Expected attention_score(const Attention& call, const Heads::Place& at) {
  const auto [batch, head, query, key] = at;
  if (call.sees && !call.sees(batch, query, key)) return {-std::numeric_limits<double>::infinity()};
  const double* q = call.q.line(batch, head, query);
  const double* k = call.k.line(batch, shared_head(call, call.k, head), key);
  Expected score;
  for (int64_t i = 0; i < call.q.shape[3]; ++i) score.add(call.scale * q[i] * k[i]);
  if (call.softcap > 0) score.value = call.softcap * std::tanh(score.value / call.softcap);
  for (const Attention::Mask& mask : call.masks) {
    // In float32, the lowest number absorbs a score that is added to it.
    score.value = rounded_to(DType::Float32, mask.apply(score.value, mask.elements[at]));
    if (std::abs(score.value) < 1e6) score.magnitude += std::abs(score.value) / 4;
  }
  return score;
}

AttentionRow attention_row(const Attention& call, const Heads::Place& place) {
  AttentionRow row{.place = place, .weights = {}};
  double peak = std::numeric_limits<float>::lowest();
  for (int64_t key = 0; key < call.k.shape[2]; ++key) {
    row.weights.push_back(attention_score(call, {place[0], place[1], place[2], key}));
    peak = std::max(peak, row.weights.back().value);
  }
  if (!call.sinks.empty()) {
    peak = std::max(peak, call.sinks[place[1]]);
    row.total = std::exp(call.sinks[place[1]] - peak);
  }
  for (Expected& weight : row.weights) {
    weight.value = std::exp(weight.value - peak);
    // A score's absolute error is its weight's relative one.
    weight.magnitude = weight.value == 0 ? 0 : weight.value * (1 + weight.magnitude / 4);
    row.total += weight.value;
  }
  return row;
}

Expected weighted_value(const Attention& call, const AttentionRow& row, int64_t column,
                        DType dtype) {
  if (row.weights.empty() || (call.nan_to_zero && !(row.total > 0))) return {};
  if (row.total == 0) return {call.empty_row};
  // Matrix units take the weights as float16, and so the queries after a bias.
  const double rounding = dtype == DType::Float16 ? 0x1p-11 / kSumError : 1;
  const int64_t head = shared_head(call, call.v, row.place[1]);
  Expected sum;
  for (int64_t key = 0; key < std::ssize(row.weights); ++key) {
    const double value = call.v.line(row.place[0], head, key)[column];
    const Expected& weight = row.weights[key];
    sum.value += weight.value * value / row.total;
    sum.magnitude += std::abs(value) * (weight.magnitude + weight.value * rounding) / row.total;
  }
  return sum;
}

double pairs_seen(const Attention& call) {
  int64_t pairs = 0;
  for (int64_t batch = 0; batch < call.batches; ++batch) {
    for (int64_t query = 0; query < call.q.shape[2]; ++query) {
      for (int64_t key = 0; key < call.k.shape[2]; ++key) {
        if (!call.sees || call.sees(batch, query, key)) pairs += call.heads;
      }
    }
  }
  return static_cast<double>(pairs);
}

}  // namespace

Heads::Heads(const Place& sizes, const std::function<double(const Place&)>& element)
    : shape(sizes) {
  std::vector<double> elements(sizes[0] * sizes[1] * sizes[2] * sizes[3]);
  for (int64_t i = 0; i < std::ssize(elements); ++i) elements[i] = element(place_among(sizes, i));
  elements_ = std::make_shared<const std::vector<double>>(std::move(elements));
}

Heads::Heads(const HostTensor& tensor) {
  const auto rank = std::min(std::ssize(tensor.shape), std::ssize(shape));
  std::copy_backward(tensor.shape.end() - rank, tensor.shape.end(), shape.end());
  std::vector<double> elements(tensor.size());
  for (uint64_t i = 0; i < tensor.size(); ++i) elements[i] = tensor[i];
  elements_ = std::make_shared<const std::vector<double>>(std::move(elements));
}

Heads::Heads(const HostTensor& tensor, int64_t heads) : Heads(tensor) {
  if (tensor.shape.size() != 3) return;
  const int64_t size = shape[3] / heads;
  *this = Heads({shape[1], heads, shape[2], size},
                [&](const Place& at) { return (*this)[{0, at[0], at[2], at[1] * size + at[3]}]; });
}

Heads Heads::transposed() const {
  return {{shape[0], shape[1], shape[3], shape[2]},
          [&](const Place& at) { return (*this)[{at[0], at[1], at[3], at[2]}]; }};
}

Heads Heads::followed_by(const Heads& next) const {
  return {{shape[0], shape[1], shape[2] + next.shape[2], shape[3]}, [&](const Place& at) {
            return at[2] < shape[2] ? (*this)[at] : next[{at[0], at[1], at[2] - shape[2], at[3]}];
          }};
}

Heads Heads::plus(const HostTensor& bias, int64_t first) const {
  return {shape, [&](const Place& place) {
            return (*this)[place] + at(bias, first + place[1] * shape[3] + place[3]);
          }};
}

ExpectedAt Heads::copy() const {
  return [elements = elements_](int64_t index) { return Expected{(*elements)[index]}; };
}

const double* Heads::line(int64_t batch, int64_t head, int64_t token) const {
  const auto within = [&](size_t axis, int64_t index) { return shape[axis] == 1 ? 0 : index; };
  const int64_t plane = within(0, batch) * shape[1] + within(1, head);
  return elements_->data() + (plane * shape[2] + within(2, token)) * shape[3];
}

Reference attention_reference(Attention call, const std::string& output, DType dtype) {
  Reference reference;
  reference.flops = 2 * pairs_seen(call) * static_cast<double>(call.q.shape[3] + call.v.shape[3]);
  Heads::Place sizes{call.batches, call.heads, call.q.shape[2], call.v.shape[3]};
  if (call.heads_last) std::swap(sizes[1], sizes[2]);
  // Neighbouring elements share a row, so the latest is kept.
  reference.outputs[output] = [call = std::move(call), sizes, dtype,
                               row = AttentionRow{}](int64_t index) mutable {
    Heads::Place place = place_among(sizes, index);
    if (call.heads_last) std::swap(place[1], place[2]);
    const int64_t column = std::exchange(place[3], 0);
    if (place != row.place) row = attention_row(call, place);
    return weighted_value(call, row, column, dtype);
  };
  return reference;
}

}  // namespace wgk::cases
