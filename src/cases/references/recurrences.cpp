#include "cases/references/recurrences.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "cases/references/lines.h"

namespace wgk::cases {
namespace {

class LinearAttention {
 public:
  /// One column of one state, through all the tokens.
  struct Course {
    std::vector<Expected> outputs;              ///< By token and head of queries.
    std::vector<std::vector<Expected>> states;  ///< By slot and row.
  };

  explicit LinearAttention(const Operands& given)
      : tokens(given.input("queryT", 3).shape[1]),
        query_heads(given.integer("q_num_heads", 1)),
        heads(given.integer("kv_num_heads", 1)),
        sharers(std::max<int64_t>(query_heads / heads, 1)),
        key_size(given.input("queryT").shape[2] / query_heads),
        value_size(given.input("valueT", 3).shape[2] / heads),
        planes(given.input("queryT").shape[0] * heads),
        slots(std::max<int64_t>(given.integer("state_window", 0), 1)),
        operands_(given),
        rule_(given.attributes.string_or("update_rule", "gated_delta")) {}

  Course run(int64_t plane, int64_t column) const {
    Course course{{}, std::vector(slots, std::vector<Expected>(key_size))};
    std::vector<Expected> state(key_size);
    if (const HostTensor* past = operands_.optional("pastStateT")) {
      for (int64_t row = 0; row < key_size; ++row) {
        state[row].add(
            at(*past, (((slots - 1) * planes + plane) * key_size + row) * value_size + column));
      }
    }
    const int64_t head = plane % heads;
    const double given_scale = operands_.attributes.number_or("scale", 0);
    const double scale = given_scale != 0 ? given_scale : 1 / std::sqrt(key_size);
    for (int64_t t = 0; t < tokens; ++t) {
      const int64_t token = plane / heads * tokens + t;
      update(state, token, head, column);
      for (int64_t i = 0; i < sharers; ++i) {
        const Expected sum =
            product(head_of("queryT", token, head * query_heads / heads + i), state);
        course.outputs.push_back({scale * sum.value, std::abs(scale) * sum.magnitude});
      }
      if (tokens - t <= slots) course.states[slots - (tokens - t)] = state;
    }
    course.states.back() = state;
    return course;
  }

  const int64_t tokens, query_heads, heads, sharers, key_size, value_size, planes, slots;

 private:
  static Expected product(const std::vector<double>& factors, const std::vector<Expected>& state) {
    Expected sum;
    for (size_t row = 0; row < state.size(); ++row) {
      sum.value += factors[row] * state[row].value;
      sum.magnitude += std::abs(factors[row]) * state[row].magnitude;
    }
    return sum;
  }

  double element(const char* name, int64_t token, int64_t place) const {
    const HostTensor& tensor = operands_.input(name, 3);
    return at(tensor, token * tensor.shape[2] + place % tensor.shape[2]);
  }

  std::vector<double> head_of(const char* name, int64_t token, int64_t head) const {
    std::vector<double> line(key_size);
    for (int64_t row = 0; row < key_size; ++row)
      line[row] = element(name, token, head * key_size + row);
    const double length =
        std::sqrt(std::inner_product(line.begin(), line.end(), line.begin(), 0.0));
    if (operands_.integer("qk_l2_norm", 0) == 0 || length == 0) return line;
    for (double& each : line) each /= length;
    return line;
  }

  void update(std::vector<Expected>& state, int64_t token, int64_t head, int64_t column) const {
    const HostTensor* bias = operands_.optional("dtBiasT");
    for (int64_t row = 0; row < key_size && rule_.starts_with("gated"); ++row) {
      const bool by_key = operands_.input("decayT").shape[2] != heads;
      const double given = element("decayT", token, by_key ? head * key_size + row : head);
      const double factor =
          std::exp(bias != nullptr ? gated_decay(given, *bias, operands_.input("decayScaleT"), head)
                                   : given);
      state[row] = {state[row].value * factor, state[row].magnitude * factor};
    }
    const int64_t key_heads = operands_.input("keyT", 3).shape[2] / key_size;
    const std::vector<double> key = head_of("keyT", token, head / (heads / key_heads));
    Expected change;
    change.add(element("valueT", token, head * value_size + column));
    if (rule_.ends_with("delta")) {
      for (int64_t row = 0; row < key_size; ++row) change.add(-key[row] * state[row].value);
      const double given = element("betaT", token, head);
      const double beta = bias != nullptr ? scalar_function("Sigmoid")(given, 0, 0) : given;
      change = {beta * change.value, std::abs(beta) * change.magnitude};
    }
    for (int64_t row = 0; row < key_size; ++row) {
      state[row].value += key[row] * change.value;
      state[row].magnitude += std::abs(key[row]) * change.magnitude;
    }
  }

  Operands operands_;
  std::string rule_;
};

}  // namespace

double gated_decay(double projected, const HostTensor& bias, const HostTensor& scale,
                   int64_t head) {
  return at(scale, head) * scalar_function("Softplus")(projected + at(bias, head), 0, 0);
}

Reference linear_attention_reference(const Operands& operands) {
  const LinearAttention op(operands);
  const auto course_of = lines::once_for_each_line(
      [op](int64_t column) { return op.run(column / op.value_size, column % op.value_size); });
  Reference reference;
  reference.outputs["outputT"] = [=](int64_t index) {
    const int64_t line = index / op.value_size;
    const int64_t token = line / op.sharers / op.heads;
    const int64_t plane = token / op.tokens * op.heads + line / op.sharers % op.heads;
    return course_of(plane * op.value_size + index % op.value_size)
        .outputs[token % op.tokens * op.sharers + line % op.sharers];
  };
  reference.outputs["presentStateT"] = [=](int64_t index) {
    const int64_t line = index / op.value_size;
    const int64_t plane = line / op.key_size;
    return course_of(plane % op.planes * op.value_size + index % op.value_size)
        .states[plane / op.planes][line % op.key_size];
  };
  reference.flops = static_cast<double>((5 + 2 * op.sharers) * op.planes * op.tokens * op.key_size *
                                        op.value_size);
  return reference;
}

Reference causal_conv_reference(const Operands& operands) {
  const HostTensor* input = &operands.input("inputT", 3);
  const HostTensor* weight = &operands.input("weightT", 3);
  const bool channels_last = operands.integer("channels_last", 0) == 1;
  const int64_t batch = input->shape[0];
  const int64_t channels = weight->shape[0];
  const int64_t taps = weight->shape[2];
  const int64_t tokens = input->shape[channels_last ? 1 : 2];
  const int64_t dilation = operands.integer("dilation", 1);
  const int64_t history = (taps - 1) * dilation;
  const int64_t slots = std::max<int64_t>(operands.integer("state_window", 0), 1);

  // A place is a sequence, a channel and a sample.
  using Place = std::array<int64_t, 3>;
  const auto place_of = [=](int64_t index, int64_t length) -> Place {
    if (channels_last)
      return {index / channels / length, index % channels, index / channels % length};
    return {index / length / channels, index / length % channels, index % length};
  };
  const auto index_of = [=](const Place& place, int64_t length) {
    return place[0] * channels * length +
           (channels_last ? place[2] * channels + place[1] : place[1] * length + place[2]);
  };
  const auto sample = [=, past = operands.optional("pastStateT")](int64_t sequence, int64_t channel,
                                                                  int64_t number) {
    if (number >= history)
      return at(*input, index_of({sequence, channel, number - history}, tokens));
    return past != nullptr
               ? at(*past, index_of({(slots - 1) * batch + sequence, channel, number}, history))
               : 0;
  };

  Reference reference;
  reference.outputs["outputT"] = [=, bias = operands.optional("biasT"),
                                  silu = operands.attributes.string_or("activation", "none") !=
                                         "none"](int64_t index) {
    const auto [sequence, channel, token] = place_of(index, tokens);
    Expected sum;
    if (bias != nullptr) sum.add(at(*bias, channel));
    for (int64_t tap = 0; tap < taps; ++tap)
      sum.add(at(*weight, channel * taps + tap) *
              sample(sequence, channel, token + tap * dilation));
    return silu ? Expected{sum.value / (1 + std::exp(-sum.value)), 2 * sum.magnitude} : sum;
  };
  reference.outputs["presentStateT"] = [=](int64_t index) {
    const auto [line, channel, number] = place_of(index, history);
    const int64_t later_tokens = slots - 1 - line / batch;
    return Expected{later_tokens < std::max<int64_t>(tokens, 1)
                        ? sample(line % batch, channel, tokens - later_tokens + number)
                        : 0};
  };
  reference.flops = 2.0 * static_cast<double>(input->size() * taps);
  return reference;
}

}  // namespace wgk::cases
