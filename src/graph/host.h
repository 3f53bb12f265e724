// Tensors that the host works out, and how a structural op sees its operands.
#pragma once

#include "graph/model.h"

namespace wgk::graph {

/// The most elements in one tensor on the host, and in all that one model or one run has there.
inline constexpr uint64_t kMostHostElements = 1 << 22;
inline constexpr uint64_t kMostHostElementsInAll = 4 * kMostHostElements;
inline constexpr size_t kMostAxes = 32;

Elements elements_from(DType dtype, std::span<const std::byte> bytes);
/// Of elements with no symbol among them.
std::vector<std::byte> bytes_of(DType dtype, const Elements& elements);
/// As the dtype would hold it. A float rounds toward zero and saturates; an integer wraps.
Element converted(const Element& element, DType dtype);
int64_t saturated(double number);
double real_of(const Element& element);
bool has_symbols(const Elements& elements);

/// A size as an element, and back.
Element element_of(int64_t size);
int64_t size_from(const Element& element);

/// A node of a structural op, with what is known of its inputs. Members throw RequestError.
class Application {
 public:
  /// `inputs` has null for an absent one.
  Application(const Node& node, std::vector<const Facts*> inputs)
      : node_(node), inputs_(std::move(inputs)) {}

  const Node& node() const { return node_; }
  size_t count() const { return inputs_.size(); }
  const Facts& input(size_t index) const;

  /// A list of integers, which older opsets give as this attribute and newer ones as this input.
  std::optional<Elements> list(size_t index, std::string_view attribute) const;
  /// The same for a list that decides the rank, and so may hold no symbol.
  std::optional<std::vector<int64_t>> fixed_list(size_t index, std::string_view attribute) const;
  int64_t integer(std::string_view attribute, int64_t fallback) const;

 private:
  const Node& node_;
  std::vector<const Facts*> inputs_;
};

/// A negative index counts back from `count`. Throws RequestError unless the result is below `end`.
size_t wrapped(int64_t index, size_t count, size_t end);
inline size_t axis_in(int64_t axis, size_t rank) { return wrapped(axis, rank, rank); }

/// The product of sizes, or a symbol.
int64_t product_of(std::span<const int64_t> sizes);
Shape broadcast(const Shape& a, const Shape& b);

}  // namespace wgk::graph
