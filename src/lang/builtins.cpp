// The built-in functions. To add one, write it and list it in kBuiltins.
#include <algorithm>
#include <vector>

#include "base/dtypes.h"
#include "base/fail.h"
#include "lang/access.h"
#include "lang/numbers.h"
#include "lang/operators.h"
#include "lang/print.h"
#include "lang/routine.h"

namespace wgk::lang {
namespace builtin {
namespace {

// Numbers. `invoke` gives every result its proper tag.

Value ceil(const Call& call) { return Value::floating(std::ceil(call.number(0))); }
Value floor(const Call& call) { return Value::floating(std::floor(call.number(0))); }
Value pow(const Call& call) { return Value::floating(power(call.number(0), call.number(1))); }

Value ceil_div(const Call& call) {
  return Value::floating(std::ceil(call.number(0) / call.number(1)));
}

template <bool kLargest>
Value extreme(const Call& call) {
  double best = kLargest ? -kInfinity : kInfinity;
  for (size_t i = 0; i < call.size(); ++i) {
    const double number = call.number(i);
    if (std::isnan(number) || (kLargest ? number > best : number < best)) best = number;
  }
  return Value::floating(best);
}

double exponent_to_reach(double x) { return x <= 1 ? 0 : std::ceil(std::log2(x)); }
Value log2_ceil(const Call& call) { return Value::floating(exponent_to_reach(call.number(0))); }

Value pow2_ceil(const Call& call) {
  return Value::floating(std::exp2(exponent_to_reach(call.number(0))));
}

// Shapes.

double count_of(const List& items) { return static_cast<double>(items.size()); }

double wrapped(const Call& call, double axis, double rank) {
  if (axis >= 0 && axis < rank) return axis;
  return modulo(modulo(axis, rank, call.budget()) + rank, rank, call.budget());
}

/// The product of the dimensions whose index passes `keep(index, axis)`.
template <class Keep>
Value product(const Call& call, Keep keep) {
  const List& shape = call.list(0);
  const double axis = call.size() > 1 ? wrapped(call, call.number(1), count_of(shape)) : 0;
  double result = 1;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (!keep(static_cast<double>(i), axis)) continue;
    if (shape[i].is_symbol()) return Value::symbol();
    result *= call.numeric(shape[i]);
  }
  return Value::floating(result);
}

Value numel(const Call& call) {
  return product(call, [](double, double) { return true; });
}
Value rows(const Call& call) { return product(call, std::not_equal_to<>()); }
Value outer(const Call& call) { return product(call, std::less<>()); }
Value inner(const Call& call) { return product(call, std::greater<>()); }
Value rank(const Call& call) { return Value::floating(count_of(call.peek_list(0))); }

Value dim(const Call& call) {
  const List& shape = call.peek_list(0);
  const double axis = wrapped(call, call.number(1), count_of(shape));
  return is_integral(axis) ? shape[static_cast<size_t>(axis)] : Value::none();
}

/// An axis of `shape` that must exist. A negative one counts from the end.
size_t existing_axis(const Call& call, const Value& given, const List& shape) {
  const double axis = call.numeric(given);
  if (!is_integral(axis) || axis < -count_of(shape) || axis >= count_of(shape)) {
    call.refuse(fmt::format("a shape of rank {} has no axis {}", shape.size(), given.describe()));
  }
  return static_cast<size_t>(axis < 0 ? axis + count_of(shape) : axis);
}

Value same_shape(const Call& call) {
  const bool may_be = std::ranges::equal(call.list(0), call.list(1), [&](auto& a, auto& b) {
    return a.is_symbol() || b.is_symbol() || strictly_equal(a, b, call.budget());
  });
  const bool certain = !may_be || !(call[0].is_symbolic() || call[1].is_symbolic());
  return certain ? Value::boolean(may_be) : Value::symbol();
}

Value broadcastable(const Call& call) {
  const List& from = call.list(0);
  const List& to = call.list(1);
  const auto fits = [&](const Value& a, const Value& b) {
    return call.numeric(a) == 1 || call.numeric(a) == call.numeric(b);
  };
  return Value::boolean(from.size() <= to.size() &&
                        std::equal(from.rbegin(), from.rend(), to.rbegin(), fits));
}

/// A symbol may turn out to be 1, so it settles the result only beside a 1 or itself.
Value broadcast_symbols(const Call& call, const Value& a, const Value& b) {
  if (!a.is_symbol()) return call.numeric(a) == 1 ? b : a;
  if (!b.is_symbol()) return call.numeric(b) == 1 ? a : b;
  return a.symbol_id() == b.symbol_id() ? a : Value::symbol();
}

List broadcast(const Call& call, std::span<const Value> a, std::span<const Value> b) {
  if (a.size() < b.size()) std::swap(a, b);
  List result(a.begin(), a.end());
  for (size_t i = 0; i < b.size(); ++i) {
    Value& size = result[a.size() - b.size() + i];
    if (size.is_symbol() || b[i].is_symbol()) {
      size = broadcast_symbols(call, size, b[i]);
      continue;
    }
    const double other = call.numeric(b[i]);
    if (call.numeric(size) == 1) {
      size = b[i];
    } else if (other != 1 && other != call.numeric(size)) {
      call.refuse(fmt::format("cannot broadcast {} with {}", size.describe(), b[i].describe()));
    }
  }
  return result;
}

Value broadcast_shape(const Call& call) {
  return make_list(broadcast(call, call.list(0), call.list(1)), call.budget());
}

Value matmul_shape(const Call& call) {
  const std::span<const Value> a = call.list(0);
  const std::span<const Value> b = call.list(1);
  if (a.empty() || b.empty()) call.refuse("an operand has rank 0");
  const size_t a_batch = a.size() < 2 ? 0 : a.size() - 2;
  const size_t b_batch = b.size() < 2 ? 0 : b.size() - 2;
  const bool known = !a.back().is_symbol() && !b[b_batch].is_symbol();
  if (known && call.numeric(a.back()) != call.numeric(b[b_batch])) {
    call.refuse("the inner sizes differ");
  }
  List result = broadcast(call, a.first(a_batch), b.first(b_batch));
  if (a.size() > 1) result.push_back(a[a_batch]);
  if (b.size() > 1) result.push_back(b.back());
  return make_list(std::move(result), call.budget());
}

Value prefix(const Call& call) {
  call.peek_list(0);
  return slice_of(call[0], {}, call[1], {}, call.budget());
}

Value suffix(const Call& call) {
  call.peek_list(0);
  return slice_of(call[0], call[1], {}, {}, call.budget());
}

Value move_axis(const Call& call) {
  List shape = call.list(0);
  const auto from = static_cast<ptrdiff_t>(existing_axis(call, call[1], shape));
  const auto to = static_cast<ptrdiff_t>(existing_axis(call, call[2], shape));
  Value moved = std::move(shape.begin()[from]);
  shape.erase(shape.begin() + from);
  shape.insert(shape.begin() + to, std::move(moved));
  return make_list(std::move(shape), call.budget());
}

Value permute_shape(const Call& call) {
  const List& shape = call.peek_list(0);
  List result;
  result.reserve(call.peek_list(1).size());
  for (const Value& axis : call.list(1)) result.push_back(shape[existing_axis(call, axis, shape)]);
  return make_list(std::move(result), call.budget());
}

Value sequence(const Call& call, double start, double stop, double step) {
  const double count = std::ceil((stop - start) / step);
  if (count > static_cast<double>(kMaxItems)) exceeded("items in a list", kMaxItems);
  List items(count > 0 ? static_cast<size_t>(count) : 0);
  for (Value& item : items) {
    item = Value::number(start);
    start += step;
  }
  return make_list(std::move(items), call.budget());
}

Value reversed_axes(const Call& call) {
  const double rank = call.number(0);
  if (!is_integral(rank) || rank < 0) call.expected("a rank", call[0]);
  return sequence(call, rank - 1, -1, -1);
}

/// The position of the first item that wraps to `axis`, or the length of the list.
size_t find_axis(const Call& call, const List& axes, double axis, double rank) {
  const auto found = std::ranges::find_if(
      axes, [&](const Value& item) { return wrapped(call, call.numeric(item), rank) == axis; });
  return static_cast<size_t>(found - axes.begin());
}

Value has_axis(const Call& call) {
  const List& axes = call.list(0);
  const double rank = call.number(2);
  return Value::boolean(find_axis(call, axes, wrapped(call, call.number(1), rank), rank) <
                        axes.size());
}

Value axis_value(const Call& call) {
  const List& axes = call.list(1);
  const size_t found = find_axis(call, axes, call.number(2), call.number(3));
  if (found == axes.size()) return call[4];
  const List& values = call.peek_list(0);
  return found < values.size() ? values[found] : Value::none();
}

Value is_unique_int_list(const Call& call) {
  const double low = call.number(1);
  const double high = call.number(2);
  if (!call[0].is_list()) return Value::boolean(false);
  const List& items = call.list(0);
  if (!call[3].is_nothing() && count_of(items) > call.number(3)) return Value::boolean(false);
  std::vector<double> numbers;
  numbers.reserve(items.size());
  for (const Value& item : items) {
    const double number = item.is_number() ? item.as_number() : kNaN;
    if (!(is_integral(number) && number >= low && number < high)) return Value::boolean(false);
    numbers.push_back(number);
  }
  call.budget().spend(numbers.size() * kStepsPerItem);
  std::ranges::sort(numbers);
  return Value::boolean(std::ranges::adjacent_find(numbers) == numbers.end());
}

// Choices and dtypes.

Value has(const Call& call) {
  if (call[1].is_string()) return Value::boolean(call[0].find(call.string(1)) != nullptr);
  return Value::boolean(call[0].find(joined_text(call[1], call.budget())) != nullptr);
}

const List& as_pair(const Call& call, const Value& value, std::string_view what) {
  if (!value.is_list() || value.as_list().size() != 2) call.expected(what, value);
  return value.as_list();
}

Value pick(const Call& call) {
  for (const Value& entry : call.list(0)) {
    const List& pair = as_pair(call, entry, "a [condition, value] pair");
    if (pair[0].truthy()) return pair[1];
  }
  return call[1];
}

DType named_dtype(const Call& call) {
  const std::optional<DType> dtype = parse_dtype(call.string(0));
  if (!dtype) call.expected("a dtype", call[0]);
  return *dtype;
}

Value dtype_bytes(const Call& call) {
  return Value::integer(static_cast<double>(gpu_bytes(named_dtype(call))));
}

Value onnx_dtype_code(const Call& call) { return Value::integer(onnx_code(named_dtype(call))); }

// For templates.

Value range(const Call& call) {
  if (call[1].is_undefined()) return sequence(call, 0, call.number(0), 1);
  const double step = call[2].is_undefined() ? 1 : call.number(2);
  if (step == 0) call.refuse("the step must not be 0");
  return sequence(call, call.number(0), call.number(1), step);
}

Value make_namespace(const Call& call) {
  Object members;
  const auto add = [&](const std::string& key, const Value& value) {
    call.budget().spend_on_text(key.size());
    members.emplace_back(key, value);
  };
  for (size_t i = 0; i < call.size(); ++i) {
    if (!call[i].is_list()) {
      for (const auto& [key, value] : call.object(i)) add(key, value);
      continue;
    }
    for (const Value& entry : call.list(i)) {
      const List& pair = as_pair(call, entry, "a [key, value] pair");
      add(pair[0].as_string(), pair[1]);
    }
  }
  return make_object(std::move(members), call.budget());
}

Value raise_exception(const Call& call) { throw RequestError(joined_text(call[0], call.budget())); }

constexpr Routine kBuiltins[] = {
    {"ceil", 1, 1, ceil},
    {"floor", 1, 1, floor},
    {"min", 0, kAnyCount, extreme<false>},
    {"max", 0, kAnyCount, extreme<true>},
    {"pow", 2, 2, pow},
    {"ceilDiv", 2, 2, ceil_div},
    {"pow2ceil", 1, 1, pow2_ceil},
    {"log2ceil", 1, 1, log2_ceil},
    {"numel", 1, 1, numel},
    {"rank", 1, 1, rank},
    {"dim", 2, 2, dim},
    {"cols", 2, 2, dim},
    {"rows", 2, 2, rows},
    {"outer", 2, 2, outer},
    {"inner", 2, 2, inner},
    {"sameShape", 2, 2, same_shape},
    {"broadcastable", 2, 2, broadcastable},
    {"broadcastShape", 2, 2, broadcast_shape},
    {"matmulShape", 2, 2, matmul_shape},
    {"prefix", 2, 2, prefix},
    {"suffix", 2, 2, suffix},
    {"moveAxis", 3, 3, move_axis},
    {"permuteShape", 2, 2, permute_shape},
    {"reversedAxes", 1, 1, reversed_axes},
    {"hasAxis", 3, 3, has_axis},
    {"axisValue", 5, 5, axis_value},
    {"isUniqueIntList", 3, 4, is_unique_int_list},
    {"has", 2, 2, has},
    {"pick", 2, 2, pick},
    {"dtypeBytes", 1, 1, dtype_bytes},
    {"onnxDtypeCode", 1, 1, onnx_dtype_code},
    {"range", 1, 3, range, Routine::kTemplatesOnly},
    {"namespace", 0, 1, make_namespace, Routine::kTemplatesOnly | Routine::kGathersKeywords},
    {"raise_exception", 1, 1, raise_exception, Routine::kTemplatesOnly},
};

}  // namespace
}  // namespace builtin

const Routine* find_function(std::string_view name) {
  return find_routine(builtin::kBuiltins, name);
}

}  // namespace wgk::lang
