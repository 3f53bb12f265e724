// Picks each sequence's next token on the GPU, where the next step reads it.
#pragma once

#include <random>

#include "wgk/language_model.h"

namespace wgk::generate {

class Sampler {
 public:
  /// Throws RequestError for an option that makes no sense.
  static void check(const GenerateOptions& options);

  Sampler(const Device& device, const GenerateOptions& options, std::span<const Tokens> prompts,
          int64_t vocabulary_size);

  /// Queues a pick into `tokens`, [batch, 1].
  void pick(const Tensor& logits, const Tensor& tokens);

 private:
  Kernel kernel_;
  Values attributes_;
  std::vector<std::mt19937_64> randomness_;  // By sequence, if there is a temperature.
  Tensor seeds_;
  Tensor seen_;
};

}  // namespace wgk::generate
