// What the element-wise packages and the moves refuse, and what their shaders depend on. No GPU is
// needed.
#include <array>
#include <functional>
#include <map>

#include "base/fail.h"
#include "plan/support.h"

namespace wgk::test {
namespace {

using testing::Not;

/// A call in JSON: shapes by port (null asks for an output), attributes, and VARIES.
struct ChainCall {
  std::string tensors;
  std::string attributes = "{}";
  std::string varies;
  DType dtype = Float32;
};

std::string wgsl_of(const std::string& op, const ChainCall& call) {
  static std::map<std::string, plan::Planner> planners;
  if (!planners.contains(op)) planners.try_emplace(op, package::Package::open(op), saved_h100());
  plan::Planner& planner = planners.at(op);
  plan::Request request;
  request.attributes = Json::parse(call.attributes, "attributes").values();
  if (!call.varies.empty()) {
    request.tunables.push_back({"VARIES", Json::parse(call.varies, "varies").value()});
  }
  request.tensors.resize(planner.manifest().ports.size());
  const Json tensors = Json::parse(call.tensors, "tensors");
  for (const Json& shape : tensors.members()) {
    request.tensors[planner.manifest().find_port(shape.key()).value()] =
        shape.is_null() ? plan::TensorRequest{} : plan::TensorRequest{call.dtype, shape.integers()};
  }
  return planner.plan(request).dispatches.at(0).shader->wgsl;
}

std::string chain_wgsl(const ChainCall& call) { return wgsl_of("wgk.Chain", call); }

void expect_refused(const ChainCall& call, const std::string& message) {
  EXPECT_FAILS(RequestError, message, chain_wgsl(call)) << call.attributes;
}

constexpr const char* kOneOperand = R"({"x0": [4, 8], "y": null})";

TEST(ChainPlans, RefuseBadSteps) {
  for (const auto& [attributes, message] : std::map<std::string, std::string>{
           {R"({"chain": "Relu"})", "chain must be a list"},
           {R"({"chain": ["Relu"]})", "must be [FUNCTION, ARG...]"},
           {R"({"chain": [[]]})", "must be [FUNCTION, ARG...]"},
           {R"({"chain": [["sigmoid", "x0"]]})", R"(no function "sigmoid"; there are Abs)"},
           {R"({"chain": [["keys", "x0"]]})", R"(no function "keys")"},
           {R"({"chain": [["Add", "x0"]]})", "Add takes 2 arguments"},
           {R"({"chain": [["Add", "x0", "x1"]]})", "can use only x0"},
           {R"({"chain": [["Add", "x0", 1]]})", "can use only x0"},
           {R"({"chain": [["Relu", "t0"]]})", "can use only x0"},
           {R"j({"chain": [["Relu", "x0); x0"]]})j", "can use only x0"},
           {R"({"chain": [["Add", "x0", "c1"]], "numbers": [1]})", "can use only x0, c0"},
           {R"({"numbers": ["1"]})", "numbers must be a list"},
           {R"({"numbers": [0,0,0,0, 0,0,0,0, 0,0,0,0, 0,0,0,0, 0]})", "up to 16 numbers"}}) {
    expect_refused({kOneOperand, attributes}, message);
  }
  expect_refused({kOneOperand, R"({"chain": [["Relu", "x0"]]})", "", Int32}, "only an empty chain");
}

TEST(ChainPlans, RefuseBadViews) {
  const auto view = [](const std::string& text) {
    return ChainCall{kOneOperand, R"({"shape": [4, 4], "views": [)" + text + "]}"};
  };
  expect_refused(view(R"({"offset": 5, "strides": [8, 1]})"), "reaches from element 5 to 32");
  expect_refused(view(R"({"offset": 2, "strides": [8, -1]})"), "reaches from element -1 to 26");
  for (const char* text : {R"({"offset": 0, "strides": [8]})", R"({"strides": [8, 1]})", "3",
                           R"({"offset": 0, "strides": [8, 0.5]})", "{}"}) {
    expect_refused(view(text), "a view must be");
  }
  expect_refused(view("null"), "x0 [4, 8] does not broadcast to [4, 4]");
  expect_refused(view("null, null"), "an item for each");
  expect_refused({kOneOperand, R"({"views": [{"offset": 0, "strides": [8, 1]}]})"},
                 "need the attribute shape");
  for (const char* shape : {"[-4, 8]", "[4.5, 8]", "[1, 1, 1, 1, 1, 1, 1, 4, 8]", R"("a")"}) {
    expect_refused({kOneOperand, fmt::format(R"({{"shape": {}}})", shape)}, "up to 8 sizes");
  }
}

TEST(ChainPlans, RefuseBadPorts) {
  const std::string into_view = R"({"into_view": {"offset": 1, "strides": [1]}})";
  expect_refused({R"({"x0": [4]})"}, "exactly one of");
  expect_refused({R"({"x0": [4], "into": [8], "y": null})", into_view}, "exactly one of");
  expect_refused({R"({"x0": [4], "into": [8]})"}, "must be given together");
  expect_refused({R"({"x0": [4], "into": [4]})", into_view}, "the view of into [4] leaves it");
  expect_refused({R"({"x0": [4], "x2": [4], "y": null})"}, "without gaps");
  expect_refused({R"({"x0": [4], "x1": [3], "y": null})"}, "broadcast");
  EXPECT_FAILS(RequestError, "do not broadcast",
               wgsl_of("ai.onnx.Add", {R"({"a": [0], "b": [2]})"}));
  EXPECT_FAILS(RequestError, "must be numbers",
               wgsl_of("ai.onnx.LeakyRelu", {R"({"x": [4]})", R"({"alpha": "x"})"}));
}

TEST(MovePlans, RefuseBadRequests) {
  const std::string data = R"({"data": [2, 3]})";
  const std::string input = R"({"input": [2, 3]})";
  const std::string image = R"({"input": [1, 6, 3, 4]})";
  const std::string range = R"({"output": [3]})";
  for (const auto& [op, tensors, attributes, message] : std::vector<std::array<std::string, 4>>{
           {"Pad", data, R"({"pads": [1, 1]})", "pads needs 4 integers"},
           {"Pad", data, R"({"pads": [1, 1, 1, 1], "axes": [0, -2]})", "axes must be different"},
           {"Pad", data, R"({"pads": [-2, 0, -1, 0]})", "take away more than"},
           {"Pad", data, R"({"pads": [-2, 0, 1, 0], "mode": "edge"})", "needs elements to repeat"},
           {"Tile", input, "{}", "give the attribute repeats"},
           {"Tile", input, R"({"repeats": [2]})", "a count for each axis"},
           {"Tile", R"({"input": [2], "output": [5]})", "{}", "must be a multiple"},
           {"Trilu", input, R"({"k": 0.5})", "k must be an integer"},
           {"Range", range, R"({"start": 0, "limit": 3, "delta": 0})", "delta not 0"},
           {"Range", range, R"({"start": 0, "limit": 4, "delta": 1})", "must have the shape [4]"},
           {"Range", range, "{}", "give start, limit and delta"},
           {"Transpose", R"({"x": [2, 3]})", R"({"perm": [0, 0]})", "perm must name each axis"},
           {"Expand", input, R"({"shape": [4, 3]})", "does not broadcast"},
           {"Expand", input, "{}", "give the attribute shape"},
           {"Slice", data, R"({"starts": [0]})", "all as attributes"},
           {"Slice", data, R"({"starts": [0], "ends": [1], "steps": [0]})", "no step of 0"},
           {"Slice", data, R"({"starts": [0], "ends": [1], "axes": [2]})", "must be different"},
           {"Concat", R"({"a": [2, 3]})", R"({"axis": 2})", "has no axis 2"},
           {"Concat", R"({"a": [2, 3], "b": [3, 3]})", R"({"axis": 1})", "b [3, 3] may differ"},
           {"Concat", R"({"a": [2], "d": [2]})", R"({"axis": 0})", "without gaps"},
           {"Split", input, R"({"split": [1]})", "do not add up"},
           {"Split", input, R"({"num_outputs": 2})", "the call asks for 1"},
           {"DepthToSpace", image, R"({"blocksize": 2})", "multiple of blocksize squared"},
           {"SpaceToDepth", image, R"({"blocksize": 2})", "multiples of blocksize"},
           {"SpaceToDepth", image, R"({"blocksize": 0})", "positive integer"}}) {
    EXPECT_FAILS(RequestError, message, wgsl_of("ai.onnx." + op, {tensors, attributes})) << op;
  }
}

TEST(ChainPlans, RenderOnlyTheFunctionsThatAreUsed) {
  const std::string wgsl = chain_wgsl({kOneOperand, R"({"chain": [["Elu", "x0", "x0"]]})"});
  EXPECT_THAT(wgsl, testing::AllOf(HasSubstr("fn Elu("), HasSubstr("fn expm1(")));
  EXPECT_THAT(wgsl, testing::AllOf(Not(HasSubstr("fn Gelu(")), Not(HasSubstr("fn erfc_of_size("))));
}

TEST(ChainPlans, TakeWidePacksThroughAlignedViews) {
  const auto copy = [](int offset, DType dtype) {
    const auto view = fmt::format(R"({{"offset": {}, "strides": [32, 1]}})", offset);
    return chain_wgsl(
        {R"({"x0": [4, 32], "into": [4, 32]})",
         fmt::format(R"({{"shape": [4, 16], "views": [{0}], "into_view": {0}}})", view), "",
         dtype});
  };
  for (const char* name : {"in_x0", "out"}) {
    EXPECT_THAT(copy(4, Float32), HasSubstr(fmt::format("{}: array<vec4<f32>>", name)));
    EXPECT_THAT(copy(8, Float16), HasSubstr(fmt::format("{}: array<vec4<u32>>", name)));
    EXPECT_THAT(copy(2, Int64), HasSubstr(fmt::format("{}: array<vec4<u32>>", name)));
    EXPECT_THAT(copy(4, Float16), HasSubstr(fmt::format("{}: array<vec4<f16>>", name)));
    EXPECT_THAT(copy(3, Float32), HasSubstr(fmt::format("{}: array<f32>", name)));
  }
}

/// One shader serves each n, and it has `declaration`.
void expect_one_shader(const std::string& op, const std::function<ChainCall(int n)>& call,
                       const std::string& declaration) {
  const std::string first = wgsl_of(op, call(1));
  EXPECT_THAT(first, HasSubstr(declaration));
  for (const int n : {2, 3, 4, 8, 64, 1001}) EXPECT_EQ(wgsl_of(op, call(n)), first) << n;
}

TEST(ChainPlans, DoNotDependOnVaryingSizesOfDenseOperands) {
  const std::string image = "[false, false, true, true]";
  expect_one_shader(
      "ai.onnx.Relu",
      [&](int n) -> ChainCall {
        return {fmt::format(R"({{"x": [1, 3, {0}, {0}]}})", n), "{}", R"({"x": )" + image + "}"};
      },
      "out: array<f32>");
  expect_one_shader(
      "ai.onnx.Mul",
      [&](int n) -> ChainCall {
        return {fmt::format(R"({{"a": [1, 8, {0}, {0}], "b": [1, 8, 1, 1]}})", n), "{}",
                R"({"a": )" + image + "}"};
      },
      "in_x0: array<vec4<f32>>");
  expect_one_shader(
      "wgk.Chain",
      [](int n) -> ChainCall {
        return {
            fmt::format(R"({{"x0": [{0}, {0}, 8], "x1": [{0}, 1, 1], "x2": [], "y": null}})", n),
            "{}",
            R"({"x0": [true, true, false], "x1": [true, false, false], "y": [true, true, false]})"};
      },
      "in_x0: array<vec4<f32>>");
}

TEST(ChainPlans, DoNotDependOnVaryingSizesOfViews) {
  const auto heads_to_cache = [](int n) -> ChainCall {
    return {
        fmt::format(R"({{"x0": [{}, 128], "into": [2, {}, 64]}})", n, 2 * n),
        fmt::format(R"({{"shape": [2, {0}, 64], "views": [{{"offset": 0, "strides": [64, 128, 1]}}],
                            "into_view": {{"offset": {1}, "strides": [{2}, 64, 1]}}}})",
                    n, 64 * n, 128 * n),
        R"({"x0": [true, false], "into": [false, true, false], "y": [false, true, false]})"};
  };
  expect_one_shader("wgk.Chain", heads_to_cache, "in_x0: array<vec4<f32>>");
  const auto transposition = [](int n) -> ChainCall {
    return {
        fmt::format(R"({{"x0": [8, {}], "y": null}})", n),
        fmt::format(R"({{"shape": [{0}, 8], "views": [{{"offset": 0, "strides": [1, {0}]}}]}})", n),
        R"({"x0": [false, true], "y": [true, false]})"};
  };
  expect_one_shader("wgk.Chain", transposition, "out: array<vec4<f32>>");
}

TEST(MovePlans, DoNotDependOnVaryingSizes) {
  const auto on_rows = [](const char* port, const char* attributes) {
    return [=](int n) -> ChainCall {
      return {fmt::format(R"({{"{}": [2, {}, 64]}})", port, n), attributes,
              fmt::format(R"({{"{}": [false, true, false]}})", port)};
    };
  };
  const std::string packs = "out: array<vec4<u32>>";
  expect_one_shader("ai.onnx.Pad", on_rows("data", R"({"pads": [1, 2], "axes": [1]})"), packs);
  expect_one_shader("ai.onnx.Tile", on_rows("input", R"({"repeats": [3, 1, 1]})"), packs);
  expect_one_shader("ai.onnx.Trilu", on_rows("input", "{}"), packs);
}

}  // namespace
}  // namespace wgk::test
