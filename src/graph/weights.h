// A model's constants on the GPU.
#pragma once

#include <map>

#include "graph/model.h"
#include "runtime/state.h"

namespace wgk::graph {

/// Once kernels have packed it, the original can be let go of.
class Weight {
 public:
  /// Borrowed contents must be made resident before they go.
  Weight(const std::shared_ptr<runtime::DeviceState>& device, const Facts& facts,
         std::shared_ptr<const Constant> source, gpu::Fit fit = gpu::Fit::Sole);

  /// Keeps large borrowed contents on the host, so that they can be uploaded again. Another thread
  /// may do the first upload meanwhile.
  void copy_if_borrowed();

  /// Perhaps without its buffer.
  runtime::Storage& storage() const { return *runtime::Access::storage(tensor_); }
  /// With its buffer, uploaded if need be.
  runtime::Storage& resident();

  /// Says that some dispatch reads the original on each run.
  void keep() { kept_ = true; }
  /// Frees the original, unless it is kept or might be needed and could not be had again.
  void let_go(bool never_needed_again);

 private:
  std::shared_ptr<const Constant> source_;
  std::shared_ptr<const Constant> copy_;
  Tensor tensor_;
  gpu::Fit fit_;
  bool kept_ = false;
  bool was_uploaded_ = false;
};

/// By contents, which the reshaped views of a constant share.
using Weights = std::map<const Constant*, std::shared_ptr<Weight>>;

}  // namespace wgk::graph
