#include "support.h"

namespace wgk::lang::test {
namespace {

constexpr std::string_view kShapeScope = R"({"s": [2, 3, 5], "o": {"k": null}})";

TEST(LangBuiltins, Numbers) {
  expect_values(
      {{"ceil(2.1)", "3"},     {"floor(-2.1)", "-3"},      {"ceil(1 / 0)", "Infinity"},
       {"floor(o.x)", "NaN"},  {"min(3, 1.0, 2)", "1"},    {"max(1, 2, 3, 4, 5, 6, 7)", "7"},
       {"max(o.x, 1)", "NaN"}, {"min(1, o.x)", "NaN"},     {"min(none, 1)", "0"},
       {"pow(2, 10)", "1024"}, {"pow(2, -1)", "0.5"},      {"pow(1, o.x)", "NaN"},
       {"ceilDiv(7, 2)", "4"}, {"ceilDiv(1.5, 0.5)", "3"}, {"ceilDiv(1, 0)", "Infinity"},
       {"pow2ceil(0)", "1"},   {"pow2ceil(4.5)", "8"},     {"pow2ceil(1024)", "1024"},
       {"log2ceil(1)", "0"},   {"log2ceil(8)", "3"},       {"log2ceil(9)", "4"}},
      kShapeScope);
}

TEST(LangBuiltins, AxesWrap) {
  expect_values({{"numel(s)", "30"},
                 {"numel([])", "1"},
                 {"rank(s)", "3"},
                 {"dim(s, -1)", "5"},
                 {"dim(s, 3)", "2"},
                 {"dim(s, -7)", "5"},
                 {"dim([], 0)", "none"},
                 {"dim(s, o.x)", "none"},
                 {"dim(s, 1 / 0)", "none"},
                 {"cols(s, 1)", "3"},
                 {"rows(s, 1)", "10"},
                 {"outer(s, -1)", "6"},
                 {"inner(s, 0)", "15"},
                 {"inner([], 0)", "1"},
                 {"hasAxis([-1], 2, 3)", "true"},
                 {"hasAxis([0], -3, 3)", "true"},
                 {"hasAxis([], 0, 3)", "false"},
                 {"axisValue([7, 8], [0, -1], 2, 3, 1)", "8"},
                 {"axisValue([7, 8], [0, -1], 1, 3, 1.0)", "1"}},
                kShapeScope);
}

TEST(LangBuiltins, Shapes) {
  expect_values({{"sameShape(s, [2, 3, 5.0])", "true"},
                 {"sameShape(s, [2, 3])", "false"},
                 {"broadcastable([3, 1], s)", "true"},
                 {"broadcastable(s, [3, 5])", "false"},
                 {"broadcastable([5], [1])", "false"},
                 {"prefix(s, 1)", "[2]"},
                 {"suffix(s, 1)", "[3, 5]"},
                 {"suffix(s, 4)", "[]"},
                 {"broadcastShape([3, 1], [2, 1, 0])", "[2, 3, 0]"},
                 {"matmulShape([7, 1, 2, 3], [4, 3, 5])", "[7, 4, 2, 5]"},
                 {"matmulShape([3], s)", "[2, 5]"},
                 {"matmulShape(s, [5])", "[2, 3]"},
                 {"matmulShape([3], [3])", "[]"},
                 {"moveAxis(s, 0, -1)", "[3, 5, 2]"},
                 {"moveAxis(s, -1, 1)", "[2, 5, 3]"},
                 {"permuteShape(s, [2, 0, 1])", "[5, 2, 3]"},
                 {"reversedAxes(3)", "[2, 1, 0]"},
                 {"reversedAxes(0)", "[]"},
                 {"isUniqueIntList([1, -1], -2, 2)", "true"},
                 {"isUniqueIntList([1, 1], 0, 2)", "false"},
                 {"isUniqueIntList([2], 0, 2)", "false"},
                 {"isUniqueIntList([0.5], 0, 2)", "false"},
                 {"isUniqueIntList([0, 1], 0, 2, 1)", "false"},
                 {"isUniqueIntList(o.x, 0, 2)", "false"}},
                kShapeScope);
}

TEST(LangBuiltins, ChoicesAndDtypes) {
  expect_values({{"has(o, 'k')", "true"},
                 {"has(o, 'keys')", "false"},
                 {"has(o.x, 'k')", "false"},
                 {"pick([[false, 1], [true, 4 / 2], [true, 3]], 0)", "2"},
                 {"pick([], [1.0])", "[1]"},
                 {"dtypeBytes('f16')", "2"},
                 {"dtypeBytes('bool')", "4"},
                 {"dtypeBytes('int64')", "8"},
                 {"dtypeBytes('vec2<u32>')", "8"},
                 {"onnxDtypeCode('float32')", "1"},
                 {"onnxDtypeCode('float16')", "10"}},
                kShapeScope);
}

TEST(LangBuiltins, ArgumentsAreCountedAtLoadEvenInABranchNotTaken) {
  for (const auto& [call, message] :
       Cases{{"hasAxis([1], 1)", "hasAxis takes 3 arguments, got 2"},
             {"ceil()", "ceil takes 1 argument, got 0"},
             {"isUniqueIntList(1)", "isUniqueIntList takes 3 to 4 arguments, got 1"},
             {"f16Ok()", "f16Ok takes 1 argument, got 0"},
             {"1 | abs(2)", "abs takes 0 arguments, got 1"},
             {"[] | map", "map takes 1 to 2 arguments, got 0"},
             {"1 is eq", "eq takes 1 argument, got 0"}}) {
    const std::string source = std::string("1 if true else ") + call;
    EXPECT_EQ(error_of([&] { Expression::parse(source); }),
              std::string(message) + " at column 16 of `" + source + "`");
    EXPECT_EQ(error_of([&] { Template::parse("\n{{ " + source + " }}", "t"); }),
              std::string("t:2: ") + message);
  }
  EXPECT_EQ(rendered("{% macro dim(a) %}{{ a }}{% endmacro %}{{ dim(7) }}"), "7");
}

TEST(LangBuiltins, ErrorsShowTheCall) {
  expect_eval_errors(
      {{"dim(*[s])", "dim([2, 3, 5]): takes 2 arguments, got 1"},
       {"ceil(*[])", "ceil(): takes 1 argument, got 0"},
       {"isUniqueIntList(*[1])", "isUniqueIntList(1): takes 3 to 4 arguments, got 1"},
       {"ceil(x=1)", "ceil(): takes no argument 'x'"},
       {"ceil('a')", R"(ceil("a"): expected a number, got "a")"},
       {"numel(o.x)", "numel(undefined): expected a list, got undefined"},
       {"broadcastShape([2], [3])", "broadcastShape([2], [3]): cannot broadcast 2 with 3"},
       {"matmulShape([2], [3])", "matmulShape([2], [3]): the inner sizes differ"},
       {"permuteShape([2], [1])", "permuteShape([2], [1]): a shape of rank 1 has no axis 1"},
       {"moveAxis([], 0, 0)", "moveAxis([], 0, 0): a shape of rank 0 has no axis 0"},
       {"reversedAxes(o.x)", "reversedAxes(undefined): expected a rank, got undefined"},
       {"pick([1], 0)", "pick([1], 0): expected a [condition, value] pair, got 1"},
       {"dtypeBytes('f64')", R"(dtypeBytes("f64"): expected a dtype, got "f64")"}},
      kShapeScope);
}

}  // namespace
}  // namespace wgk::lang::test
