#include "lang/value.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/fail.h"
#include "base/lru.h"
#include "lang/errors.h"
#include "lang/limits.h"
#include "lang/numbers.h"
#include "lang/routine.h"
#include "lang/text.h"

namespace wgk::lang {

/// What a walk over a value would find. Containers work it out as they are built, so one that
/// shares its parts to reach an exponential size is refused before anything walks it.
struct Value::Extent {
  uint64_t weight = 0;
  size_t depth = 0;
  bool mistagged = false;
  bool symbolic = false;

  void include(const Value& part, uint64_t overhead) {
    const Extent inner = part.extent();
    weight += inner.weight + overhead;
    depth = std::max(depth, inner.depth + 1);
    mistagged |= inner.mistagged;
    symbolic |= inner.symbolic;
    if (depth > kMaxValueDepth) exceeded("nesting of values", kMaxValueDepth);
    if (weight > kMaxValueWeight) exceeded("total size of a value", kMaxValueWeight);
  }
};

struct Value::ListData {
  List items;
  Extent extent;

  void measure(const List& added) {
    if (items.size() > kMaxItems) exceeded("items in a list", kMaxItems);
    for (const Value& item : added) extent.include(item, kStepsPerItem);
  }
};

struct Value::ObjectData {
  static constexpr size_t kMostUnindexed = 64;

  Object members;
  std::map<std::string, size_t, std::less<>> index;
  Extent extent;

  Value* find(std::string_view key) {
    if (members.size() > kMostUnindexed) {
      const auto found = index.find(key);
      return found == index.end() ? nullptr : &members[found->second].second;
    }
    for (auto& [name, value] : members) {
      if (name == key) return &value;
    }
    return nullptr;
  }

  void set(std::string_view key, Value value) {
    if (Value* old = find(key)) {
      *old = std::move(value);
      return;
    }
    members.emplace_back(key, std::move(value));
    update_index();
  }

  void update_index() {
    if (members.size() <= kMostUnindexed) return;
    for (size_t i = index.size(); i < members.size(); ++i) index.emplace(members[i].first, i);
  }

  void measure() {
    for (const auto& [key, value] : members) {
      extent.include(value, kStepsPerMember + key.size() / kBytesPerStep);
    }
  }
};

Value Value::number(double number) {
  return {is_integral(number) ? Kind::Integer : Kind::Float, number};
}

Value Value::string(std::string text) { return from_text(Text(std::move(text))); }

Value Value::from_text(Text text) {
  return {Kind::String, std::make_shared<Text>(std::move(text))};
}

Value Value::list(List items) {
  auto list = std::make_shared<ListData>();
  list->items = std::move(items);
  list->measure(list->items);
  return {Kind::List, std::move(list)};
}

Value Value::object(Object members) {
  auto object = std::make_shared<ObjectData>();
  object->members = std::move(members);
  object->measure();
  object->update_index();
  return {Kind::Object, std::move(object)};
}

Value Value::merged(Object members) {
  auto object = std::make_shared<ObjectData>();
  object->members.reserve(members.size());
  for (auto& [key, value] : members) object->set(key, std::move(value));
  object->measure();
  return {Kind::Object, std::move(object)};
}

Value Value::function(Function function) {
  static std::atomic<uint64_t> count = 0;
  auto callable = std::make_shared<Callable>();
  callable->function = std::move(function);
  callable->serial = ++count;
  return {Kind::Function, std::move(callable)};
}

Value Value::method(const Routine& routine, Value receiver) {
  auto callable = std::make_shared<Callable>();
  callable->method = &routine;
  callable->receiver = std::move(receiver);
  return {Kind::Function, std::move(callable)};
}

Value Value::from(const wgk::Value& data) {
  const wgk::Value::Data& held = data.data();
  if (const auto* flag = std::get_if<bool>(&held)) return boolean(*flag);
  if (const auto* amount = std::get_if<double>(&held)) return number(*amount);
  if (const auto* text = std::get_if<std::string>(&held)) return string(*text);
  if (const auto* given = std::get_if<wgk::Value::List>(&held)) {
    List items;
    items.reserve(given->size());
    for (const wgk::Value& item : *given) items.push_back(from(item));
    return list(std::move(items));
  }
  if (const auto* given = std::get_if<wgk::Value::Object>(&held)) {
    Object members;
    members.reserve(given->size());
    for (const auto& member : *given) members.emplace_back(member.name, from(member.value));
    return merged(std::move(members));
  }
  return none();
}

bool Value::has_content() const {
  if (is_string()) return !as_string().empty();
  if (is_list()) return !as_list().empty();
  return !is_object() || !as_object().empty();
}

void Value::wrong_kind(std::string_view expected) const {
  fail<EvalError>("expected {}, got {}", expected, describe());
}

const Text& Value::as_text() const {
  if (!is_string()) wrong_kind("a string");
  return data<Text>();
}

const std::string& Value::as_string() const { return as_text().bytes(); }

const List& Value::as_list() const {
  if (!is_list()) wrong_kind("a list");
  return data<ListData>().items;
}

const Object& Value::as_object() const {
  if (!is_object()) wrong_kind("an object");
  return data<ObjectData>().members;
}

const Callable& Value::as_callable() const {
  if (!is_function()) wrong_kind("a function");
  return data<Callable>();
}

const Value* Value::find(std::string_view key) const {
  return is_object() ? data<ObjectData>().find(key) : nullptr;
}

Value::Extent Value::extent() const {
  switch (kind_) {
    case Kind::Integer:
    case Kind::Float:
      return {0, 0, is_integral(number_) != (kind_ == Kind::Integer)};
    case Kind::String:
      return {as_string().size() / kBytesPerStep, 0, false};
    case Kind::List:
      return data<ListData>().extent;
    case Kind::Object:
      return data<ObjectData>().extent;
    case Kind::Function: {
      const Extent receiver = data<Callable>().receiver.extent();
      return {receiver.weight, receiver.depth, false};
    }
    case Kind::Symbol:
      return {.symbolic = true};
    default:
      return {};
  }
}

bool Value::holds_symbol() const { return extent().symbolic; }

uint64_t Value::weight() const { return heap_ ? extent().weight : 0; }

Value Value::retagged() const {
  if (is_number()) return number(number_);
  if (!extent().mistagged) return *this;
  if (is_list()) {
    List items = as_list();
    for (Value& item : items) item = item.retagged();
    return list(std::move(items));
  }
  Object members = as_object();
  for (auto& member : members) member.second = member.second.retagged();
  return object(std::move(members));
}

void Value::append(const Text& text) { data<Text>().append(text); }

void Value::append(const List& items) {
  auto& list = data<ListData>();
  list.items.insert(list.items.end(), items.begin(), items.end());
  list.measure(items);
}

void Value::set_member(std::string_view key, Value value) const {
  if (!is_object()) wrong_kind("an object");
  data<ObjectData>().set(key, std::move(value));
  // Its extent no longer bounds a walk, so retagging must stop here.
  data<ObjectData>().extent.mistagged = false;
}

void Value::clear_members() const {
  data<ObjectData>().members.clear();
  data<ObjectData>().index.clear();
}

void Value::add_to_key(std::string& key) const {
  wgk::add_to_key(key, kind_);
  if (is_string()) {
    wgk::add_to_key(key, as_string());
  } else if (is_list()) {
    wgk::add_to_key(key, as_list().size());
    for (const Value& item : as_list()) item.add_to_key(key);
  } else if (is_object()) {
    wgk::add_to_key(key, as_object().size());
    for (const auto& [name, value] : as_object()) {
      wgk::add_to_key(key, name);
      value.add_to_key(key);
    }
  } else if (is_function()) {
    const Callable& callable = as_callable();
    wgk::add_to_key(key, callable.serial);
    if (!callable.method) return;
    wgk::add_to_key(key, callable.method->name);
    callable.receiver.add_to_key(key);
  } else {
    wgk::add_to_key(key, number_);
  }
}

}  // namespace wgk::lang
