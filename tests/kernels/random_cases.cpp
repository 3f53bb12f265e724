#include "kernels/random_cases.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "cases/generators.h"
#include "cases/trial.h"
#include "package/reader.h"
#include "support/devices.h"

namespace wgk::test {
namespace {

DType random_dtype(Draw& draw) {
  const bool has_f16 = best_device().info().features.contains("shader-f16");
  return draw.one_in(2) && has_f16 ? DType::Float16 : DType::Float32;
}

/// Turns a random tensor into a list of its values, of which a few are special. They favour the two
/// ends, where clamped and stray loads land.
void plant_special_values(Draw& draw, Json& tensor, bool extremes) {
  const DType dtype = package::read_dtype(tensor.at("dtype"));
  const cases::HostTensor host = cases::generate(
      {.dtype = dtype, .shape = tensor.at("shape").integers(), .json = &tensor}, tensor);
  const auto count = static_cast<int64_t>(host.size());
  if (count == 0) return;
  Json values = Json::list();
  for (int64_t i = 0; i < count; ++i) values.push(cases::at(host, i));

  const bool half = dtype == DType::Float16;
  const double largest = half ? 65504 : std::numeric_limits<float>::max();
  const double tiny = half ? 0x1p-24 : std::numeric_limits<float>::min();
  for (int64_t left = draw.between(1, 3); left > 0; --left) {
    const auto place =
        draw.among<int64_t>({0, count - 1, draw.between(0, count - 1), draw.between(0, count - 1)});
    if (extremes && draw.one_in(2)) {  // Neighbours, so that windows hold several.
      const double value = draw.among({largest, -largest});
      for (int64_t i = std::max<int64_t>(place - 3, 0); i <= place; ++i)
        values.children()[i] = value;
    } else {
      values.children()[place] =
          draw.among<Json>({"NaN", "Infinity", "-Infinity", "NaN", -0.0, tiny});
    }
  }
  tensor.add("data", Json::object({{"kind", "values"}, {"values", values}}));
}

}  // namespace

int64_t Draw::between(int64_t least, int64_t most) {
  return least + static_cast<int64_t>(cases::scramble(counter_++) % (most - least + 1));
}

Json Draw::tensor(DType dtype, const Shape& shape, double scale) {
  Json json = output_of(dtype, shape);
  json.add("dist", "normal");
  json.add("seed", between(0, 1 << 30));
  json.add("scale", scale);
  return json;
}

Json output_of(DType dtype, const Shape& shape) {
  return Json::object({{"dtype", to_string(dtype)}, {"shape", Json::list(shape)}});
}

Json listed(DType dtype, const Shape& shape, const std::vector<int64_t>& values) {
  Json json = output_of(dtype, shape);
  json.add("data", Json::object({{"kind", "values"}, {"values", Json::list(values)}}));
  return json;
}

void check_random_cases(const std::string& op, int count, const MakeCase& make) {
  count *= std::stoi(environment("WGK_TEST_SCALE").value_or("1"));
  Json list = Json::list();
  for (int seed = 0; seed < count; ++seed) {
    Draw draw(seed);
    const DType dtype = random_dtype(draw);
    list.push(make(draw, dtype)).add("name", "seed-" + std::to_string(seed));
  }
  const auto file = cases::CaseFile::parse(Json::object({{"cases", list}}));

  // Every third case runs on the modest device, and every fourth without constant tensors.
  const auto device_for = [](int seed) { return seed % 3 == 2 ? modest_device() : best_device(); };
  const auto constants_for = [](int seed) { return seed % 4 != 3; };
  std::vector<std::vector<cases::Setting>> settings;
  for (int seed = 0; seed < count; ++seed) {
    ASSERT_EQ(file.cases[seed].unsupported, "");
    settings.push_back(cases::prepare_settings(device_for(seed).kernel(op), file.cases[seed], {},
                                               /*all_variants=*/true, constants_for(seed)));
  }
  for (int seed = 0; seed < count; ++seed) {
    const Device device = device_for(seed);
    cases::Trial trial(device, device.kernel(op), file.cases[seed], constants_for(seed));
    for (const cases::Setting& setting : settings[seed]) {
      const cases::Outcome outcome = trial.check(setting);
      EXPECT_EQ(outcome.status, cases::Status::Passed)
          << setting.variant << ": " << outcome.detail << "\n"
          << list.items()[seed].dump_line();
    }
  }
}

TEST_P(RandomOps, MatchTheReference) {
  check_random_cases(GetParam().id, GetParam().count, GetParam().make);
}

TEST_P(RandomOps, CarrySpecialValuesToTheirOwnOutputs) {
  const RandomOp& op = GetParam();
  // Compiling takes most of the time, so the cases above are each run with several sets of values.
  constexpr int kRound = 12;  // Seeds this far apart get the same device and constants.
  constexpr int kRepeats = 6;
  int turn = 0;
  check_random_cases(op.id, kRound * kRepeats * (op.count / (2 * kRound) + 1),
                     [&](Draw& draw, DType) {
                       Draw same(turn / (kRound * kRepeats) * kRound + turn % kRound);
                       ++turn;
                       Json item = op.make(same, random_dtype(same));
                       item.set("allowNaN", true);
                       // Often only the first input, since a special weight leaves few outputs
                       // finite.
                       bool first = true;
                       for (Json& tensor : item.find("inputs")->children()) {
                         const bool may_be_special =
                             tensor.find("dist") != nullptr && tensor.key() != op.ordinary_input;
                         if (may_be_special && (first || draw.one_in(3))) {
                           plant_special_values(draw, tensor, op.takes_extremes);
                         }
                         first = false;
                       }
                       return item;
                     });
}

TEST_P(RandomOps, MatchTheReferenceWhereSizesVary) {
  const RandomOp& op = GetParam();
  check_random_cases(op.id, op.count / 4, [&](Draw& draw, DType dtype) {
    Json item = op.make(draw, dtype);
    const Json& input = item.at("inputs").members().front();
    Json axes = Json::list();
    while (axes.items().size() < input.at("shape").items().size()) axes.push(!draw.one_in(3));
    Json varies = Json::object({{input.key(), axes}});
    item.ensure("tunables", Json::object()).set("VARIES", std::move(varies));
    return item;
  });
}

}  // namespace wgk::test
