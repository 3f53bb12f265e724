// A pass's bindings: which buffer each one names, and the layout of uniform structs.
#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "package/reader.h"

namespace wgk::package {
namespace {

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kStructAlignment = 16;

uint32_t aligned(uint32_t offset, uint32_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

Access read_access(const Json& json) {
  if (json.string() == "read-only-storage") return Access::Read;
  if (json.string() == "storage") return Access::ReadWrite;
  if (json.string() == "uniform") return Access::Uniform;
  json.fail(fmt::format("unknown buffer kind {}", json_quote(json.string())));
}

/// "u32" or "vec3<f32>".
void read_field_type(const Json& json, UniformField& field) {
  field.type = json.string();
  std::string_view scalar = field.type;
  if (scalar.size() == 9 && scalar.starts_with("vec") && scalar[3] >= '2' && scalar[3] <= '4') {
    field.components = static_cast<uint32_t>(scalar[3] - '0');
    scalar = scalar.substr(5, 3);
  }
  field.scalar = read_scalar_kind(json, scalar);
  if (field.scalar > ScalarKind::F32) json.fail("a uniform holds u32, i32 or f32");
}

}  // namespace

size_t reference_end(std::string_view text, size_t dollar) {
  size_t end = dollar + 1;
  while (end < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_')) {
    ++end;
  }
  return end;
}

Binding Reader::read_binding(const Json& entry, const Variant& variant, const Visible& visible) {
  const Json* json = &entry;
  Json shorthand;
  std::string default_name;
  if (entry.is_string()) {
    default_name = entry.string();
    const auto found = binding_table_.find(default_name);
    if (found == binding_table_.end()) {
      shorthand = Json::object({{"arg", entry}}).placed_at(entry.where());
    }
    json = found == binding_table_.end() ? &shorthand : found->second;
  } else {
    default_name = entry.string_or("arg", entry.string_or("scratch", ""));
  }
  parsed_.allowance.charge_tree(*json);  // Any number of passes may name one entry of the table.
  json->allow_keys("a binding",
                   {"name", "arg", "scratch", "buffer", "elementType", "length", "struct"});

  Binding binding;
  binding.name = json->string_or("name", default_name);
  binding.where = json->where();
  if (binding.name.empty()) json->fail("this binding needs a \"name\"");
  if (const Json* fields = json->find("struct")) {
    read_struct(*fields, binding, visible);
    return binding;
  }

  const size_t resource = resolve_resource(*json, binding, variant);
  binding.resource = resource;
  const bool input = resource < manifest_.ports.size() && !manifest_.ports[resource].is_output;
  const Json* buffer = json->find("buffer");
  binding.access = buffer != nullptr ? read_access(*buffer)
                   : input           ? Access::Read
                                     : Access::ReadWrite;
  binding.element_type = json->string_or("elementType", "");
  if (const Json* length = json->find("length")) {
    binding.length = length->is_string() ? length->string() : std::to_string(length->integer());
  }
  check_references(binding.element_type, binding, visible);
  check_references(binding.length, binding, visible);
  return binding;
}

size_t Reader::resolve_resource(const Json& json, const Binding& binding,
                                const Variant& variant) const {
  const Json* arg = json.find("arg");
  const Json* scratch = json.find("scratch");
  const std::string name = json.string_or("arg", json.string_or("scratch", binding.name));
  if (arg == nullptr) {
    const auto found = std::ranges::find(variant.scratch, name, &Scratch::id);
    if (found != variant.scratch.end()) {
      return manifest_.ports.size() + static_cast<size_t>(found - variant.scratch.begin());
    }
  }
  if (const auto port = manifest_.find_port(name); port && scratch == nullptr) return *port;
  json.fail(fmt::format("the binding {} names {}, which is no {} of the variant {}",
                        json_quote(binding.name), json_quote(name),
                        scratch != nullptr ? "intermediate" : "tensor", json_quote(variant.id)));
}

void Reader::check_references(const std::string& text, const Binding& binding,
                              const Visible& visible) const {
  for (size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at + 1)) {
    const std::string name = text.substr(at + 1, reference_end(text, at) - at - 1);
    if (!is_visible(lang::Name(name), &visible)) {
      binding.where.fail(fmt::format("unknown name {} in the binding {}", json_quote(name),
                                     json_quote(binding.name)));
    }
  }
}

void Reader::read_struct(const Json& fields, Binding& binding, const Visible& visible) {
  binding.access = Access::Uniform;
  std::string members;
  uint32_t end = 0;
  for (const Json& json : at_most(fields.items(), kMaxDeclarations, "uniform fields")) {
    json.allow_keys("a uniform field",
                    {"name", "type", "value", "default", "required", "internal"});
    UniformField& field = binding.fields.emplace_back();
    field.name = json.at("name").string();
    field.where = json.where();
    read_field_type(json.at("type"), field);
    field.value = read_formula_if(json, "value", visible);
    if (const Json* fallback = json.find("default")) field.fallback = *fallback;
    field.offset = aligned(end, kWordBytes * (field.components == 3 ? 4 : field.components));
    end = field.offset + kWordBytes * field.components;
    members += fmt::format("{}{}: {}", members.empty() ? "" : ", ", field.name, field.type);
  }
  binding.uniform_bytes = std::max(aligned(end, kStructAlignment), kStructAlignment);
  for (int pad = 0; end < binding.uniform_bytes; ++pad) {
    const std::string name = fmt::format("_pad{}", pad);
    if (std::ranges::find(binding.fields, name, &UniformField::name) != binding.fields.end()) {
      continue;
    }
    members += fmt::format("{}{}: u32", members.empty() ? "" : ", ", name);
    end += kWordBytes;
  }
  binding.struct_name = binding.name;
  binding.struct_name[0] =
      static_cast<char>(std::toupper(static_cast<unsigned char>(binding.name[0])));
  binding.struct_definition = fmt::format("struct {} {{ {} }};\n", binding.struct_name, members);
}

}  // namespace wgk::package
