// What the token loop needs to know of an imported graph, and changes in it.
#pragma once

#include "graph/model.h"

namespace wgk::generate {

/// Makes the model give the logits of each sequence's last token only, at the cost of those alone.
void keep_last_position(graph::Model& model, graph::ValueId logits);

/// The loop keeps every key, so that it can take tokens back. So no cache is to evict any.
void keep_whole_caches(graph::Model& model);

/// Some models switch to other rotations once the context is long, which spoils the keys that are
/// in the cache. This keeps the first ones, and gives the length that they serve.
std::optional<int64_t> keep_short_rotations(graph::Model& model);

/// Whether the caches may be longer than their contents, and the mask too: the model then reads
/// nothing from their sizes but how much room there is. `mask` may be absent.
bool takes_spare_room(const graph::Model& model, graph::ValueId mask,
                      const std::vector<graph::ValueId>& caches);

/// For a model that takes spare room. If it only counts the tokens of that mask, it gets the last
/// position of each sequence in the mask's place, in int32, and the result is true.
bool replace_mask_by_lengths(graph::Model& model, graph::ValueId mask);

}  // namespace wgk::generate
