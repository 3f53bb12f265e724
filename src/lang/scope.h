// What an expression or a template can see, and how much work it may do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "lang/limits.h"
#include "lang/value.h"

namespace wgk::lang {

/// A variable's name, hashed once when it is parsed.
struct Name {
  Name() = default;
  explicit Name(std::string_view name) : text(name), hash(std::hash<std::string_view>()(name)) {}
  bool operator==(const Name& other) const { return hash == other.hash && text == other.text; }

  struct Hash {
    size_t operator()(const Name& name) const { return name.hash; }
  };

  std::string text;
  size_t hash = 0;
};

/// Packages are untrusted, so all the evaluation for one plan draws on one Budget. Running out
/// throws PackageError, not EvalError: it is never taken for a false guard.
class Budget {
 public:
  Budget() = default;
  explicit Budget(uint64_t steps) : allowed_(steps) {}

  void spend(uint64_t steps) {
    spent_ += steps;
    if (spent_ > allowed_) exceeded("evaluation steps", allowed_);
  }
  /// For reading or writing so many bytes of text.
  void spend_on_text(size_t bytes) { spend(bytes / kBytesPerStep); }
  /// For making a member of an object.
  void spend_on_member(std::string_view key) {
    spend(kStepsPerMember + key.size() / kBytesPerStep);
  }
  uint64_t spent() const { return spent_; }

  /// One level of recursion, for as long as it lives.
  class Level {
   public:
    explicit Level(Budget& budget) : budget_(budget) {
      if (budget.depth_ >= kMaxEvaluationDepth) exceeded("evaluation depth", kMaxEvaluationDepth);
      ++budget.depth_;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --budget_.depth_; }

   private:
    Budget& budget_;
  };

 private:
  uint64_t allowed_ = kMaxSteps;
  uint64_t spent_ = 0;
  size_t depth_ = 0;
};

class Scope {
 public:
  explicit Scope(Budget& budget) : budget_(&budget) {}
  Scope(const Scope&) = default;
  Scope& operator=(const Scope&) = default;
  virtual ~Scope() = default;

  /// Null if the name is not in scope. May evaluate expressions itself, and so throw. The value
  /// stays in place at least until the evaluation that asked for it ends.
  virtual const Value* find(const Name& name) const = 0;

  Budget& budget() const { return *budget_; }

 private:
  Budget* budget_;
};

/// The members of an object as variables.
class ObjectScope : public Scope {
 public:
  ObjectScope(Budget& budget, Object variables)
      : Scope(budget), variables_(Value::object(std::move(variables))) {}
  const Value* find(const Name& name) const override { return variables_.find(name.text); }

 private:
  Value variables_;
};

}  // namespace wgk::lang
