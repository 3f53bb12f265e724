// The token loop. The host never has to know a token to queue the step that reads it, so several
// steps are in flight while it waits for the oldest.
#pragma once

#include <array>

#include "generate/memory.h"
#include "generate/sampler.h"

namespace wgk::generate {

class Stream {
 public:
  static constexpr int64_t kStepsInFlight = 3;
  /// They outlast a stream, which may leave reads unfinished.
  using Stagings = std::array<std::shared_ptr<gpu::Staging>, kStepsInFlight>;

  /// `memory` holds the prompts.
  Stream(Decoder& decoder, Memory& memory, Stagings& stagings, std::span<const Tokens> prompts,
         const GenerateOptions& options);

  /// Adds a token to each answer that is not finished. False once they all are.
  bool advance();
  const std::vector<Tokens>& answers() const { return answers_; }

 private:
  bool is_finished(size_t sequence) const;
  /// How many new tokens an unfinished sequence may get before the context is full.
  int64_t room() const;
  void queue_step();

  Decoder& decoder_;
  Memory& memory_;
  Stagings& stagings_;
  Sampler sampler_;
  Tokens stop_tokens_;
  int64_t most_tokens_;
  std::vector<int64_t> prompt_lengths_;
  Tensor tokens_;  // The latest that were picked.
  std::vector<Tokens> answers_;
  // Counts of steps. Each has its logits computed, its tokens picked, their read begun, and ended.
  int64_t picked_ = 0;
  int64_t requested_ = 0;
  int64_t delivered_ = 0;
};

}  // namespace wgk::generate
