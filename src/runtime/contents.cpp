#include "runtime/contents.h"

#include <cstring>

#include "base/fail.h"
#include "plan/plan.h"
#include "runtime/host_data.h"

namespace wgk::runtime {
namespace {

/// A larger tensor is rarely an index, and a pass over it would slow its upload. If a check does
/// need it, it is read back.
constexpr uint64_t kSummedOnUpload = 1 << 20;

ContentSummary summarise(DType dtype, std::span<const std::byte> bytes, size_t column = 0,
                         size_t columns = 1) {
  ContentSummary summary;
  with_host_type(dtype, [&]<class T>(T element) {
    if constexpr (std::is_integral_v<T>) {
      for (uint64_t i = column; i < bytes.size() / sizeof(T); i += columns) {
        std::memcpy(&element, &bytes[i * sizeof(T)], sizeof(T));
        const ContentSummary::Element here{i, element};
        if (i == column) summary.smallest = summary.largest = summary.first = here;
        if (here.value < summary.smallest.value) summary.smallest = here;
        if (here.value > summary.largest.value) summary.largest = here;
        if (i > column && here.value <= summary.last.value && !summary.first_not_rising) {
          summary.first_not_rising = here;
          summary.before_not_rising = summary.last.value;
        }
        summary.last = here;
      }
    }
  });
  return summary;
}

}  // namespace

void note_host_contents(Storage& storage, std::span<const std::byte> bytes) {
  if (is_float(storage.dtype) || storage.count == 0) return;
  const std::scoped_lock lock(storage.mutex);
  storage.from_host = true;
  if (storage.count <= kSummedOnUpload) storage.summary = summarise(storage.dtype, bytes);
}

void check_contents(const package::Manifest& manifest, const plan::ContentCheck& check,
                    Storage& storage) {
  const std::scoped_lock lock(storage.mutex);
  if (!storage.from_host || storage.host_access) return;
  if (!storage.summary || (check.columns > 1 && storage.summary->columns.size() != check.columns)) {
    std::vector<std::byte> bytes(storage.count * host_bytes(storage.dtype));
    download(storage, bytes);
    storage.summary = summarise(storage.dtype, bytes);
    for (size_t column = 0; column < check.columns; ++column) {
      storage.summary->columns.push_back(summarise(storage.dtype, bytes, column, check.columns));
    }
  }
  const ContentSummary& summary =
      check.columns > 1 ? storage.summary->columns[check.column] : *storage.summary;
  const auto refuse = [&](const ContentSummary::Element& element, std::string_view relation,
                          double bound) {
    fail<RequestError>("{}: {} {}: element {} is {}, and must be {}{}", manifest.name,
                       manifest.ports[check.port].name, check.meaning, element.index, element.value,
                       relation, bound);
  };
  const auto value = [](const auto& element) { return static_cast<double>(element.value); };
  if (check.first && value(summary.first) != *check.first) refuse(summary.first, "", *check.first);
  if (check.increasing && summary.first_not_rising) {
    refuse(*summary.first_not_rising, "above ", static_cast<double>(summary.before_not_rising));
  }
  if (check.last && value(summary.last) != *check.last) refuse(summary.last, "", *check.last);
  if (check.min && value(summary.smallest) < *check.min) {
    refuse(summary.smallest, "at least ", *check.min);
  }
  if (check.below && value(summary.largest) >= *check.below) {
    refuse(summary.largest, "below ", *check.below);
  }
}

}  // namespace wgk::runtime
