// What the references of the attention ops share.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "cases/reference.h"

namespace wgk::cases {

/// A dense copy of a tensor as [batch, heads, tokens, head size]. An axis of size 1 broadcasts.
class Heads {
 public:
  using Place = std::array<int64_t, 4>;

  /// The axes that the tensor lacks come first.
  explicit Heads(const HostTensor& tensor);
  /// A tensor of rank 3 is [batch, tokens, heads * head size].
  Heads(const HostTensor& tensor, int64_t heads);

  Heads(const Place& sizes, const std::function<double(const Place&)>& element);

  Heads transposed() const;
  /// Joined along the tokens.
  Heads followed_by(const Heads& next) const;
  /// With a bias for each head and element, which starts at `first`.
  Heads plus(const HostTensor& bias, int64_t first) const;
  /// The reference for an output that holds these elements.
  ExpectedAt copy() const;

  /// The elements of one token.
  const double* line(int64_t batch, int64_t head, int64_t token) const;
  double operator[](const Place& at) const {
    return line(at[0], at[1], at[2])[shape[3] == 1 ? 0 : at[3]];
  }

  Place shape{1, 1, 1, 1};

 private:
  std::shared_ptr<const std::vector<double>> elements_;
};

struct Attention {
  struct Mask {
    /// [batch, heads, queries, keys].
    Heads elements;
    std::function<double(double score, double element)> apply;
  };

  Heads q;
  Heads k;
  Heads v;
  int64_t batches = 1;
  int64_t heads = 1;
  /// Whether the output is [batch, queries, heads * value size].
  bool heads_last = false;
  double scale = 1;
  double softcap = 0;
  std::vector<Mask> masks;
  std::function<bool(int64_t batch, int64_t query, int64_t key)> sees;
  /// What a row gives whose scores are all minus infinity.
  double empty_row = std::numeric_limits<double>::quiet_NaN();
  bool nan_to_zero = false;
  /// By head, or empty: a score with no value.
  std::vector<double> sinks;

  double usual_scale() const { return 1 / std::sqrt(static_cast<double>(q.shape[3])); }
};

/// Its flops count only the keys that each query sees.
Reference attention_reference(Attention call, const std::string& output, DType dtype);

}  // namespace wgk::cases
