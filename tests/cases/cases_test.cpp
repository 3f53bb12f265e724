// Reading case files, making their data, and judging outputs.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cases/compare.h"
#include "cases/generators.h"

namespace wgk::test {
namespace {

using cases::HostTensor;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Lt;

cases::Case case_with(const std::string& members) {
  const std::string text =
      R"({"fixtureArrays": {"a/b": [7, 8]}, "cases": [{"name": "c", )" + members + "}]}";
  return cases::CaseFile::parse(Json::parse(text, "test.json")).cases.at(0);
}

cases::Case case_of(std::string_view dtype, int count, std::string_view generator) {
  return case_with(fmt::format(R"("outputs": {{"y": {{"dtype": "{}", "shape": [{}], {}}}}})", dtype,
                               count, generator));
}

HostTensor generated(std::string_view dtype, int count, std::string_view generator) {
  const cases::Case item = case_of(dtype, count, generator);
  EXPECT_EQ(item.unsupported, "");
  return cases::generate(item.outputs.at(0), *item.document);
}

std::vector<double> numbers(std::string_view dtype, int count, std::string_view generator) {
  const HostTensor tensor = generated(dtype, count, generator);
  std::vector<double> values(tensor.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = tensor[i];
  return values;
}

TEST(Generators, DataKinds) {
  EXPECT_THAT(numbers("int8", 2,
                      R"("data": {"kind": "values", "values": {"$ref": "#/fixtureArrays/a~1b"}})"),
              ElementsAre(7, 8));
  EXPECT_THAT(numbers("float16", 1, R"("data": {"kind": "constant", "value": 2049})"),
              ElementsAre(2048));
  EXPECT_THAT(numbers("bool", 3, R"("data": {"kind": "cycle", "values": [1, 0]})"),
              ElementsAre(1, 0, 1));
  EXPECT_THAT(numbers("int32", 3, R"("data": {"kind": "linspace", "start": -1.5, "end": 2.5})"),
              ElementsAre(-1, 0, 2));
  EXPECT_THAT(numbers("float32", 1, R"("data": {"kind": "linspace", "start": 3, "end": 9})"),
              ElementsAre(3));
  EXPECT_THAT(numbers("float32", 1, R"("data": {"kind": "negativeInfinity"})"),
              ElementsAre(-HUGE_VAL));
  EXPECT_THAT(
      numbers("float32", 99,
              R"("data": {"kind": "fillFloat32", "sinStep": 1, "cosStep": 2, "offset": 5})"),
      Each(AllOf(Ge(4.8), Lt(5.2))));
  EXPECT_THAT(numbers("float32", 3,
                      R"("data": {"kind": "constant", "value": 1, "nanStart": 1, "nanCount": 1})"),
              ElementsAre(1, testing::IsNan(), 1));
}

TEST(Generators, WhatJsonLacksSurvives) {
  const auto values = numbers(
      "float32", 4, R"("data": {"kind": "values", "values": ["NaN", "Infinity", -0.0, 1e-45]})");
  EXPECT_THAT(values, ElementsAre(testing::IsNan(), HUGE_VAL, 0, 0x1p-149));
  EXPECT_TRUE(std::signbit(values[2]));
  EXPECT_EQ(generated("int64", 1, R"("data": {"kind": "constant", "value": "9223372036854775807"})")
                .integer(0),
            INT64_MAX);
}

TEST(Generators, Distributions) {
  const auto normal = numbers("float32", 20000, R"("dist": "normal", "seed": 1, "scale": 3)");
  EXPECT_NEAR(std::reduce(normal.begin(), normal.end()) / 20000, 0, 0.1);
  EXPECT_NEAR(std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / 20000, 9,
              0.6);
  EXPECT_EQ(numbers("float32", 20000, R"("dist": "normal", "seed": 1, "scale": 3)"), normal);
  EXPECT_NE(numbers("float32", 20000, R"("dist": "normal", "seed": 2, "scale": 3)"), normal);

  const auto expect_range = [](std::string_view dtype, std::string_view dist, double least,
                               double most) {
    const auto [low, high] = std::ranges::minmax(numbers(dtype, 5000, dist));
    EXPECT_NEAR(low, least, 0.01) << dist;
    EXPECT_NEAR(high, most, 0.01) << dist;
  };
  expect_range("float32", R"("dist": "uniform", "scale": 2, "offset": 1)", -1, 3);
  expect_range("float32", R"("dist": "uniform", "signed": false)", 0, 1);
  expect_range("int32", R"("dist": "uniform", "min": -3, "max": 3)", -3, 2);
  expect_range("bool", R"("dist": "uniform")", 0, 1);
  expect_range("float16", R"("dist": "randint", "min": 1, "max": 4)", 1, 3);
  expect_range("uint8", R"("dist": "q4pair")", 0, 255);
  expect_range("int32", R"("dist": "constant", "value": 6)", 6, 6);
  expect_range("float32", R"("dist": "empty")", 0, 0);
  EXPECT_THAT(numbers("int32", 4, R"("dist": "linearMod", "mod": 5, "step": 2)"),
              ElementsAre(0, 2, 4, 1));
}

TEST(CaseFiles, ACaseThatCannotBeReadIsUnsupported) {
  const auto why = [](std::string_view generator) {
    return case_of("float32", 2, generator).unsupported;
  };
  EXPECT_THAT(why(R"("data": {"kind": "novel"})"),
              HasSubstr("test.json:1: unknown generator \"novel\""));
  EXPECT_THAT(why(R"("dist": "novel")"), HasSubstr("unknown dist \"novel\""));
  EXPECT_THAT(why(R"("novel": 1)"), HasSubstr("\"novel\""));
  EXPECT_THAT(why(R"("data": {"kind": "values", "values": [1]})"),
              HasSubstr("1 values are listed for 2"));
  EXPECT_THAT(why(R"("data": {"kind": "cycle", "values": {"$ref": "#/none"}})"),
              HasSubstr("leads nowhere"));
}

TEST(CaseFiles, MetricsSeeVarsShapesAndAttributes) {
  const cases::Case item =
      case_with(R"j("attrs": {"a": 2}, "args": {"n": 1, "k": 7}, "vars": {"n": 5},
    "outputs": {"y": {"dtype": "float32", "shape": [3]}}, "bench": {"metrics": [
      {"type": "gflops", "value": "args.n * numel(shapes.y) * attrs.a + args.k"}]})j");
  EXPECT_EQ(item.metrics.at(0).per_call, 37);
}

TEST(CaseFiles, AnOutputsToleranceOverridesThatOfItsCase) {
  const cases::Case item = case_with(R"("tolerance": 1, "relTolerance": 2,
    "outputs": {"y": {"dtype": "float32", "shape": [], "tolerance": 3}})");
  EXPECT_EQ(item.outputs.at(0).tolerance.absolute, 3);
  EXPECT_EQ(item.outputs.at(0).tolerance.relative, 2);
}

bool accepted(double actual, double expected, const cases::Tolerance& tolerance = {},
              DType dtype = DType::Float32) {
  HostTensor first(dtype, {1});
  HostTensor second(dtype, {1});
  first.set(0, actual);
  second.set(0, expected);
  return !cases::compare_with_data(first, second, tolerance);
}

TEST(Comparison, FollowsTheRulesOfTheFormat) {
  const double nan = std::nan("");
  EXPECT_TRUE(accepted(0.0, -0.0));
  EXPECT_FALSE(accepted(1 + 0x1p-23, 1, {.absolute = 0}));
  EXPECT_TRUE(accepted(7, 4, {1, 0.5}));
  EXPECT_FALSE(accepted(7.01, 4, {1, 0.5}));
  EXPECT_TRUE(accepted(HUGE_VAL, HUGE_VAL));
  EXPECT_FALSE(accepted(1e38, HUGE_VAL, {1, 1}));
  EXPECT_FALSE(accepted(nan, nan));
  EXPECT_TRUE(accepted(nan, nan, {.allow_nan = true}));
  EXPECT_FALSE(accepted(nan, 1, {9, 9, true}));
  EXPECT_FALSE(accepted(2, 1, {9, 9}, DType::Int32));
}

TEST(Comparison, WithNoToleranceAFloatMayBeOffByWhatWgslAllows) {
  EXPECT_TRUE(accepted(-3 - 5 * 0x1p-22, -3));
  EXPECT_FALSE(accepted(-3 - 6 * 0x1p-22, -3));
  EXPECT_TRUE(accepted(1 + 5 * 0x1p-10, 1, {}, DType::Float16));
  EXPECT_FALSE(accepted(1 + 6 * 0x1p-10, 1, {}, DType::Float16));
  EXPECT_TRUE(accepted(0, 0x1p-127));
  EXPECT_FALSE(accepted(0, 0x1p-126));
  EXPECT_FALSE(accepted(0, 0x1p-127, {.absolute = 0}));
  EXPECT_FALSE(accepted(0x1p-127, 0));
  EXPECT_FALSE(accepted(65504, HUGE_VAL, {}, DType::Float16));
  EXPECT_FALSE(accepted(1 + 0x1p-23, 1, {.relative = 0}));
  EXPECT_FALSE(accepted((1 << 30) + 1, 1 << 30, {}, DType::Int32));
}

TEST(Comparison, Int64IsExactBeyondWhatADoubleHolds) {
  HostTensor first(DType::Int64, {1, 2});
  HostTensor second = first;
  first.set_integer(1, INT64_MAX);
  second.set_integer(1, INT64_MAX - 1);
  EXPECT_THAT(cases::compare_with_data(first, second, {}).value_or(""),
              HasSubstr("1 of 2 elements differ; at [0, 1]"));
}

TEST(Comparison, AReferenceAllowsRoundingButNoMoreAndSamplingMissesNoNan) {
  HostTensor actual(DType::Float32, {100000});
  const auto fault = [&](cases::Expected expected) {
    return cases::compare_with_reference(actual, [=](int64_t) { return expected; }, {}, 64);
  };
  EXPECT_FALSE(fault({1e-7, 1}));
  EXPECT_TRUE(fault({1e-4, 1}));
  EXPECT_TRUE(fault({1e-7, 0}));
  actual.set(54321, std::nan(""));
  EXPECT_THAT(fault({0, 1}).value_or(""), HasSubstr("at [54321]"));
}

}  // namespace
}  // namespace wgk::test
