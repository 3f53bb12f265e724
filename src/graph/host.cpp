#include "graph/host.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/dtypes.h"
#include "base/fail.h"
#include "base/text.h"

namespace wgk::graph {
namespace {

int64_t whole_attribute(const Value& value, std::string_view name) {
  const double* number = std::get_if<double>(&value.data());
  if (number == nullptr) fail<RequestError>("the attribute {} must hold integers", name);
  return saturated(*number);
}

}  // namespace

/// Exporters write the largest int64 for "to the end", which as a double is one too large.
int64_t saturated(double number) {
  if (std::isnan(number)) return 0;
  return number >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(std::max(number, -0x1p63));
}

Elements elements_from(DType dtype, std::span<const std::byte> bytes) {
  Elements elements(bytes.size() / host_bytes(dtype));
  with_host_type(dtype, [&]<class T>(T element) {
    for (size_t i = 0; i < elements.size(); ++i) {
      std::memcpy(static_cast<void*>(&element), &bytes[i * sizeof(T)], sizeof(T));
      if constexpr (std::is_integral_v<T>) {
        elements[i] = dtype == DType::Bool ? int64_t{element != 0} : int64_t{element};
      } else {
        elements[i] = static_cast<double>(element);
      }
    }
  });
  return elements;
}

std::vector<std::byte> bytes_of(DType dtype, const Elements& elements) {
  std::vector<std::byte> bytes(elements.size() * host_bytes(dtype));
  with_host_type(dtype, [&]<class T>(T element) {
    for (size_t i = 0; i < elements.size(); ++i) {
      element =
          T(std::get<std::conditional_t<std::is_integral_v<T>, int64_t, double>>(elements[i]));
      std::memcpy(&bytes[i * sizeof(T)], &element, sizeof(T));
    }
  });
  return bytes;
}

double real_of(const Element& element) {
  const int64_t* integer = std::get_if<int64_t>(&element);
  return integer != nullptr ? static_cast<double>(*integer) : std::get<double>(element);
}

Element converted(const Element& element, DType dtype) {
  if (std::holds_alternative<Symbol>(element)) return dtype == DType::Int64 ? element : Symbol();
  if (dtype == DType::Bool) return int64_t{real_of(element) != 0};
  return with_host_type(dtype, [&]<class T>(T) -> Element {
    if constexpr (std::is_integral_v<T>) {
      const int64_t* integer = std::get_if<int64_t>(&element);
      return int64_t{static_cast<T>(integer != nullptr ? *integer : saturated(real_of(element)))};
    } else {
      return static_cast<double>(T(real_of(element)));
    }
  });
}

bool has_symbols(const Elements& elements) {
  return std::ranges::any_of(elements, [](auto& e) { return std::holds_alternative<Symbol>(e); });
}

Element element_of(int64_t size) { return size < 0 ? Element(Symbol{size}) : Element(size); }

int64_t size_from(const Element& element) {
  if (const Symbol* symbol = std::get_if<Symbol>(&element)) return symbol->size;
  const int64_t size = std::get<int64_t>(element);
  if (size < 0) fail<RequestError>("{} is not a size", size);
  return size;
}

const Facts& Application::input(size_t index) const {
  if (index >= count() || inputs_[index] == nullptr) {
    fail<RequestError>("its input {} is missing", index);
  }
  return *inputs_[index];
}

std::optional<Elements> Application::list(size_t index, std::string_view attribute) const {
  constexpr uint64_t kLongestList = 4096;
  Elements items;
  if (index < count() && inputs_[index] != nullptr) {
    const Facts& given = *inputs_[index];
    if (is_float(given.dtype) || !given.elements || given.elements->size() > kLongestList) {
      fail<RequestError>("{} must be a short list of integers of a fixed length, got {} {}",
                         attribute, to_string(given.dtype), sizes_text(given.shape));
    }
    return *given.elements;
  }
  const Value* value = find_named(node_.attributes, attribute);
  if (value == nullptr) return std::nullopt;
  const auto* listed = std::get_if<Value::List>(&value->data());
  if (listed != nullptr && listed->size() > kLongestList)
    fail<RequestError>("{} is too long", attribute);
  for (const Value& item : listed != nullptr ? std::span(*listed) : std::span(value, 1)) {
    items.emplace_back(whole_attribute(item, attribute));
  }
  return items;
}

std::optional<std::vector<int64_t>> Application::fixed_list(size_t index,
                                                            std::string_view attribute) const {
  const std::optional<Elements> items = list(index, attribute);
  if (!items) return std::nullopt;
  if (has_symbols(*items)) fail<RequestError>("{} must be constant", attribute);
  std::vector<int64_t> integers(items->size());
  std::ranges::transform(*items, integers.begin(), [](auto& e) { return std::get<int64_t>(e); });
  return integers;
}

int64_t Application::integer(std::string_view attribute, int64_t fallback) const {
  const Value* value = find_named(node_.attributes, attribute);
  return value != nullptr ? whole_attribute(*value, attribute) : fallback;
}

size_t wrapped(int64_t index, size_t count, size_t end) {
  const auto length = static_cast<int64_t>(count);
  if (index < -length || std::cmp_greater_equal(index, end)) {
    fail<RequestError>("{} is out of the range from {} to {}", index, -length,
                       static_cast<int64_t>(end) - 1);
  }
  return static_cast<size_t>(index < 0 ? index + length : index);
}

int64_t product_of(std::span<const int64_t> sizes) {
  Shape factors(sizes.begin(), sizes.end());
  std::erase(factors, 1);
  if (is_fixed(factors)) return static_cast<int64_t>(element_count(factors));
  return factors.size() == 1 ? factors[0] : kAnySize;
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = result[result.size() - shorter.size() + i];
    const int64_t other = shorter[i];
    if (other == 1 || other == size) continue;
    if (size != 1 && size >= 0 && other >= 0) {
      fail<RequestError>("the shapes {} and {} do not broadcast", sizes_text(a), sizes_text(b));
    }
    size = size == 1 ? other : std::max({size, other, kAnySize});
  }
  return result;
}

}  // namespace wgk::graph
