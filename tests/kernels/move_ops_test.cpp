// Random cases of the ops that only move elements, in every dtype, and of chains that transpose.
#include <algorithm>
#include <numeric>

#include "base/dtypes.h"
#include "base/fail.h"
#include "kernels/random_cases.h"

namespace wgk::test::moves {
namespace {

using enum DType;

/// A case in the making, whose tensors share a dtype.
class Move {
 public:
  Move(Draw& draw, DType dtype) : draw_(draw), dtype_(dtype) {}

  Move& attribute(std::string_view name, Json value) {
    attributes_.add(name, std::move(value));
    return *this;
  }

  /// As an attribute, or as the tensor of the published form.
  Move& integers(std::string_view name, const Shape& values, bool as_tensor) {
    if (!as_tensor) return attribute(name, Json::list(values));
    inputs_.add(name, listed(Int64, {std::ssize(values)}, values));
    return *this;
  }

  Move& input(std::string_view name, const Shape& shape) {
    Json tensor = draw_.tensor(dtype_, shape);
    if (!is_float(dtype_)) {
      tensor.set("dist", "randint");
      tensor.add("max", dtype_ == Bool ? 2 : dtype_ == Int64 ? 0x1p52 : 128);
    }
    inputs_.add(name, std::move(tensor));
    return *this;
  }

  Move& output(std::string_view name, const Shape& shape) {
    outputs_.add(name, output_of(dtype_, shape));
    return *this;
  }

  /// Whatever is said to vary, and however the work is shared, the result is the same.
  Json finish() {
    Json tunables = Json::object({{"BYTES_PER_INVOCATION", draw_.among({16, 16, 32})},
                                  {"WORKGROUP_SIZE", draw_.among({8, 32, 256})}});
    if (draw_.one_in(3)) {
      Json& varies = tunables.add("VARIES", Json::object());
      for (const Json* tensors : {&inputs_, &outputs_}) {
        for (const Json& tensor : tensors->members()) {
          Json& flags = varies.set(tensor.key(), Json::list());
          for (size_t n = tensor.at("shape").items().size(); n > 0; --n)
            flags.push(draw_.one_in(3));
        }
      }
    }
    return Json::object({{"attrs", attributes_},
                         {"inputs", inputs_},
                         {"outputs", outputs_},
                         {"tunables", tunables}});
  }

 private:
  Draw& draw_;
  DType dtype_;
  Json attributes_ = Json::object();
  Json inputs_ = Json::object();
  Json outputs_ = Json::object();
};

void check_moves(const std::string& op, int count, const std::function<void(Draw&, Move&)>& make) {
  check_random_cases(op, count, [&](Draw& draw, DType real) {
    Move move(draw, draw.one_in(3) ? draw.among({Int64, Int64, Int32, Int8, Uint8, Bool}) : real);
    make(draw, move);
    return move.finish();
  });
}

/// Short and long axes, odd and aligned, with some thousands of elements at most.
Shape any_shape(Draw& draw, int64_t least_rank) {
  Shape shape(draw.one_in(8) ? draw.between(5, 8) : draw.between(least_rank, 4));
  do {
    for (int64_t& size : shape) size = draw.among<int64_t>({1, 2, 2, 3, 3, 4, 8, 16, 19, 40, 70});
  } while (element_count(shape) > 12000);
  if (!shape.empty() && draw.one_in(20)) shape[draw.between(0, std::ssize(shape) - 1)] = 0;
  return shape;
}

Shape shuffled_axes(Draw& draw, const Shape& shape) {
  Shape axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  for (int64_t i = std::ssize(axes) - 1; i > 0; --i) std::swap(axes[i], axes[draw.between(0, i)]);
  return axes;
}

/// Up to three of them.
Shape some_axes(Draw& draw, const Shape& shape) {
  Shape axes = shuffled_axes(draw, shape);
  axes.resize(draw.between(1, std::min<int64_t>(std::ssize(axes), 3)));
  return axes;
}

int64_t maybe_from_the_end(Draw& draw, int64_t axis, const Shape& shape) {
  return draw.one_in(2) ? axis - std::ssize(shape) : axis;
}

TEST(Moves, Pad) {
  check_moves("ai.onnx.Pad", 24, [](Draw& draw, Move& move) {
    const Shape data = any_shape(draw, 1);
    const bool is_empty = element_count(data) == 0;
    const char* mode = is_empty ? "constant" : draw.among({"constant", "reflect", "edge", "wrap"});
    Shape shape = data;
    Shape axes = some_axes(draw, data);
    Shape pads(2 * axes.size());
    for (size_t i = 0; i < pads.size(); ++i) {
      const int64_t axis = axes[i % axes.size()];
      pads[i] = draw.among<int64_t>({0, 1, 2, 4, 8, -((data[axis] - 1) / 2)});
      shape[axis] += pads[i];
    }
    for (int64_t& axis : axes) axis = maybe_from_the_end(draw, axis, data);
    move.attribute("mode", mode).integers("pads", pads, false).integers("axes", axes, false);
    move.input("data", data).output("output", shape);
    if (draw.one_in(2)) move.input("constant_value", {});
  });
}

TEST(Moves, Tile) {
  check_moves("ai.onnx.Tile", 10, [](Draw& draw, Move& move) {
    const Shape input = any_shape(draw, 1);
    Shape shape = input;
    Shape repeats(input.size(), 1);
    for (const int64_t axis : some_axes(draw, input)) {
      shape[axis] *= repeats[axis] = draw.among({2, 3, 4});
    }
    move.input("input", input).integers("repeats", repeats, draw.one_in(2)).output("output", shape);
  });
}

TEST(Moves, Expand) {
  check_moves("ai.onnx.Expand", 10, [](Draw& draw, Move& move) {
    const Shape shape = any_shape(draw, 0);
    Shape input(shape.begin() + draw.between(0, std::ssize(shape) / 2), shape.end());
    for (int64_t& size : input) size = draw.one_in(2) ? 1 : size;
    move.input("input", input).integers("shape", shape, draw.one_in(2)).output("output", shape);
  });
}

TEST(Moves, Trilu) {
  check_moves("ai.onnx.Trilu", 12, [](Draw& draw, Move& move) {
    const Shape shape = any_shape(draw, 2);
    move.input("input", shape).integers("k", {draw.between(-5, 9)}, draw.one_in(2));
    move.attribute("upper", draw.between(0, 1)).output("output", shape);
  });
}

TEST(Moves, Slice) {
  check_moves("ai.onnx.Slice", 16, [](Draw& draw, Move& move) {
    const Shape data = any_shape(draw, 1);
    Shape shape = data;
    Shape axes = some_axes(draw, data);
    Shape starts;
    Shape ends;
    Shape steps;
    for (int64_t& axis : axes) {
      const int64_t size = data[axis];
      const int64_t step = steps.emplace_back(draw.among({1, 1, 1, 2, -1, -3}));
      const int64_t skipped = std::min<int64_t>(draw.among({0, 1, 4, 8}), size / 2);
      shape[axis] = (size - skipped + std::abs(step) - 1) / std::abs(step);
      starts.push_back(step > 0 ? skipped : -1 - skipped);
      ends.push_back(step * 1000);
      axis = maybe_from_the_end(draw, axis, data);
    }
    const bool as_tensors = draw.one_in(2);
    move.input("data", data)
        .integers("starts", starts, as_tensors)
        .integers("ends", ends, as_tensors);
    if (steps != Shape(steps.size(), 1)) move.integers("steps", steps, as_tensors);
    move.integers("axes", axes, as_tensors).output("output", shape);
  });
}

/// Calls `add` with each part of a random whole, and gives the whole's shape.
Shape cut_in_parts(Draw& draw, Move& move, int64_t most,
                   const std::function<void(int64_t n, const Shape& part, int64_t length)>& add) {
  Shape shape = any_shape(draw, 1);
  const int64_t axis = draw.between(0, std::ssize(shape) - 1);
  move.attribute("axis", maybe_from_the_end(draw, axis, shape));
  const int64_t grain = draw.among({1, 1, 2, 8});
  int64_t total = 0;
  for (int64_t n = 0, count = draw.between(1, most); n < count; ++n) {
    total += shape[axis] = grain * draw.between(0, 3);
    add(n, shape, shape[axis]);
  }
  shape[axis] = total;
  return shape;
}

TEST(Moves, Concat) {
  check_moves("ai.onnx.Concat", 12, [](Draw& draw, Move& move) {
    move.output("c", cut_in_parts(draw, move, 9, [&](int64_t n, const Shape& part, int64_t) {
                  move.input(std::string_view("abdefghij").substr(n, 1), part);
                }));
  });
}

TEST(Moves, Split) {
  check_moves("ai.onnx.Split", 10, [](Draw& draw, Move& move) {
    Shape lengths;
    move.input("input",
               cut_in_parts(draw, move, 5, [&](int64_t n, const Shape& part, int64_t length) {
                 move.output(fmt::format("y{}", n), part);
                 lengths.push_back(length);
               }));
    move.integers("split", lengths, draw.one_in(2));
  });
}

TEST(Moves, Transpose) {
  check_moves("ai.onnx.Transpose", 24, [](Draw& draw, Move& move) {
    const Shape x = any_shape(draw, 2);
    const Shape order = shuffled_axes(draw, x);
    Shape y;
    for (const int64_t axis : order) y.push_back(x[axis]);
    move.input("x", x).integers("perm", order, false).output("y", y);
  });
}

TEST(Moves, DepthToSpaceAndBack) {
  for (const bool to_space : {true, false}) {
    const auto make = [&](Draw& draw, Move& move) {
      const int64_t block = draw.among({1, 2, 2, 3, 16});
      const Shape few{draw.between(1, 2), draw.between(1, 3), draw.between(1, 5),
                      draw.between(1, 20)};
      const Shape deep{few[0], few[1] * block * block, few[2], few[3]};
      const Shape wide{few[0], few[1], few[2] * block, few[3] * block};
      move.attribute("blocksize", block).attribute("mode", draw.among({"DCR", "CRD"}));
      move.input("input", to_space ? deep : wide).output("output", to_space ? wide : deep);
    };
    check_moves(to_space ? "ai.onnx.DepthToSpace" : "ai.onnx.SpaceToDepth", 6, make);
  }
}

/// A view of `shape` in a tensor whose axes lie in a random order, and that tensor's shape.
std::pair<Json, Shape> permuted_view(Draw& draw, const Shape& shape) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (const int64_t axis : shuffled_axes(draw, shape)) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  const int64_t offset = draw.among({0, 0, 1, 8});
  return {Json::object({{"offset", offset}, {"strides", Json::list(strides)}}), {offset + stride}};
}

TEST(Moves, ChainOfTransposedOperands) {
  check_random_cases("wgk.Chain", 18, [](Draw& draw, DType dtype) {
    const Shape shape{draw.between(1, 3), draw.among({3, 24, 33, 72}), draw.among({16, 17, 80})};
    Move move(draw, dtype);
    Json views = Json::list();
    Json steps = Json::list();
    std::string last = "x0";
    for (int64_t n = 0, count = draw.between(1, 6); n < count; ++n) {
      const std::string name = fmt::format("x{}", n);
      const auto [view, holder] = permuted_view(draw, shape);
      const bool is_dense = n > 0 && draw.one_in(3);
      views.push(is_dense ? Json() : view);
      move.input(name, is_dense ? draw.among({shape, Shape{shape[1], 1}}) : holder);
      if (n == 0) continue;
      steps.push(Json::list(std::vector<std::string>{"Sub", name, last}));
      last = fmt::format("t{}", n - 1);
    }
    move.integers("shape", shape, false).attribute("views", views).attribute("chain", steps);
    if (draw.one_in(2)) return move.output("y", shape).finish();
    const auto [view, holder] = permuted_view(draw, shape);
    return move.attribute("into_view", view).input("into", holder).output("into", holder).finish();
  });
}

}  // namespace
}  // namespace wgk::test::moves
