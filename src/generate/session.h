// A language model with the conversation that it is in.
#pragma once

#include "generate/stream.h"

namespace wgk::generate {

/// For one thread at a time.
class Session {
 public:
  explicit Session(Decoder decoder) : decoder_(std::move(decoder)) {}

  const Decoder& decoder() const { return decoder_; }

  /// Throws RequestError. The members below take only what has passed.
  void check(std::span<const Tokens> prompts, const GenerateOptions& options) const;

  /// Ends the generation before it. Gives how many of the prompt's tokens were there already.
  int64_t begin(const Tokens& prompt, const GenerateOptions& options);
  std::optional<Token> next();
  /// Leaves the conversation as it is.
  std::vector<Tokens> run_batch(std::span<const Tokens> prompts, const GenerateOptions& options);
  void reset();

 private:
  int64_t reusable_length(const Tokens& prompt) const;
  std::vector<Tokens> run_together(std::span<const Tokens> prompts, const GenerateOptions& options);

  Decoder decoder_;
  Stream::Stagings stagings_;
  Stream::Stagings batch_stagings_;
  std::optional<Memory> memory_;
  std::optional<Stream> stream_;
  Tokens history_;  // The last prompt, and the tokens that have been delivered since.
  size_t prompt_length_ = 0;
};

}  // namespace wgk::generate
