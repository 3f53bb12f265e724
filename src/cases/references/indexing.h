// What the references of the gathers and scatters share.
#pragma once

#include "cases/reference.h"

namespace wgk::cases {

/// Pairs each element of a gather's output, or of a scatter's updates, with one of `data`.
struct Indexing {
  int64_t count = 0;
  std::function<int64_t(int64_t element)> place_of;
};

/// As Gather does.
Indexing index_slices(const Operands& operands);
/// As GatherElements and ScatterElements do.
Indexing index_elements(const Operands& operands);
/// As GatherND and ScatterND do.
Indexing index_by_tuples(const Operands& operands);

Reference gather_reference(const Operands& operands, const Indexing& indexing);
Reference scatter_reference(const Operands& operands, const Indexing& indexing);

}  // namespace wgk::cases
