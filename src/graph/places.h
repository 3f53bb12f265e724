// Where each value is, while a schedule is made.
#pragma once

#include "graph/layouts.h"
#include "graph/steps.h"

namespace wgk::graph {

class Places {
 public:
  Places(const Program& program, StepWriter& steps);

  const Facts& facts(ValueId value) const {
    return facts_[value] ? *facts_[value] : model_.facts(value);
  }
  /// For a value that has no place yet.
  void learn(ValueId value, Facts facts) { facts_[value] = std::move(facts); }
  Application application(const Node& node) const;

  /// The view need not have the value's shape, if that has been learnt: only its elements in order.
  void place(ValueId value, BufferId buffer, View view);
  /// As it was placed.
  const Location& elements_of(ValueId value);
  /// In the value's shape, after a copy if no strides can say that.
  const Location& locate(ValueId value);
  const Location& locate_dense(ValueId value);

  /// For a reader that broadcasts: with the size 1 on each axis where all elements are known to
  /// agree.
  Location locate_without_repeats(ValueId value);

  /// Whether no node after this one reads the buffer.
  bool is_last_read(BufferId buffer, size_t node) { return needed_until_[buffer] <= node; }

  /// The place for a value in the result of the Concat that reads it. Nothing if it has none, or if
  /// the node that is about to write it reads that buffer or cannot write such a view.
  std::optional<Location> room_in_concat(ValueId value, const Shape& shape,
                                         const std::vector<BufferId>& reads,
                                         const std::function<bool(const View&)>& can_write);
  void give_up_room(ValueId value) { given_room_.erase(value); }
  /// The place of a Concat's result, if a part of it has asked for room.
  const Location* reserved_for(ValueId value) const;
  /// Whether it has been given room.
  bool lies_in(ValueId value, const Node& concat) const;

 private:
  const Program& program_;
  const Model& model_;
  StepWriter& steps_;
  const std::vector<size_t> last_read_;
  std::vector<std::optional<Facts>> facts_;
  std::vector<std::optional<Location>> locations_;
  std::unordered_map<BufferId, size_t> needed_until_;
  std::unordered_map<ValueId, Location> reserved_;
  std::unordered_map<ValueId, const Node*> given_room_;
};

}  // namespace wgk::graph
