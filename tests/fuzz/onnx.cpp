// The reader of ONNX files, with all that the host then works out from them.
#include "fuzz/targets.h"
#include "graph/analyse.h"
#include "graph/passes.h"
#include "onnx/import.h"
#include "support/onnx_writer.h"

namespace wgk::fuzz {

void analyse_model(std::string_view input) {
  const auto bytes = std::as_bytes(std::span(input));
  const auto file = std::make_shared<const onnx::File>(std::vector(bytes.begin(), bytes.end()));
  graph::Model model = onnx::import_model(file, {}, "input").model;
  // With no device, the nodes that need a package are refused.
  graph::Catalog catalog([](const std::string&) -> Kernel { throw RequestError("no device"); });
  graph::prune(model);
  const std::vector<graph::Refusal> refusals = graph::analyse(model, catalog);
  if (!refusals.empty()) graph::refuse_model(model, refusals);
}

std::vector<std::string> model_seeds() {
  using test::onnx_attribute, test::onnx_integers, test::onnx_node;
  const test::Texts constants{onnx_integers("zero", {0}), onnx_integers("one", {1}),
                              onnx_integers("last", {-1}), onnx_integers("pair", {2, 2})};
  const std::string axis = onnx_attribute("axis", 0);
  const std::string function = test::Message()
                                   .add(1, "Twice")
                                   .add(4, "a")
                                   .add(5, "b")
                                   .add(10, "my")
                                   .add(7, onnx_node("Concat", {"a", "a"}, {"b"}, {axis}));
  const std::vector<test::Texts> graphs{
      {onnx_node("Shape", {"x"}, {"s"}), onnx_node("Gather", {"s", "zero"}, {"n"}),
       onnx_node("Concat", {"n", "last", "one"}, {"t"}, {axis}),
       onnx_node("Reshape", {"x", "t"}, {"y"})},
      {onnx_node("Slice", {"x", "last", "zero", "one", "last"}, {"s"}),
       onnx_node("Transpose", {"s"}, {"y"})},
      {onnx_node("Split", {"x", "pair"}, {"a", "b"}, {onnx_attribute("axis", 1)}),
       onnx_node("Flatten", {"b"}, {"f"}), onnx_node("Unsqueeze", {"f", "one"}, {"y"})},
      {onnx_node("ReduceProd", {"pair"}, {"p"}), onnx_node("Range", {"zero", "p", "one"}, {"r"}),
       onnx_node("Mod", {"r", "p"}, {"m"}), onnx_node("Less", {"m", "one"}, {"c"}),
       onnx_node("Where", {"c", "p", "one"}, {"w"}),
       onnx_node("Slice", {"w", "one", "last"}, {"t"}), onnx_node("ConstantOfShape", {"t"}, {"k"}),
       onnx_node("Shape", {"k"}, {"s"}), onnx_node("Expand", {"x", "s"}, {"y"})},
      {onnx_node("Twice", {"pair"}, {"p"}, {}, "my"), onnx_node("Div", {"p", "p"}, {"q"}),
       onnx_node("Expand", {"x", "q"}, {"e"}), onnx_node("Squeeze", {"e", "zero"}, {"y"})}};
  std::vector<std::string> seeds;
  seeds.reserve(graphs.size());
  for (const test::Texts& nodes : graphs) {
    seeds.push_back(test::onnx_file({test::onnx_port("x", {-1, 4, 6})},
                                    {test::onnx_port("y", {-1, -1, -1})}, nodes, constants,
                                    {function}));
  }
  return seeds;
}

}  // namespace wgk::fuzz
