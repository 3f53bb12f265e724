#include <algorithm>
#include <numeric>

#include "cases/references/lines.h"

namespace wgk::cases::wgk_sample {
namespace {

uint32_t scrambled(uint32_t word) {
  word = (word ^ (word >> 16)) * 0x7feb352dU;
  word = (word ^ (word >> 15)) * 0x846ca68bU;
  return word ^ (word >> 16);
}

double noise(uint32_t seed, uint32_t token) {
  return -std::log(-std::log1p(-((scrambled(seed ^ scrambled(token + 1)) >> 1) + 0.5) * 0x1p-31));
}

std::vector<double> penalized(const Operands& operands, int64_t row) {
  const HostTensor& given = operands.input("logits");
  const HostTensor* seen = operands.optional("seen");
  const double penalty = operands.attributes.number_or("repetition_penalty", 1);
  std::vector<double> logits(given.shape.back());
  for (int64_t i = 0; i < std::ssize(logits); ++i) {
    const double logit = at(given, row * std::ssize(logits) + i);
    const bool was_seen =
        seen != nullptr && ((seen->integer(row * seen->shape[1] + i / 32) >> (i % 32)) & 1) != 0;
    logits[i] = std::isnan(logit) ? -HUGE_VAL
                : !was_seen       ? logit
                : logit > 0       ? logit / penalty
                                  : logit * penalty;
  }
  return logits;
}

/// By sorting, as the definitions of top-k and top-p have it.
int64_t picked(const Operands& operands, int64_t row) {
  const std::vector<double> logits = penalized(operands, row);
  std::vector<uint32_t> order(logits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t token) { return logits[token]; });
  const double temperature = operands.attributes.number_or("temperature", 0);
  if (temperature == 0) return order[0];
  if (const int64_t k = operands.integer("top_k", 0); k > 0 && k < std::ssize(order)) {
    std::erase_if(
        order, [&, least = logits[order[k - 1]]](uint32_t token) { return logits[token] < least; });
  }
  const auto score = [&](uint32_t token) {
    return (logits[token] - logits[order[0]]) / temperature;
  };
  double allowed = 0;
  for (const uint32_t token : order)
    allowed += std::exp(score(token)) * operands.attributes.number_or("top_p", 1);
  size_t kept = 0;
  for (double likelier = 0; kept < order.size() && (kept == 0 || likelier < allowed ||
                                                    logits[order[kept]] == logits[order[kept - 1]]);
       ++kept) {
    likelier += std::exp(score(order[kept]));
  }
  const auto seed = static_cast<uint32_t>(operands.input("seeds").integer(row));
  return std::ranges::max(std::span(order).first(kept), {},
                          [&](uint32_t token) { return score(token) + noise(seed, token); });
}

Reference reference_of(const Operands& operands) {
  const auto token_of =
      lines::once_for_each_line([operands](int64_t row) { return picked(operands, row); });
  Reference reference;
  reference.outputs["tokens"] = [=](int64_t row) {
    return Expected{static_cast<double>(token_of(row))};
  };
  reference.outputs["seen"] = [=, seen = operands.optional("seen")](int64_t index) {
    const int64_t token = token_of(index / seen->shape[1]);
    const int64_t bit = token / 32 == index % seen->shape[1] ? int64_t{1} << (token % 32) : 0;
    return Expected{static_cast<double>(seen->integer(index) | bit)};
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::wgk_sample
