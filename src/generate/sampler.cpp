#include "generate/sampler.h"

#include "base/fail.h"

namespace wgk::generate {

void Sampler::check(const GenerateOptions& options) {
  const auto require = [](bool holds, std::string_view rule, auto value) {
    if (!holds) fail<RequestError>("{}, got {}", rule, value);
  };
  constexpr double kMost = 1e20;
  require(options.temperature >= 0 && options.temperature < kMost,
          "temperature must be finite and not negative", options.temperature);
  require(options.top_k >= 0, "top_k must not be negative", options.top_k);
  require(options.top_p > 0 && options.top_p <= 1, "top_p must be above 0 and at most 1",
          options.top_p);
  require(options.repetition_penalty > 0 && options.repetition_penalty < kMost,
          "repetition_penalty must be finite and positive", options.repetition_penalty);
}

Sampler::Sampler(const Device& device, const GenerateOptions& options,
                 std::span<const Tokens> prompts, int64_t vocabulary_size)
    : kernel_(device.kernel("wgk.Sample")),
      attributes_{{"temperature", options.temperature},
                  {"top_k", std::min(options.top_k, vocabulary_size)},
                  {"top_p", options.top_p},
                  {"repetition_penalty", options.repetition_penalty}} {
  const int64_t batch = std::ssize(prompts);
  if (options.temperature > 0) {
    seeds_ = device.zeros(DType::Uint32, {batch});
    for (int64_t row = 0; row < batch; ++row)
      randomness_.emplace_back(options.seed.value_or(std::random_device()()));
  }
  if (options.repetition_penalty == 1) return;
  const int64_t words = (vocabulary_size + 31) / 32;
  std::vector<uint32_t> seen(batch * words);
  for (int64_t row = 0; row < batch; ++row) {
    for (const Token token : prompts[row]) seen[row * words + token / 32] |= 1U << (token % 32);
  }
  seen_ = device.upload(seen, {batch, words});
}

void Sampler::pick(const Tensor& logits, const Tensor& tokens) {
  std::vector<uint32_t> seeds;
  seeds.reserve(randomness_.size());
  for (std::mt19937_64& random : randomness_) seeds.push_back(static_cast<uint32_t>(random()));
  if (seeds_) seeds_.write(seeds);
  kernel_.run({.inputs = {{"logits", logits}, {"seeds", seeds_}, {"seen", seen_}},
               .attributes = attributes_,
               .outputs = {{"tokens", tokens}}});
}

}  // namespace wgk::generate
