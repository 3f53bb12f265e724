#include "plan/contract.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/text.h"
#include "plan/guards.h"
#include "plan/numbers.h"

namespace wgk::plan {
namespace {

using package::Builtin;
using package::Port;
using package::ScalarKind;

void put(lang::Object& object, const std::string& name, lang::Value value) {
  const auto found = std::ranges::find(object, name, &lang::Object::value_type::first);
  if (found == object.end()) {
    object.emplace_back(name, std::move(value));
  } else {
    found->second = std::move(value);
  }
}

const Value* value_named(const Values& values, std::string_view name) {
  const Value* last = nullptr;
  for (const Value::Member& member : values) {
    if (member.name == name) last = &member.value;
  }
  return last;
}

template <class Declared>
void refuse_unknown(const Values& given, const std::vector<Declared>& declared,
                    std::string_view kind) {
  for (const Value::Member& member : given) {
    if (std::ranges::find(declared, member.name, &Declared::name) == declared.end()) {
      fail<RequestError>("there is no {} {}; the {}s are {}", kind, json_quote(member.name), kind,
                         list_text(declared, [](const Declared& item) { return item.name; }));
    }
  }
}

/// A boolean also matches 0 or 1, as it does in expressions.
bool is_allowed(const Value& given, const std::vector<Json>& allowed) {
  const Json json(given);
  const std::string text = json.dump_line();
  const bool* flag = std::get_if<bool>(&given.data());
  return std::ranges::any_of(allowed, [&](const Json& choice) {
    if (flag != nullptr && choice.is_number()) return choice.number() == (*flag ? 1 : 0);
    return choice.dump_line() == text;
  });
}

bool fits(const lang::Value& value, ScalarKind kind) {
  if (kind == ScalarKind::Bool) return value.is_boolean();
  if (kind == ScalarKind::String) return value.is_string();
  return scalar_bits(value, kind) &&
         std::abs(value.as_number()) <= std::numeric_limits<float>::max();
}

lang::Value text_value(std::string_view text) { return lang::Value::string(std::string(text)); }

/// What expressions call a dtype. Made once, since each plan needs them for every tensor.
struct DTypeNames {
  lang::Value full;
  lang::Value wgsl;
};

const DTypeNames& names_of(DType dtype) {
  static const auto table = [] {
    std::array<DTypeNames, static_cast<size_t>(DType::Int64) + 1> names;
    for (size_t i = 0; i < names.size(); ++i) {
      const auto each = static_cast<DType>(i);
      names[i] = {text_value(to_string(each)), text_value(wgsl_type(each))};
    }
    return names;
  }();
  return table.at(static_cast<size_t>(dtype));
}

const lang::Value* unsettled_named(const Request& request, const std::string& name) {
  const auto found = std::ranges::find(request.unsettled, name, &lang::Object::value_type::first);
  return found != request.unsettled.end() ? &found->second : nullptr;
}

}  // namespace

Contract::Contract(const package::Manifest& manifest, const Builtins& device,
                   const Request& request)
    : manifest_(manifest),
      request_(request),
      builtins_(&device),
      scope_(budget_, manifest.derives, builtins_),
      tensors_(manifest.ports.size()),
      logical_(manifest.ports.size()) {
  builtins_.set(Builtin::Attrs, attributes());
  builtins_.set(Builtin::Args, args());
  builtins_.set(Builtin::Tunables, tunables({}));
  settle_inputs();
  publish_tensors();
  check_ranks(true);
  settle_outputs();
  try {
    compute_output_shapes();
  } catch (const Error&) {
    // A guard that the inputs break says more than the shape that it spoiled.
    check_guards(true);
    throw;
  }
  publish_tensors();
}

bool Contract::meets_guards() const {
  return std::ranges::all_of(manifest_.when, [&](auto& guard) { return holds(guard, scope_); });
}

void Contract::enforce() const {
  check_guards(false);
  check_ranks(false);
}

lang::Value Contract::attributes() const {
  refuse_unknown(request_.attributes, manifest_.attributes, "attribute");
  lang::Object values;
  for (const package::Attribute& attribute : manifest_.attributes) {
    if (const lang::Value* symbolic = unsettled_named(request_, attribute.name)) {
      values.emplace_back(attribute.name, *symbolic);
    } else if (const Value* given = value_named(request_.attributes, attribute.name)) {
      if (attribute.allowed && !is_allowed(*given, *attribute.allowed)) {
        fail<RequestError>("{} must be one of {}, got {}", attribute.name,
                           list_text(*attribute.allowed, std::mem_fn(&Json::dump_line)),
                           Json(*given).dump_line());
      }
      values.emplace_back(attribute.name, lang::Value::from(*given));
    } else if (attribute.required) {
      fail<RequestError>("the attribute {} is required", attribute.name);
    } else if (attribute.default_value) {
      values.emplace_back(attribute.name, lang::Value::from(attribute.default_value->value()));
    }
  }
  return lang::Value::object(std::move(values));
}

lang::Value Contract::args() const {
  constexpr std::array kKinds{"a u32", "an i32", "a finite f32", "a boolean", "a string"};
  refuse_unknown(request_.args, manifest_.args, "arg");
  lang::Object values;
  for (const package::Arg& arg : manifest_.args) {
    const Value* given = value_named(request_.args, arg.name);
    if (given == nullptr) {
      const bool symbolic = unsettled_named(request_, arg.name) != nullptr;
      if (symbolic) values.emplace_back(arg.name, lang::Value::symbol());
      if (arg.required && !symbolic) fail<RequestError>("the arg {} is required", arg.name);
      continue;
    }
    const lang::Value& value = values.emplace_back(arg.name, lang::Value::from(*given)).second;
    if (!fits(value, arg.kind)) {
      fail<RequestError>("the arg {} must be {}, got {}", arg.name,
                         kKinds[static_cast<size_t>(arg.kind)], value.describe());
    }
  }
  return lang::Value::object(std::move(values));
}

lang::Value Contract::tunables(const lang::Object& variant_defaults) const {
  lang::Object values = manifest_.tunables;
  for (const auto& [name, value] : variant_defaults) put(values, name, value);
  for (const auto& [name, value] : request_.tunables) put(values, name, lang::Value::from(value));
  // Facts about the tensors travel as tunables, which other runtimes simply leave undefined.
  lang::Object constant;
  lang::Object shared;
  lang::Object views;
  for (size_t i = 0; i < manifest_.ports.size(); ++i) {
    const auto& tensor = request_.tensors[i];
    const std::string& name = manifest_.ports[i].name;
    if (tensor && tensor->constant) constant.emplace_back(name, lang::Value::boolean(true));
    if (tensor && tensor->shared) shared.emplace_back(name, lang::Value::boolean(true));
    if (tensor && tensor->view)
      views.emplace_back(name, lang::Value::object(members_of(*tensor->view)));
  }
  lang::Object varying;
  for (size_t i = 0; i < request_.varies.size(); ++i) {
    lang::List axes;
    for (const bool varies : request_.varies[i]) axes.push_back(lang::Value::boolean(varies));
    if (!axes.empty()) varying.emplace_back(manifest_.ports[i].name, lang::Value::list(axes));
  }
  if (!varying.empty()) put(values, "VARIES", lang::Value::object(std::move(varying)));
  if (!views.empty()) put(values, "VIEWS", lang::Value::object(std::move(views)));
  for (const auto& member : values) scope_.budget().spend_on_member(member.first);
  put(values, "CONSTANT", lang::Value::object(std::move(constant)));
  put(values, "SHARED", lang::Value::object(std::move(shared)));
  return lang::Value::object(std::move(values));
}

Builtins Contract::builtins_for(const package::Variant& variant) const {
  scope_.budget().spend_on_text(variant.id.size());
  Builtins builtins(&builtins_);
  if (!variant.tunables.empty()) builtins.set(Builtin::Tunables, tunables(variant.tunables));
  builtins.set(Builtin::Variant,
               lang::Value::object({{"id", text_value(variant.id)},
                                    {"priority", lang::Value::number(variant.priority)}}));
  return builtins;
}

TensorLayout Contract::typed(size_t index, DType dtype) {
  const Port& port = manifest_.ports[index];
  const auto allows = [&](DType wanted) {
    return std::ranges::find(port.dtypes, wanted) != port.dtypes.end();
  };
  const DType narrowed = stored_dtype(DType::Int64, port.form_for(DType::Int64));
  logical_[index] = !allows(dtype) && dtype == narrowed ? DType::Int64 : dtype;
  if (!allows(logical_[index])) {
    std::vector<DType> choices = port.dtypes;
    if (allows(DType::Int64) && !allows(narrowed)) choices.push_back(narrowed);
    fail<RequestError>("{} must have one of the dtypes {}, got {}", port.name,
                       list_text(choices, [](DType choice) { return to_string(choice); }),
                       to_string(dtype));
  }
  for (size_t other = 0; other < tensors_.size() && !port.type_variable.empty(); ++other) {
    const auto& tensor = tensors_[other];
    if (tensor && manifest_.ports[other].type_variable == port.type_variable &&
        logical_[other] != logical_[index]) {
      fail<RequestError>("{} and {} must have the same dtype, got {} and {}",
                         manifest_.ports[other].name, port.name, to_string(tensor->dtype),
                         to_string(dtype));
    }
  }
  const auto& given = request_.tensors[index];
  return {dtype, port.form_for(dtype), {}, given && given->view ? given->view->capacity : 0};
}

void Contract::settle_inputs() {
  for (size_t i = 0; i < tensors_.size() && manifest_.ports[i].is_input; ++i) {
    const auto& given = request_.tensors[i];
    if (given && given->dtype && given->shape) {
      TensorLayout layout = typed(i, *given->dtype);
      layout.shape = *given->shape;
      tensors_[i] = std::move(layout);
    } else if (!manifest_.ports[i].optional) {
      fail<RequestError>("the input {} is required", manifest_.ports[i].name);
    }
  }
}

DType Contract::output_dtype(size_t index) const {
  const Port& port = manifest_.ports[index];
  if (const auto& given = request_.tensors[index]; given && given->dtype) return *given->dtype;
  for (size_t other = 0; other < tensors_.size() && !port.type_variable.empty(); ++other) {
    if (tensors_[other] && manifest_.ports[other].type_variable == port.type_variable) {
      return logical_[other];
    }
  }
  if (port.dtypes.size() == 1) return port.dtypes[0];
  if (port.may_share && tensors_[0]) return logical_[0];  // A state that starts with this call.
  fail<RequestError>("the caller must give the dtype of the output {}", port.name);
}

void Contract::settle_outputs() {
  for (size_t i = 0; i < tensors_.size(); ++i) {
    const Port& port = manifest_.ports[i];
    const auto& given = request_.tensors[i];
    if (port.is_input || (port.optional && !given)) continue;
    tensors_[i] = typed(i, output_dtype(i));
    if (!port.shape && !(given && given->shape)) {
      fail<RequestError>("the caller must give the shape of the output {}", port.name);
    }
  }
}

void Contract::compute_output_shapes() {
  for (size_t i = 0; i < tensors_.size(); ++i) {
    const Port& port = manifest_.ports[i];
    const auto& given = request_.tensors[i];
    auto& tensor = tensors_[i];
    if (port.is_input || !tensor) continue;
    if (given && given->shape) {
      tensor->shape = *given->shape;
    } else if (port.shape) {
      tensor->shape = to_shape(port.shape->evaluate(scope_), port.name);
    }
  }
}

void Contract::publish_tensors() {
  std::array<lang::Object, 6> objects;
  for (lang::Object& object : objects) object.reserve(tensors_.size());
  auto& [shapes, ranks, present, tensor_dtypes, dtypes, logical_dtypes] = objects;
  for (size_t i = 0; i < tensors_.size(); ++i) {
    const Port& port = manifest_.ports[i];
    const auto& tensor = tensors_[i];
    const bool wanted = !port.is_input && (!port.optional || request_.tensors[i]);
    present.emplace_back(port.name, lang::Value::boolean(tensor || wanted));
    if (!tensor) continue;
    shapes.emplace_back(port.name, shape_value(tensor->shape));
    ranks.emplace_back(port.name, lang::Value::number(static_cast<double>(tensor->shape.size())));
    const DType stored = stored_dtype(tensor->dtype, tensor->form);
    tensor_dtypes.emplace_back(port.name, names_of(stored).full);
    const std::string& variable = port.type_variable;
    if (!variable.empty() &&
        std::ranges::find(dtypes, variable, &lang::Object::value_type::first) == dtypes.end()) {
      dtypes.emplace_back(variable, names_of(stored).wgsl);
      logical_dtypes.emplace_back(variable, names_of(logical_[i]).full);
    }
  }
  builtins_.set(Builtin::Shapes, lang::Value::object(std::move(shapes)));
  builtins_.set(Builtin::Ranks, lang::Value::object(std::move(ranks)));
  builtins_.set(Builtin::Present, lang::Value::object(std::move(present)));
  builtins_.set(Builtin::TensorDtypes, lang::Value::object(std::move(tensor_dtypes)));
  builtins_.set(Builtin::Dtypes, lang::Value::object(std::move(dtypes)));
  builtins_.set(Builtin::LogicalDtypes, lang::Value::object(std::move(logical_dtypes)));
  scope_.forget();
}

void Contract::check_ranks(bool inputs) const {
  for (size_t i = 0; i < tensors_.size(); ++i) {
    const Port& port = manifest_.ports[i];
    const auto& tensor = tensors_[i];
    if (port.is_input != inputs || !tensor || !port.rank) continue;
    const lang::Value rank = port.rank->evaluate(scope_);
    if (rank.is_symbol()) continue;
    if (!rank.is_number() || rank.as_number() != static_cast<double>(tensor->shape.size())) {
      fail<RequestError>("{} must have rank {}, got the shape {}", port.name, rank.describe(),
                         sizes_text(tensor->shape));
    }
  }
}

void Contract::check_guards(bool skip_errors) const {
  for (const package::Guard& guard : manifest_.when) {
    if (holds(guard, scope_)) continue;
    try {
      guard.condition.evaluate(scope_);
    } catch (const lang::EvalError&) {
      if (skip_errors && !guard.message) continue;
    }
    throw RequestError(why_not(guard, scope_, scope_));
  }
}

std::vector<ContentCheck> Contract::content_checks() const {
  const auto number = [&](const std::optional<package::Formula>& formula, size_t column = 0) {
    if (!formula) return std::optional<double>();
    const lang::Value value = formula->evaluate(scope_);
    const bool listed = value.is_list() && column < value.as_list().size();
    return std::optional((listed ? value.as_list()[column] : value).as_number());
  };
  std::vector<ContentCheck> checks;
  for (size_t i = 0; i < tensors_.size(); ++i) {
    const Port& port = manifest_.ports[i];
    const auto& tensor = tensors_[i];
    if (!tensor || !port.is_input) continue;
    if (const auto& rules = port.contents) {
      const lang::Value bounds = rules->below ? rules->below->evaluate(scope_) : lang::Value();
      const size_t columns = bounds.is_list() ? bounds.as_list().size() : 1;
      for (size_t column = 0; column < columns; ++column) {
        checks.push_back({i, number(rules->min, column), number(rules->below, column),
                          number(rules->first), number(rules->last), rules->increasing,
                          rules->meaning, column, columns});
      }
    }
    if (!port.saturating && (tensor->form == Form::Int32 || tensor->form == Form::Uint32)) {
      const double least = tensor->form == Form::Int32 ? -0x1p31 : 0;
      checks.push_back({i, least, least + 0x1p32, {}, {}, false, "must fit in 32 bits"});
    }
  }
  return checks;
}

}  // namespace wgk::plan
