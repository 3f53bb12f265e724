// Inputs of a model that are the outputs of its previous run: a KV cache, a recurrent state.
#pragma once

#include "graph/executable.h"

namespace wgk::graph {

/// From one tensor's corner to another's, or to that of its rows from `first_row` on.
void copy_corner(const Feed& from, const Tensor& to, Catalog& catalog, int64_t first_row = 0);

class State {
 public:
  struct Link {
    size_t input = 0;
    size_t output = 0;
    Feed held;  ///< Has no tensor until a run gives it one.
  };

  /// A state that grows gets room for `capacity` along that axis, or else for twice its length.
  State(std::vector<Link> links, int64_t capacity)
      : links_(std::move(links)), capacity_(capacity) {}

  const std::vector<Link>& links() const { return links_; }

  /// Fills in the inputs that the run leaves without a tensor, runs it and keeps the outputs. An
  /// input that the run does give starts its state afresh, and is not changed.
  Staged step(Executable& executable, Catalog& catalog, Run run);

  /// A dense copy.
  static Tensor copy_of(const Feed& held, Catalog& catalog);

 private:
  std::vector<Link> links_;
  int64_t capacity_;
};

}  // namespace wgk::graph
