#include "generate/stream.h"

#include <algorithm>

#include "base/fail.h"

namespace wgk::generate {

Stream::Stream(Decoder& decoder, Memory& memory, Stagings& stagings,
               std::span<const Tokens> prompts, const GenerateOptions& options)
    : decoder_(decoder),
      memory_(memory),
      stagings_(stagings),
      sampler_(decoder.device(), options, prompts, decoder.vocabulary_size()),
      stop_tokens_(options.stop_tokens.value_or(decoder.config().end_tokens)),
      most_tokens_(options.max_new_tokens.value_or(INT64_MAX)),
      prompt_lengths_(memory.lengths()),
      tokens_(decoder.device().zeros(DType::Int64, {memory.batch(), 1})),
      answers_(prompts.size()) {}

bool Stream::is_finished(size_t sequence) const {
  const Tokens& answer = answers_[sequence];
  return delivered_ == most_tokens_ ||
         (!answer.empty() && std::ranges::count(stop_tokens_, answer.back()) > 0);
}

int64_t Stream::room() const {
  int64_t longest = 0;
  for (size_t i = 0; i < answers_.size(); ++i)
    longest = std::max(longest, is_finished(i) ? 0 : prompt_lengths_[i]);
  return decoder_.config().context_length - longest;
}

/// Each part may be interrupted while it waits for the queue, and is then taken up again.
void Stream::queue_step() {
  if (memory_.lengths()[0] - prompt_lengths_[0] < requested_) memory_.add(tokens_);
  if (picked_ == requested_) sampler_.pick(memory_.logits(), tokens_);
  picked_ = requested_ + 1;
  const runtime::Storage& storage = *runtime::Access::storage(tokens_);
  storage.device->gpu.begin_read(stagings_[requested_ % kStepsInFlight], storage.lease->buffer(),
                                 storage.bytes());
  ++requested_;
}

bool Stream::advance() {
  std::vector<size_t> going_on;
  for (size_t i = 0; i < answers_.size(); ++i) {
    if (!is_finished(i)) going_on.push_back(i);
  }
  if (going_on.empty()) return false;
  if (delivered_ == room()) {
    fail<RequestError>("the context is full: the model takes {} tokens",
                       decoder_.config().context_length);
  }
  // A batch is never taken back.
  memory_.commit(memory_.batch() > 1 ? INT64_MAX : prompt_lengths_[0] + delivered_ - 1);
  while (requested_ < std::min({delivered_ + kStepsInFlight, most_tokens_, room()})) queue_step();

  Tokens tokens(answers_.size());
  runtime::Access::state(decoder_.device())
      ->gpu.finish_read(*stagings_[delivered_ % kStepsInFlight],
                        std::as_writable_bytes(std::span(tokens)));
  for (const size_t i : going_on) answers_[i].push_back(tokens[i]);
  ++delivered_;
  return true;
}

}  // namespace wgk::generate
