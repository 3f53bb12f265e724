#include "generate/memory.h"

#include <algorithm>

#include "graph/state.h"

namespace wgk::generate {

Memory::Memory(Decoder& decoder, int64_t batch, int64_t length)
    : decoder_(decoder),
      lengths_(batch),
      logits_(decoder.new_logits(batch)),
      caches_(decoder.new_caches(batch, length)),
      snapshots_{{0, decoder.new_states(batch)}} {}

void Memory::add(const Tensor& ids) {
  const int64_t tokens = ids.shape()[1];
  Decoder::Step step{ids, lengths_, logits_};
  for (int64_t& past : step.past) past = std::min(past, decoder_.config().context_length - tokens);
  if (spare_.empty()) spare_.push_back(decoder_.new_states(batch()));
  decoder_.run(step, caches_, snapshots_.back().states, spare_.back());
  for (int64_t& length : lengths_) length += tokens;
  snapshots_.push_back({lengths_[0], std::move(spare_.back())});
  spare_.pop_back();
}

void Memory::fill(std::span<const Token> tokens) {
  decoder_.make_room(caches_, lengths_[0] + std::ssize(tokens));
  while (!tokens.empty()) {
    const int64_t count = std::min(std::ssize(tokens), kPiece);
    commit(lengths_[0]);
    add(decoder_.device().upload(tokens.first(count), {1, count}));
    tokens = tokens.subspan(count);
  }
}

void Memory::take(int64_t sequence, const Memory& from) {
  const auto copy = [&](const Tensor& source, const Tensor& target) {
    Shape shape = source.shape();
    for (size_t axis = 0; axis < shape.size(); ++axis)
      shape[axis] = std::min(shape[axis], target.shape()[axis]);
    graph::copy_corner({source.dtype(), shape, source}, target, decoder_.catalog(), sequence);
  };
  copy(from.logits_, logits_);
  for (size_t i = 0; i < caches_.size(); ++i) copy(from.caches_[i], caches_[i]);
  const States& states = snapshots_.back().states;
  for (size_t i = 0; i < states.size(); ++i) copy(from.snapshots_.back().states[i], states[i]);
  lengths_[sequence] = from.lengths_[0];
}

void Memory::commit(int64_t length) {
  for (; snapshots_.size() > 1 && snapshots_[1].length <= length; snapshots_.pop_front()) {
    spare_.push_back(std::move(snapshots_.front().states));
  }
}

void Memory::go_back(int64_t length) {
  for (; snapshots_.size() > 1 && snapshots_.back().length > length; snapshots_.pop_back()) {
    spare_.push_back(std::move(snapshots_.back().states));
  }
  Snapshot& latest = snapshots_.back();
  if (!decoder_.has_states()) latest.length = std::min(length, lengths_[0]);
  if (latest.length > length) latest = {0, decoder_.new_states(1)};
  lengths_[0] = latest.length;
}

}  // namespace wgk::generate
