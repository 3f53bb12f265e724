#include "generate/session.h"

#include <algorithm>

#include "base/fail.h"

namespace wgk::generate {
namespace {

constexpr size_t kLargestBatch = 16;

}  // namespace

void Session::check(std::span<const Tokens> prompts, const GenerateOptions& options) const {
  runtime::refuse_while_recording(*runtime::Access::state(decoder_.device()), "generate tokens");
  Sampler::check(options);
  if (options.max_new_tokens.value_or(0) < 0) {
    fail<RequestError>("max_new_tokens must not be negative, got {}",
                       options.max_new_tokens.value_or(0));
  }
  for (size_t i = 0; i < prompts.size(); ++i) {
    const std::string name = prompts.size() == 1 ? "the prompt" : fmt::format("prompt {}", i);
    if (prompts[i].empty()) fail<RequestError>("{} is empty", name);
    if (std::ssize(prompts[i]) >= decoder_.config().context_length) {
      fail<RequestError>("{} has {} tokens, which leaves no room in the model's context of {}",
                         name, prompts[i].size(), decoder_.config().context_length);
    }
    for (const Token token : prompts[i]) {
      if (token >= 0 && token < decoder_.vocabulary_size()) continue;
      fail<RequestError>("{} has the token {}, and the vocabulary goes from 0 to {}", name, token,
                         decoder_.vocabulary_size() - 1);
    }
  }
}

/// Rounding depends on how a prompt is cut. So only a conversation that goes on is taken up just
/// anywhere; a prompt that comes again is cut as it was before, and gives the same tokens.
int64_t Session::reusable_length(const Tokens& prompt) const {
  const auto shared = std::ranges::mismatch(prompt, history_).in1 - prompt.begin();
  const int64_t length = std::min(shared, std::ssize(prompt) - 1);  // The last gives the logits.
  const bool goes_on =
      prompt.size() > prompt_length_ && std::cmp_greater(2 * shared, prompt_length_);
  return goes_on ? length : length - length % Memory::kPiece;
}

int64_t Session::begin(const Tokens& prompt, const GenerateOptions& options) {
  stream_.reset();
  if (!memory_) memory_.emplace(decoder_, 1, std::ssize(prompt) + 1);
  memory_->go_back(reusable_length(prompt));
  const int64_t reused = memory_->lengths()[0];
  history_ = prompt;
  prompt_length_ = prompt.size();
  memory_->fill(std::span(prompt).subspan(reused));
  stream_.emplace(decoder_, *memory_, stagings_, std::span(&prompt, 1), options);
  return reused;
}

std::optional<Token> Session::next() {
  if (!stream_ || !stream_->advance()) return std::nullopt;
  return history_.emplace_back(stream_->answers()[0].back());
}

std::vector<Tokens> Session::run_together(std::span<const Tokens> prompts,
                                          const GenerateOptions& options) {
  const int64_t longest = std::ssize(std::ranges::max(prompts, {}, &Tokens::size));
  Memory alone(decoder_, 1, longest);
  std::optional<Memory> together;
  if (prompts.size() > 1) together.emplace(decoder_, std::ssize(prompts), longest + 1);
  for (int64_t i = 0; i < std::ssize(prompts); ++i) {
    alone.go_back(0);
    alone.fill(prompts[i]);
    if (together) together->take(i, alone);
  }
  Stream stream(decoder_, together ? *together : alone, batch_stagings_, prompts, options);
  while (stream.advance()) {
  }
  return stream.answers();
}

std::vector<Tokens> Session::run_batch(std::span<const Tokens> prompts,
                                       const GenerateOptions& options) {
  std::vector<Tokens> answers;
  while (!prompts.empty()) {
    const size_t count = std::min(prompts.size(), decoder_.has_spare_room() ? kLargestBatch : 1);
    std::ranges::move(run_together(prompts.first(count), options), std::back_inserter(answers));
    prompts = prompts.subspan(count);
  }
  return answers;
}

void Session::reset() {
  stream_.reset();
  memory_.reset();
  history_.clear();
  prompt_length_ = 0;
}

}  // namespace wgk::generate
