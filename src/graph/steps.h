// Adding steps to a schedule: calls of packages, and the copies that they need.
#pragma once

#include "graph/planning.h"

namespace wgk::graph {

/// Where a value's elements are.
struct Location {
  BufferId buffer = kNoBuffer;
  View view;
  ValueId value = kAbsent;
};

class StepWriter {
 public:
  /// A hopeful one lets other threads plan its calls, and throws later if one is refused.
  StepWriter(const Program& program, Planning& planning, bool hopeful)
      : program_(program), planning_(planning), hopeful_(hopeful) {}

  bool is_hopeful() const { return hopeful_; }
  /// With all the steps so far, whose plans it waits for.
  Schedule& schedule();
  Buffer& buffer(BufferId id) { return schedule_.buffers[id]; }
  BufferId add_buffer(Buffer buffer);
  /// All of a new buffer, which gets a slot.
  Location temporary(ValueId value, DType dtype, Form form, const Shape& shape);
  /// Whether it is all of its buffer, in order.
  bool is_whole(const Location& location) const;

  /// Later steps are reported under these nodes' names.
  void name_steps(const std::vector<std::string>& nodes) { nodes_ = nodes; }

  /// `ports` has a buffer for each tensor of the call, in any form; a written one in the plan's.
  void call(PlanJob& job, std::vector<BufferId> ports);

  /// Runs a chain, given as its attributes, over operands that broadcast to the destination's
  /// shape. That may be a part of its buffer.
  void chain(Values attributes, std::vector<Location> operands, const Location& destination);

  /// A dense copy in a new buffer.
  Location copy(const Location& from, Form form);
  void copy(BufferId from, BufferId to, uint64_t count);
  void clear(BufferId buffer, uint64_t count);

 private:
  struct Pending {
    Step step;
    const PlanJob* job = nullptr;
    BufferId copies = kNoBuffer;  ///< If the step writes all the elements of that buffer to...
    BufferId to = kNoBuffer;      ///< ...this one.
  };

  /// Gives a call its plan, its scratch, its tensors in their forms, and its checks.
  void complete(Step& call, const PlanJob& job);
  void add_checks(const Step& call);
  /// Whether it has each element of its buffer, in any order and however often.
  bool has_all(const Location& location) const;
  /// Converted at most once between two writes.
  BufferId in_form(BufferId id, Form form, const Step& reader);

  const Program& program_;
  Planning& planning_;
  bool hopeful_;
  Schedule schedule_;
  std::vector<Pending> pending_;
  std::vector<std::string> nodes_;
  std::map<std::pair<BufferId, Form>, BufferId> conversions_;
  std::map<BufferId, BufferId> originals_;  // Of copies that have all of their elements.
  std::vector<bool> written_;               // By buffer.
};

}  // namespace wgk::graph
