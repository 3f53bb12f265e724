#include "cases/case.h"

#include <functional>

#include "base/fail.h"
#include "base/text.h"
#include "cases/files.h"
#include "cases/generators.h"
#include "cases/npy.h"
#include "package/reader.h"
#include "plan/numbers.h"

namespace wgk::cases {
namespace {

Tolerance read_tolerance(const Json& json, Tolerance tolerance) {
  if (const Json* bound = json.find("tolerance")) tolerance.absolute = bound->number();
  if (const Json* bound = json.find("relTolerance")) tolerance.relative = bound->number();
  tolerance.allow_nan = json.boolean_or("allowNaN", tolerance.allow_nan);
  return tolerance;
}

/// The .npy files of one case file, each read once.
class Arrays {
 public:
  explicit Arrays(const lang::ReadFile& read) : read_(read) {}

  /// Null if the tensor names no file.
  std::shared_ptr<const HostTensor> of(const Json& tensor) {
    const Json* data = tensor.find("data");
    if (data == nullptr) return nullptr;
    if (data->string_or("kind", "") != "npy") return nullptr;
    data->allow_keys("a .npy file's entry", {"kind", "file"});
    const Json& file = data->at("file");
    if (!read_) file.fail("these cases have no folder to read a file from");
    auto& array = loaded_[file.string()];
    try {
      if (!array)
        array = std::make_shared<HostTensor>(parse_npy(read_(file.string()), file.string()));
    } catch (const Error& error) {
      file.fail(error.what());
    }
    return array;
  }

 private:
  const lang::ReadFile& read_;
  std::map<std::string, std::shared_ptr<const HostTensor>> loaded_;
};

/// A .npy file's dtype and shape need not be stated, and must be its own if they are.
CaseTensor read_tensor(const Json& json, const Tolerance& tolerance, Arrays& arrays) {
  const auto array = arrays.of(json);
  CaseTensor tensor{
      json.key(),
      array && !json.find("dtype") ? array->dtype : package::read_dtype(json.at("dtype")),
      array && !json.find("shape") ? array->shape : json.at("shape").integers(),
      read_tolerance(json, tolerance),
      &json,
      array};
  if (array && (array->dtype != tensor.dtype || array->shape != tensor.shape)) {
    json.fail(fmt::format("{} is {} {}, but {} holds {} {}", tensor.name, to_string(tensor.dtype),
                          shape_text(tensor.shape), json.at("data").at("file").string(),
                          to_string(array->dtype), shape_text(array->shape)));
  }
  return tensor;
}

std::vector<CaseTensor> read_tensors(std::span<const Json> members, const Tolerance& tolerance,
                                     const Json& document, Arrays& arrays) {
  std::vector<CaseTensor> tensors;
  for (const Json& json : package::at_most(members, package::kMaxDeclarations, "tensors")) {
    json.allow_keys("a case's tensor",
                    {"dtype", "shape", "data", "tolerance", "relTolerance", "allowNaN", "dist",
                     "seed", "scale", "offset", "signed", "min", "max", "mod", "step", "value"});
    tensors.push_back(read_tensor(json, tolerance, arrays));
    try {
      element_count(tensors.back().shape);
    } catch (const RequestError& error) {
      json.fail(error.what());
    }
    check_generator(tensors.back(), document);
  }
  return tensors;
}

std::vector<Metric> read_metrics(const Json& json, const Case& item) {
  const Json* bench = json.find("bench");
  if (bench == nullptr) return {};
  bench->allow_keys("\"bench\"", {"primary", "metrics"});
  lang::Object shapes;
  for (const auto* tensors : {&item.inputs, &item.outputs}) {
    for (const CaseTensor& tensor : *tensors) {
      shapes.emplace_back(tensor.name, plan::shape_value(tensor.shape));
    }
  }
  Json args{Value(item.args)};
  for (const Json& variable : json.members_of("vars")) args.set(variable.key(), variable);
  lang::Budget budget;
  const lang::ObjectScope scope(budget, {{"shapes", lang::Value::object(std::move(shapes))},
                                         {"args", lang::Value::from(args.value())},
                                         {"attrs", lang::Value::from(item.attributes)}});
  package::ParsedExpressions parsed;
  std::vector<Metric> metrics;
  for (const Json& metric : bench->items_of("metrics")) {
    metric.allow_keys("a metric", {"type", "value", "name", "provenance"});
    const std::string& type = metric.at("type").string();
    if (type != "bandwidth" && type != "gflops") {
      metric.fail(fmt::format("unknown metric type {}", json_quote(type)));
    }
    const lang::Value value = package::Formula(metric.at("value"), parsed).evaluate(scope);
    if (!value.is_number()) metric.fail(fmt::format("this metric is {}", value.describe()));
    metrics.push_back({metric.string_or("name", type), type, value.as_number()});
  }
  return metrics;
}

void read_case(const Json& json, const Json& document, Arrays& arrays, Case& item) {
  json.allow_keys(
      "a case", {"name", "inputs", "outputs", "attrs", "args", "tunables", "provenance", "skipGpu",
                 "tolerance", "relTolerance", "allowNaN", "requires", "preset", "vars", "bench"});
  item.preset = json.string_or("preset", "");
  const Tolerance tolerance = read_tolerance(json, {});
  item.inputs = read_tensors(json.members_of("inputs"), tolerance, document, arrays);
  item.outputs = read_tensors(json.at("outputs").members(), tolerance, document, arrays);
  item.attributes = json.values_of("attrs");
  item.args = json.values_of("args");
  item.tunables = json.values_of("tunables");
  item.requirements = package::Requirements::read(json.find("requires"));
  item.metrics = read_metrics(json, item);
  if (const Json* skip = json.find("skipGpu")) {
    item.skip_reason = "skipGpu: " + skip->string_or("reason", "no reason given");
  }
}

}  // namespace

plan::Request Case::request(const package::Manifest& manifest, bool constants) const {
  plan::Request result{{}, attributes, args, tunables, {}};
  result.tensors.resize(manifest.ports.size());
  for (const CaseTensor& output : outputs) {
    const size_t port = manifest.output(output.name);
    if (!manifest.ports[port].is_input) result.tensors[port] = {output.dtype, output.shape};
  }
  for (const CaseTensor& input : inputs) {
    const size_t port = manifest.input(input.name);
    result.tensors[port] = {input.dtype, input.shape,
                            constants && manifest.ports[port].usually_constant};
  }
  return result;
}

CaseFile CaseFile::parse(Json json, const lang::ReadFile& read) {
  const auto document = std::make_shared<const Json>(std::move(json));
  document->allow_keys("a case file", {"cases", "fixtureArrays", "op", "tunableSpace", "$schema"});
  CaseFile file;
  for (const Json& tunable : document->members_of("tunableSpace")) {
    file.tunable_space.push_back({tunable.key(), Json::list(tunable.items()).value()});
  }
  Arrays arrays(read);
  for (const Json& entry : document->at("cases").items()) {
    Case item{.name = entry.at("name").string(), .document = document};
    try {
      read_case(entry, *document, arrays, item);
    } catch (const PackageError& error) {
      item = {.name = item.name, .unsupported = error.what()};
    }
    file.cases.push_back(std::move(item));
  }
  return file;
}

CaseFile CaseFile::load(const fs::path& path) {
  const Files files(path.parent_path());
  return parse(files.document(path.filename().string()), std::bind_front(&Files::read, &files));
}

CaseFile CaseFile::of(const package::Package& package, const std::string& file) {
  if (!exists(package, file)) {
    fail<PackageError>("{} is missing; name a case file with --cases",
                       package.source().label(file));
  }
  const Files files(package.source());
  return parse(files.document(file), std::bind_front(&Files::read, &files));
}

bool CaseFile::exists(const package::Package& package, const std::string& file) {
  return Files(package.source()).find(file).has_value();
}

}  // namespace wgk::cases
