// A language model's graph, run on some tokens of each sequence of a batch.
#pragma once

#include "generate/config.h"
#include "graph/executable.h"

namespace wgk::generate {

/// What a model carries from token to token, with a tensor for each of its inputs of that kind.
/// Caches have an entry for each token, so cutting them short takes tokens back. States have not.
using Caches = std::vector<Tensor>;
using States = std::vector<Tensor>;

class Decoder {
 public:
  struct Step {
    Tensor ids;                 ///< [batch, tokens].
    std::vector<int64_t> past;  ///< By sequence: how many tokens came before.
    Tensor logits;              ///< Gets those of each sequence's last token.
  };

  Decoder(const Device& device, graph::Model model, Config config, const graph::Progress& progress);

  const Device& device() const { return device_; }
  const Config& config() const { return config_; }
  graph::Catalog& catalog() const { return *catalog_; }
  graph::Executable& executable() const { return *executable_; }
  int64_t vocabulary_size() const { return vocabulary_size_; }
  /// Whether one plan serves many lengths, with caches that are updated in place. Only then may
  /// the sequences of a batch differ in length.
  bool has_spare_room() const { return has_spare_room_; }
  bool has_states() const { return !states_.empty(); }

  Tensor new_logits(int64_t batch) const;
  States new_states(int64_t batch) const;
  Caches new_caches(int64_t batch, int64_t length) const;
  /// Replaces the caches by larger ones if they lack the room.
  void make_room(Caches& caches, int64_t length) const;

  /// Queues it. If this throws, the caches still hold the past.
  void run(const Step& step, Caches& caches, const States& before, const States& after);

 private:
  struct Link {
    size_t input = 0;
    size_t output = 0;
    DType dtype = DType::Float32;
    Shape shape;  ///< For no sequence, and no token.
  };
  enum class Role : uint8_t { Linked, Ids, Mask, Lengths, Positions, LogitsToKeep };

  void find_links(const graph::Model& model);
  void find_roles(const graph::Model& model);
  int64_t room_for(int64_t batch, int64_t length) const;
  graph::Feed feed_for(size_t input, const Step& step, int64_t width);

  Device device_;
  Config config_;
  std::shared_ptr<graph::Catalog> catalog_;
  std::unique_ptr<graph::Executable> executable_;
  std::vector<Link> caches_;
  std::vector<Link> states_;
  std::vector<Role> roles_;     // By input.
  std::vector<Tensor> filled_;  // By input: written for each step, so that its bindings last.
  int64_t vocabulary_size_ = 0;
  bool has_spare_room_ = false;
};

}  // namespace wgk::generate
