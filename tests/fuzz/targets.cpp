#include "fuzz/targets.h"

#include <array>
#include <stdexcept>

#include "cases/generators.h"
#include "cases/npy.h"
#include "plan/planner.h"
#include "support/memory_source.h"
#include "support/saved_device.h"

namespace wgk::fuzz {
namespace {

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

/// Has a value of some kind for nearly every name, so that evaluation goes on past the first.
class AnyScope : private lang::Budget, public lang::Scope {
 public:
  AnyScope() : Budget(kSteps), Scope(static_cast<Budget&>(*this)) {}

  const lang::Value* find(const lang::Name& name) const override {
    static const lang::Value values = lang::Value::from(
        Json::parse(R"([0, 1, 4, -3, 2.5, 1e300, true, false, null, "", "f32", "é, b\n c", [],
                        [2, 3, 4], [[1], ["a"]], {"x": [8, 1], "y": "T", "a": {"b": 2}}])",
                    "values")
            .value());
    const auto& list = values.as_list();
    const size_t choice = name.hash % (list.size() + 1);
    return choice < list.size() ? &list[choice] : nullptr;
  }

 private:
  static constexpr uint64_t kSteps = 100'000;  // The real budget would be most of the time.
};

void parse_language(std::string_view input) {
  if (input.find("{{") == std::string_view::npos && input.find("{%") == std::string_view::npos) {
    const auto expression = lang::Expression::parse(std::string(input));
    expression.variables();
    expression.foreign_functions();
    for (const lang::Expression& part : expression.conjuncts()) part.operands();
    expression.evaluate(AnyScope()).describe();
    return;
  }
  const auto loaded = lang::Template::load("main", [&](const std::string& path) {
    return path == "main" ? std::string(input) : package::common_part(path).value_or("");
  });
  const std::string text = loaded.render(AnyScope());
  loaded.origin(AnyScope(), 2, 1);
  require(lang::Template::parse(loaded.text(), "inlined").render(AnyScope()) == text,
          "a template renders the same once its includes are inlined");
}

test::Files split_files(std::string_view input) {
  test::Files files;
  for (size_t at = input.find(kFileMark); at != std::string_view::npos;) {
    const size_t start = at + kFileMark.size();
    at = input.find(kFileMark, start);
    const std::string_view part = input.substr(start, at - start);
    const size_t newline = std::min(part.find('\n'), part.size());
    files[std::string(part.substr(0, newline))] = part.substr(newline);
  }
  return files;
}

void plan_package(std::string_view input) {
  const auto package = test::package_of(split_files(input));
  plan::Planner planner(package, test::saved_h100());
  for (const cases::Case& item : cases::CaseFile::of(*package, "test.json").cases) {
    plan::Request request = item.request(package->manifest(), /*constants=*/true);
    for (const plan::Verdict& verdict : planner.judge(request)) {
      if (!verdict.eligible) continue;
      request.variant = verdict.variant->id;
      planner.plan(request);
    }
  }
}

void parse_cases(std::string_view input) {
  constexpr uint64_t kMostElements = 1024;
  const auto file = cases::CaseFile::parse(Json::parse(input, "cases"), [](const std::string&) {
    return cases::npy_file({DType::Float32, {2}});
  });
  for (const cases::Case& item : file.cases) {
    item.requirements.unmet_by(test::saved_h100());
    for (const auto* tensors : {&item.inputs, &item.outputs}) {
      for (const cases::CaseTensor& tensor : *tensors) {
        if (element_count(tensor.shape) <= kMostElements) cases::generate(tensor, *item.document);
      }
    }
  }
}

void parse_array(std::string_view input) {
  const cases::HostTensor tensor = cases::parse_npy(input, "input");
  if (tensor.size() > 0) tensor.integer(tensor.size() - 1);
  const cases::HostTensor again = cases::parse_npy(cases::npy_file(tensor), "copy");
  require(again.dtype == tensor.dtype && again.shape == tensor.shape && again.bytes == tensor.bytes,
          "an array is read as it was written");
}

}  // namespace

bool Target::accepts(std::string_view input) const {
  try {
    parse(input);
  } catch (const Error&) {
    return false;
  }
  return true;
}

std::span<const Target> targets() {
  static constexpr std::array kTargets{
      Target{"language", parse_language, language_seeds},
      Target{"package", plan_package, package_seeds},
      Target{"cases", parse_cases, case_seeds},
      Target{"npy", parse_array, npy_seeds},
      Target{"onnx", analyse_model, model_seeds},
  };
  return kTargets;
}

}  // namespace wgk::fuzz
