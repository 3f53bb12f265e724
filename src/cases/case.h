// test.json and bench.json.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "cases/host_tensor.h"
#include "package/package.h"
#include "plan/plan.h"

namespace wgk::cases {

/// A float passes if it is within absolute + relative * |expected|.
struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
  bool allow_nan = false;
};

struct CaseTensor {
  std::string name;
  DType dtype = DType::Float32;
  Shape shape;
  Tolerance tolerance;
  const Json* json = nullptr;               ///< With its generator, inside Case::document.
  std::shared_ptr<const HostTensor> array;  ///< The content, if it comes from a .npy file.

  bool has_data() const { return json->find("data") != nullptr; }
};

struct Metric {
  std::string name;
  std::string type;  ///< "bandwidth" counts bytes, and "gflops" operations.
  double per_call = 0;
};

struct Case {
  std::string name;
  std::string preset;
  std::vector<CaseTensor> inputs;
  std::vector<CaseTensor> outputs;
  Values attributes;
  Values args;
  Values tunables;
  package::Requirements requirements;
  std::vector<Metric> metrics;
  std::string skip_reason;
  /// Why it could not be read, such as an unknown key or generator. Then only `name` is set.
  std::string unsupported;

  std::shared_ptr<const Json> document;

  /// With `constants`, the inputs that are usually constant are marked so.
  plan::Request request(const package::Manifest& manifest, bool constants) const;
};

struct CaseFile {
  std::vector<Case> cases;
  Values tunable_space;  ///< Each value is a list.

  /// `read` gives the .npy files that cases name.
  static CaseFile parse(Json json, const lang::ReadFile& read = {});
  static CaseFile load(const fs::path& path);
  /// The package's own test.json or bench.json. Throws PackageError if it has none.
  static CaseFile of(const package::Package& package, const std::string& file);
  static bool exists(const package::Package& package, const std::string& file);
};

}  // namespace wgk::cases
