#include <algorithm>
#include <cmath>

#include "cases/reference.h"

namespace wgk::cases::com_microsoft_varlencausalconvwithstate {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("inputT", 2);
  const HostTensor* weight = &operands.input("weightT", 3);
  const HostTensor* state = &operands.input("initialStateT", 3);
  const HostTensor* bias = operands.optional("biasT");
  const HostTensor* counts = operands.optional("captureCountT");
  const HostTensor& offsets = operands.input("cumulativeSequenceLengthT", 1);
  std::vector<int64_t> starts(offsets.size());
  for (uint64_t i = 0; i < starts.size(); ++i) starts[i] = offsets.integer(i);

  const int64_t channels = std::max<int64_t>(input->shape[1], 1);
  const int64_t taps = weight->shape[2];
  const int64_t dilation = operands.integer("dilation", 1);
  const int64_t history = (taps - 1) * dilation;
  const int64_t capacity = std::max<int64_t>(operands.integer("state_update_capacity", 0), 1);
  const bool silu = operands.attributes.string_or("activation", "none") != "none";

  // A sequence's samples are its initial state followed by its tokens.
  const auto sample = [=](int64_t sequence, int64_t position, int64_t channel) {
    if (position < history) return at(*state, (sequence * channels + channel) * history + position);
    return at(*input, (starts.at(sequence) + position - history) * channels + channel);
  };
  const auto length_of = [=](int64_t sequence) {
    return starts.at(sequence + 1) - starts.at(sequence);
  };

  Reference reference;
  reference.outputs["outputT"] = [=](int64_t index) {
    const int64_t token = index / channels;
    const int64_t channel = index % channels;
    const int64_t sequence = std::ranges::upper_bound(starts, token) - starts.begin() - 1;
    Expected sum;
    if (bias != nullptr) sum.add(at(*bias, channel));
    for (int64_t tap = 0; tap < taps; ++tap) {
      sum.add(at(*weight, channel * taps + tap) *
              sample(sequence, token - starts.at(sequence) + tap * dilation, channel));
    }
    if (silu) sum.value /= 1 + std::exp(-sum.value);
    return sum;
  };
  reference.outputs["finalStateT"] = [=](int64_t index) -> Expected {
    const int64_t width = std::max<int64_t>(history, 1);
    const int64_t sequence = index / (channels * width);
    return {sample(sequence, length_of(sequence) + index % width, index / width % channels)};
  };
  reference.outputs["stateUpdateT"] = [=](int64_t index) -> Expected {
    const int64_t sequence = index / (capacity * channels);
    const int64_t slot = index / channels % capacity;
    const bool captured =
        counts != nullptr && slot < std::min(counts->integer(sequence), length_of(sequence));
    return {captured ? sample(sequence, history + slot, index % channels) : 0};
  };
  reference.flops = 2.0 * static_cast<double>(input->size()) * static_cast<double>(taps);
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_varlencausalconvwithstate
