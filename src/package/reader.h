// Turns the JSON of a strict manifest and its side file into a Manifest.
#pragma once

#include <string_view>
#include <unordered_map>

#include "package/manifest.h"

namespace wgk::package {

/// Far above what published packages use; they keep look-ups by name cheap.
inline constexpr size_t kMaxDeclarations = 256;  // Of ports, attributes, bindings of a pass...
inline constexpr size_t kMaxVariants = 4096;

/// The derive blocks that an expression can see, innermost first.
struct Visible {
  const Derives* block = nullptr;
  const Visible* outer = nullptr;
};

class Reader {
 public:
  Reader(const Json& manifest, const Json& side_file);
  Manifest read() &&;

 private:
  using ByKey = std::unordered_map<std::string_view, const Json*>;

  // read_contract.cpp
  void read_ports();
  void read_port(const Json& json, bool is_output);
  void read_port_notes(const Json& notes);
  void read_attributes();
  static lang::Object read_tunables(const Json& owner);

  // read_formulas.cpp
  bool is_visible(const lang::Name& name, const Visible* visible) const;
  std::string first_unknown_name(const Formula& formula, const Visible& visible) const;
  Formula read_formula(const Json& json, const Visible& visible);
  std::optional<Formula> read_formula_if(const Json& owner, std::string_view key,
                                         const Visible& visible);
  void read_derives(const Json& owner, Derives& block, const Visible* outer);
  lang::Template read_message(const Json& text);
  std::vector<Guard> read_guards(const Json& owner, std::string_view key, Variant* variant);

  // read_variants.cpp
  void read_variants();
  Variant read_variant(const Json& json);
  std::vector<Step> read_steps(const Json& json, const Variant& variant, const Visible& visible);
  Pass read_pass(const Json& json, const Variant& variant, const Visible& outer);

  // read_bindings.cpp
  Binding read_binding(const Json& entry, const Variant& variant, const Visible& visible);
  void read_struct(const Json& fields, Binding& binding, const Visible& visible);
  size_t resolve_resource(const Json& json, const Binding& binding, const Variant& variant) const;
  void check_references(const std::string& text, const Binding& binding,
                        const Visible& visible) const;

  const Json& json_;
  const Json& side_;
  ByKey binding_table_;
  ByKey messages_;
  std::unordered_map<const Json*, lang::Template> parsed_messages_;
  ByKey overwritten_scratch_;
  Manifest manifest_;
  Visible top_{&manifest_.derives};
  ParsedExpressions parsed_;
};

DType read_dtype(const Json& json);
ScalarKind read_scalar_kind(const Json& json, std::string_view name);

/// Refuses a list or object with more than `limit` entries, or an object with a very long key.
std::span<const Json> at_most(std::span<const Json> entries, size_t limit, std::string_view what);

/// Where the name of the `$name` that starts at `dollar` ends.
size_t reference_end(std::string_view text, size_t dollar);

}  // namespace wgk::package
