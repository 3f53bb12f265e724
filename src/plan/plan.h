// What planning takes and gives. Neither holds any GPU object.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "package/manifest.h"

namespace wgk::plan {

/// In the shapes of an outline, a size that is not known. Each number below it names such a size.
inline constexpr int64_t kAnySize = -1;

/// Where the elements of a tensor that is not dense lie in its buffer.
struct Strides {
  int64_t offset = 0;
  std::vector<int64_t> steps;
  uint64_t capacity = 0;  ///< The elements of the buffer.
};

/// One tensor of a call. An input has a dtype and a shape; an output may leave them open.
struct TensorRequest {
  std::optional<DType> dtype;
  std::optional<Shape> shape;
  bool constant = false;  ///< An input whose contents never change.
  bool shared = false;    ///< An output that is the same tensor as its `mayShare` input.
  std::optional<Strides> view;
};

struct Request {
  std::vector<std::optional<TensorRequest>> tensors;  ///< By port; unset if not given.
  Values attributes;
  Values args;
  Values tunables;
  std::string variant;  ///< Forces this one, which must be eligible.
  /// By port and axis, the sizes that will differ in later calls. Empty where none will.
  std::vector<std::vector<bool>> varies;
  lang::Object unsettled;  ///< In an outline: the attributes and args that hold symbols.
};

struct TensorLayout {
  DType dtype = DType::Float32;
  Form form = Form::Plain;
  Shape shape;
  uint64_t capacity = 0;  ///< Of a view: the elements of its buffer, all of which is bound.

  uint64_t bytes() const {
    return (capacity > 0 ? capacity : element_count(shape)) * gpu_bytes(dtype, form);
  }
};

/// What follows from a request whose sizes need not be known.
struct Outline {
  std::vector<std::optional<TensorLayout>> tensors;  ///< By port.
  lang::Value elementwise;                           ///< That derive, if the manifest has it.
};

struct Shader {
  std::string wgsl;
  std::vector<package::Access> layout;
  std::string digest;  ///< Of both of the above: equal digests can share a pipeline.
};

struct BoundResource {
  std::optional<size_t> resource;  ///< Unset for a uniform struct.
  uint64_t bytes = 0;              ///< The size of the binding.
  std::string uniform;             ///< The struct's contents.
};

struct Dispatch {
  const package::Pass* pass = nullptr;
  std::shared_ptr<const Shader> shader;  ///< Null if planned without WGSL.
  std::vector<BoundResource> bindings;
  std::array<uint32_t, 3> grid{};
  /// Reads only constant data and writes only scratch, so it need run just once.
  bool constant = false;
};

/// A port's ContentRules, or the range of its narrowed storage, as numbers.
struct ContentCheck {
  size_t port = 0;
  std::optional<double> min, below, first, last;
  bool increasing = false;
  std::string_view meaning;
  size_t column = 0;   ///< It holds for every element whose index leaves this rest...
  size_t columns = 1;  ///< ...when divided by this.
};

struct Resource {
  TensorLayout layout;
  bool bound = false;  ///< By some dispatch.
  bool written = false;
  bool constant = false;  ///< A constant input, or scratch that only constant dispatches write.
};

struct Plan {
  const package::Variant* variant = nullptr;
  std::vector<std::optional<Resource>> resources;  ///< The ports, then the variant's scratch.
  std::vector<Dispatch> dispatches;                ///< Without those whose grid is empty.
  std::vector<ContentCheck> checks;

  /// One that the call is known to have.
  const Resource& resource(size_t index) const { return resources[index].value(); }
};

/// Why a variant was or was not chosen.
struct Verdict {
  const package::Variant* variant = nullptr;
  bool eligible = false;
  std::string reason;  ///< Empty for the variant selected.
};

}  // namespace wgk::plan
