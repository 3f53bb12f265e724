#include <cmath>

#include "cases/references/lines.h"

namespace wgk::cases::wgk_sandwichnorm {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* branch = &operands.input("branch");
  const HostTensor* stream = &operands.input("stream");
  const HostTensor* scale = &operands.input("scale", 1);
  const int64_t length = scale->shape[0];
  // Gives a function from an element's index to its row's root mean square.
  const auto roots_of = [&](const auto& value_at, const char* epsilon_name) {
    const auto root_of = lines::once_for_each_line(
        [=, epsilon = operands.attributes.number_or(epsilon_name, 1e-5)](int64_t row) {
          double squares = 0;
          for (int64_t i = 0; i < length; ++i) squares += std::pow(value_at(row * length + i), 2);
          return std::sqrt(squares / static_cast<double>(length) + epsilon);
        });
    return [=](int64_t index) { return root_of(index / length); };
  };
  const auto branch_root = roots_of([=](int64_t i) { return at(*branch, i); }, "branch_epsilon");
  const auto sum_at = [=, gains = &operands.input("branch_scale", 1)](int64_t i) {
    const double added = at(*branch, i) / branch_root(i) * at(*gains, i % length);
    return Expected{at(*stream, i) + added, std::abs(at(*stream, i)) + 2 * std::abs(added)};
  };
  Reference reference;
  reference.outputs["sum"] = sum_at;
  reference.outputs["y"] =
      [=, root = roots_of([=](int64_t i) { return sum_at(i).value; }, "epsilon")](int64_t i) {
        const auto [sum, size] = sum_at(i);
        const double factor = at(*scale, i % length) / root(i);
        return Expected{sum * factor, 2 * size * std::abs(factor)};
      };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::wgk_sandwichnorm
