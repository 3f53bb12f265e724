#include "cases/references/indexing.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <unordered_map>

namespace wgk::cases {
namespace {

/// Of the axes from `first` on.
int64_t elements_from_axis(const Shape& shape, int64_t first) {
  return std::reduce(shape.begin() + first, shape.end(), int64_t{1}, std::multiplies());
}

int64_t from_either_end(int64_t index, int64_t size) { return index < 0 ? index + size : index; }

int64_t indexed_axis(const Operands& operands) {
  return from_either_end(operands.integer("axis", 0), std::ssize(operands.input("data").shape));
}

Expected scattered(Expected total, double update, const std::string& reduction) {
  if (reduction == "add") {
    return {total.value + update,
            std::max(total.magnitude, std::abs(total.value)) + std::abs(update)};
  }
  if (reduction == "mul") return {total.value * update, std::abs(total.value * update)};
  const bool wins = reduction == "max" ? update > total.value : update < total.value;
  return wins || reduction == "none" || std::isnan(update) ? Expected{update} : total;
}

}  // namespace

Indexing index_slices(const Operands& operands) {
  const Shape& shape = operands.input("data").shape;
  const HostTensor* indices = &operands.input("indices");
  const int64_t axis = indexed_axis(operands);
  const int64_t size = shape.at(axis);
  const int64_t slice = elements_from_axis(shape, axis + 1);
  const auto count = static_cast<int64_t>(indices->size());
  const int64_t blocks = elements_from_axis(Shape(shape.begin(), shape.begin() + axis), 0);
  return {blocks * count * slice, [=](int64_t i) {
            const int64_t position = from_either_end(indices->integer(i / slice % count), size);
            return (i / slice / count * size + position) * slice + i % slice;
          }};
}

Indexing index_elements(const Operands& operands) {
  const Shape& shape = operands.input("data").shape;
  const HostTensor* indices = &operands.input("indices", shape.size());
  const int64_t axis = indexed_axis(operands);
  return {static_cast<int64_t>(indices->size()), [=](int64_t i) {
            int64_t place = 0;
            for (int64_t a = 0; a < std::ssize(shape); ++a) {
              const int64_t own = i / elements_from_axis(indices->shape, a + 1) % indices->shape[a];
              place *= shape[a];
              place += a == axis ? from_either_end(indices->integer(i), shape[a]) : own;
            }
            return place;
          }};
}

Indexing index_by_tuples(const Operands& operands) {
  const Shape& shape = operands.input("data").shape;
  const HostTensor* indices = &operands.input("indices");
  const int64_t shared = operands.integer("batch_dims", 0);
  const int64_t length = indices->shape.back();
  const int64_t slice = elements_from_axis(shape, shared + length);
  const int64_t batch_tuples = elements_from_axis(indices->shape, shared) / length;
  return {static_cast<int64_t>(indices->size()) / length * slice, [=](int64_t i) {
            const int64_t tuple = i / slice;
            int64_t place = tuple / batch_tuples;
            for (int64_t n = 0; n < length; ++n) {
              const int64_t size = shape[shared + n];
              place = place * size + from_either_end(indices->integer(tuple * length + n), size);
            }
            return place * slice + i % slice;
          }};
}

Reference gather_reference(const Operands& operands, const Indexing& indexing) {
  const HostTensor* data = &operands.input("data");
  Reference reference;
  reference.outputs["output"] = [=](int64_t i) {
    return Expected{at(*data, indexing.place_of(i))};
  };
  const int64_t unread = std::max<int64_t>(static_cast<int64_t>(data->size()) - indexing.count, 0);
  reference.unread_bytes = static_cast<double>(unread * host_bytes(data->dtype));
  return reference;
}

Reference scatter_reference(const Operands& operands, const Indexing& indexing) {
  const HostTensor* data = &operands.input("data");
  const HostTensor& updates = operands.input("updates");
  const std::string reduction = operands.attributes.string_or("reduction", "none");
  const auto changed = std::make_shared<std::unordered_map<int64_t, Expected>>();
  for (int64_t i = 0; i < indexing.count; ++i) {
    const int64_t place = indexing.place_of(i);
    Expected& total = changed->try_emplace(place, Expected{at(*data, place)}).first->second;
    total = scattered(total, at(updates, i), reduction);
  }
  Reference reference;
  reference.outputs["output"] = [=](int64_t i) {
    const auto found = changed->find(i);
    return found != changed->end() ? found->second : Expected{at(*data, i)};
  };
  return reference;
}

}  // namespace wgk::cases
