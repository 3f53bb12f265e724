// A model's work for one set of input sizes: steps over numbered buffers.
#pragma once

#include <set>
#include <unordered_map>

#include "graph/catalog.h"
#include "graph/layouts.h"
#include "graph/weights.h"

namespace wgk::graph {

/// All that a schedule depends on.
struct Sizes {
  struct Input {
    Shape shape;
    Shape capacity;  ///< Of its tensor, whose corner it is.
    Form form = Form::Plain;
    size_t same_as = 0;                        ///< The first input that has this tensor.
    std::shared_ptr<const Elements> elements;  ///< If the host needs them.
  };
  struct Output {
    std::optional<size_t> donor;  ///< An input whose tensor it may take over.
    bool must_take = false;
    Form form = Form::Plain;
  };

  std::string key() const;

  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

using BufferId = int32_t;
inline constexpr BufferId kNoBuffer = -1;

struct Buffer {
  enum class Home : uint8_t { Slot, Input, Output, Weight };

  uint64_t bytes() const { return element_count(shape) * gpu_bytes(dtype, form); }

  Home home = Home::Slot;
  size_t index = 0;  ///< Of the slot, the input or the output.
  DType dtype = DType::Float32;
  Form form = Form::Plain;
  Shape shape;
  ValueId value = kAbsent;  ///< The one that it was made for. Scratch has none.
  std::shared_ptr<Weight> weight;
};

struct Step {
  enum class Kind : uint8_t {
    Call,   ///< `buffers` is by the plan's resources.
    Copy,   ///< `count` elements from the first buffer to the second, in its form.
    Clear,  ///< `count` elements. With none, it only says that the buffer is about to be written.
  };

  Kind kind = Kind::Call;
  std::vector<BufferId> buffers;
  uint64_t count = 0;
  std::vector<std::string> nodes;
  std::shared_ptr<const Op> op;
  std::shared_ptr<const runtime::Prepared> prepared;
};

struct Schedule {
  /// A rule for the contents of an index tensor that comes from outside.
  struct Check {
    size_t step = 0;
    const plan::ContentCheck* rule = nullptr;
    BufferId buffer = kNoBuffer;
  };
  struct Result {
    Shape shape;
    BufferId buffer = kNoBuffer;
    /// Set if it would have grown in its donor's tensor, had that room along this axis.
    std::optional<size_t> outgrew;
  };
  using Plans = std::unordered_map<std::string, std::shared_ptr<const runtime::Prepared>>;
  using Refused = std::set<const Node*>;

  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<Check> checks;
  std::vector<Result> results;       ///< By output.
  std::vector<uint64_t> slot_bytes;  ///< The largest first.
  Plans plans;                       ///< By request, for the next schedule to start from.
  Refused refused;  ///< The calls that a package refused as they were first asked for.
};

/// What all of a model's schedules are made from.
struct Program {
  std::shared_ptr<runtime::DeviceState> device;
  Model model;
  Weights weights;
  std::function<std::shared_ptr<const Op>()> chain;  ///< Loads wgk.Chain.
  std::vector<Wish> wishes;
};

/// The structural op of a recording that gives zeros, in the shape of its output's facts.
inline constexpr const char* kZerosOp = "zeros";

/// Starts the shaders compiling. Only calls that differ from those in `earlier` are planned. Throws
/// RequestError with the node that refuses the sizes.
Schedule make_schedule(const Program& program, const Sizes& sizes, const Schedule& earlier = {});

}  // namespace wgk::graph
