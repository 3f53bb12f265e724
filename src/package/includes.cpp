// "$include": "file#/pointer" splices an object's members, or a list's items, where it stands.
// Without a file it points into the same document, usually under "$defs".
// {"$lines": [...]} becomes one string here, before objects are merged.
#include <map>
#include <unordered_map>

#include "base/fail.h"
#include "lang/characters.h"
#include "package/lower.h"
#include "package/shorthands.h"

namespace wgk::package {
namespace {

constexpr std::string_view kInclude = "$include";
constexpr std::string_view kLines = "$lines";
/// A node is moved once for each include around it, and for each merge of its object.
constexpr size_t kBytesPerMove = 32;

/// Collects an object's members. One that comes again replaces the earlier one in its place,
/// except that two objects are merged and two lists joined, and that a parameter yields to a value.
class MergedObject {
 public:
  MergedObject(const Location& where, Allowance& allowance)
      : object_(allowance.copy(Json::object().placed_at(where))), allowance_(allowance) {}

  void add(const std::string& key, Json value) {
    allowance_.charge(value, kBytesPerMove + key.size());
    const auto [found, is_new] = positions_.emplace(key, positions_.size());
    if (is_new) {
      object_.add(key, std::move(value));
      return;
    }
    Json& old = object_.children()[found->second];
    if (is_parameter(value)) return;
    if (old.is_list() && value.is_list()) {
      allowance_.charge(value, kBytesPerMove * value.items().size());
      for (Json& item : value.children()) old.push(std::move(item));
      return;
    }
    if (old.is_object() && value.is_object() && !is_parameter(old)) {
      MergedObject merged(value.where(), allowance_);
      merged.add_all(std::move(old));
      merged.add_all(std::move(value));
      value = std::move(merged).finish();
    }
    old = std::move(Json::object().add(key, std::move(value)));
  }

  void add_all(Json object) {
    for (Json& member : object.children()) {
      const std::string key = member.key();
      add(key, std::move(member));
    }
  }

  Json finish() && { return std::move(object_); }

 private:
  Json object_;
  Allowance& allowance_;
  std::unordered_map<std::string, size_t> positions_;
};

class IncludeResolver {
 public:
  IncludeResolver(const ReadJson& read, Allowance& allowance)
      : read_(read), allowance_(allowance) {}

  Json resolve(const Json& node, const Json& document, size_t depth) {
    if (depth > kMaxExpandedDepth) {
      node.fail(fmt::format("includes form a cycle, or nest past the limit of {} levels",
                            kMaxExpandedDepth));
    }
    if (node.is_list()) return resolve_list(node, document, depth + 1);
    if (!node.is_object()) return allowance_.copy(node);
    return node.find(kLines) != nullptr ? joined_lines(node)
                                        : resolve_object(node, document, depth + 1);
  }

 private:
  Json joined_lines(const Json& node) {
    node.allow_keys("a string in lines", {kLines});
    allowance_.charge_tree(node);
    std::string text;
    for (const Json& line : node.at(kLines).items()) {
      text.append(text.empty() ? "" : " ").append(lang::trim(line.string()));
    }
    return Json(std::move(text)).placed_at(node.where());
  }

  Json resolve_list(const Json& node, const Json& document, size_t depth) {
    Json list = allowance_.copy(Json::list().placed_at(node.where()));
    for (const Json& item : node.items()) {
      const Json* reference = item.is_object() ? item.find(kInclude) : nullptr;
      const bool alone = reference != nullptr && item.members().size() == 1;
      Json resolved = alone && reference->is_string() ? target(*reference, document, depth)
                                                      : resolve(item, document, depth);
      if (alone && resolved.is_list()) {
        allowance_.charge(item, kBytesPerMove * resolved.items().size());
        for (Json& spliced : resolved.children()) list.push(std::move(spliced));
      } else {
        list.push(std::move(resolved));
      }
    }
    return list;
  }

  Json resolve_object(const Json& node, const Json& document, size_t depth) {
    MergedObject object(node.where(), allowance_);
    for (const Json& member : node.members()) {
      if (member.key() == "$defs" || member.key() == "$schema") continue;
      if (member.key() != kInclude) {
        object.add(member.key(), resolve(member, document, depth));
        continue;
      }
      for (const Json& reference : member.is_list() ? member.items() : std::span(&member, 1)) {
        Json included = target(reference, document, depth);
        if (!included.is_object()) reference.fail("an object can only include an object");
        object.add_all(std::move(included));
      }
    }
    return std::move(object).finish();
  }

  Json target(const Json& reference, const Json& document, size_t depth) {
    const std::string& text = reference.string();
    allowance_.charge_tree(reference);
    const size_t hash = std::min(text.find('#'), text.size());
    const Json& home = hash == 0 ? document : file(reference, text.substr(0, hash));
    const Json* found =
        home.follow(std::string_view(text).substr(std::min(hash + 1, text.size())), &index_);
    if (found == nullptr) reference.fail(fmt::format("{} leads nowhere", json_quote(text)));
    return resolve(*found, home, depth);
  }

  const Json& file(const Json& reference, const std::string& path) {
    const auto found = files_.find(path);
    if (found != files_.end()) return found->second;
    try {
      return files_.emplace(path, allowance_.copy(read_(path))).first->second;
    } catch (const Error& error) {
      reference.fail(error.what());
    }
  }

  const ReadJson& read_;
  Allowance& allowance_;
  std::map<std::string, Json> files_;
  Json::Index index_;
};

}  // namespace

Json resolve_includes(const Json& document, const ReadJson& read, Allowance& allowance) {
  return IncludeResolver(read, allowance).resolve(document, document, 0);
}

}  // namespace wgk::package
