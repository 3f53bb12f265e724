// What a model remembers of some sequences, and how far back it can be taken.
#pragma once

#include <deque>

#include "generate/decoder.h"

namespace wgk::generate {

class Memory {
 public:
  /// Of no token yet, with room for `length`.
  Memory(Decoder& decoder, int64_t batch, int64_t length);

  int64_t batch() const { return std::ssize(lengths_); }
  /// By sequence: the tokens that have been queued.
  const std::vector<int64_t>& lengths() const { return lengths_; }
  /// Of each sequence's last token.
  const Tensor& logits() const { return logits_; }

  /// Queues these [batch, tokens]. A sequence at the end of the context overwrites its last token.
  void add(const Tensor& ids);
  /// The same for one sequence, in pieces, so that the activations take bounded memory.
  void fill(std::span<const Token> tokens);
  /// Makes a sequence a copy of another memory's only one.
  void take(int64_t sequence, const Memory& from);

  /// Lets go of what it takes to go back to fewer tokens of the first sequence than this.
  void commit(int64_t length);
  /// Takes the only sequence back to at most `length` tokens: to none, if it must.
  void go_back(int64_t length);

  static constexpr int64_t kPiece = 512;

 private:
  /// States are never updated in place, so that steps in flight can be taken back.
  struct Snapshot {
    int64_t length = 0;
    States states;
  };

  Decoder& decoder_;
  std::vector<int64_t> lengths_;
  Tensor logits_;
  Caches caches_;
  std::deque<Snapshot> snapshots_;  // The latest last.
  std::vector<States> spare_;
};

}  // namespace wgk::generate
