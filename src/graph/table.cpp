#include "graph/table.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace wgk::graph {
namespace {

using Row = std::array<std::string, 5>;

std::string time_text(const Json& owner, std::string_view key) {
  const Json* time = owner.find(key);
  return time != nullptr ? fmt::format("{:.1f}", time->number()) : "";
}

std::string bytes_at(const Json& owner, std::string_view key) {
  return bytes_text(static_cast<uint64_t>(owner.at(key).number()));
}

/// "FusedConv+Relu"
std::string op_text(const Json& call) {
  const std::string& op = call.at("op").string();
  std::string text = op.substr(op.rfind('.') + 1);
  if (const Json* activation = call.at("attrs").find("activation");
      activation && activation->is_string()) {
    text += "+" + activation->string();
  }
  for (const Json& step : call.at("attrs").items_of("chain"))
    text += "+" + step.items().at(0).string();
  return text;
}

Row call_row(const Json& call) {
  std::vector<std::string> shapes;
  for (const Json& input : call.at("inputs").members()) {
    const Shape shape = input.at("shape").integers();
    shapes.push_back(shape.empty() ? "1" : fmt::to_string(fmt::join(shape, "x")));
  }
  return {time_text(call, "gpu_us"), op_text(call), call.at("variant").string(),
          fmt::to_string(fmt::join(shapes, " ")), list_text(call.at("nodes").strings())};
}

}  // namespace

std::string table_of(std::span<const Json> descriptions, const Json* transfers) {
  const bool timed =
      std::ranges::any_of(descriptions, [](auto& part) { return part.find("gpu_us") != nullptr; });
  std::vector<Row> rows{{timed ? "µs" : "", "op", "variant", "inputs", "nodes"}};
  double total = 0;
  for (const Json& part : descriptions) {
    for (const Json& call : part.at("calls").items()) rows.push_back(call_row(call));
    for (const Json& copy : part.at("copies").items()) {
      rows.push_back({time_text(copy, "gpu_us"), "copy", "", bytes_at(copy, "bytes"),
                      list_text(copy.at("nodes").strings())});
    }
    total += part.number_or("gpu_us", 0);
  }
  if (timed) rows.push_back({fmt::format("{:.1f}", total), "all"});
  for (const auto& [key, meaning] :
       {std::pair("uploads", "on the host"),
        std::pair("downloads", "on the host, with the waits for the GPU")}) {
    const Json* traffic = transfers != nullptr ? transfers->find(key) : nullptr;
    if (traffic == nullptr || traffic->at("copies").number() == 0) continue;
    rows.push_back({time_text(*traffic, "host_us"), key, "",
                    fmt::format("{} of {} in all", traffic->at("copies").number(),
                                bytes_at(*traffic, "bytes")),
                    meaning});
  }

  std::array<size_t, 4> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    if (!text.empty()) text += '\n';
    if (timed) text += fmt::format("{:>{}}  ", row[0], widths[0]);
    text += fmt::format("{:<{}}  {:<{}}  {:<{}}  {}", row[1], widths[1], row[2], widths[2], row[3],
                        widths[3], row[4]);
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return text;
}

std::string totals_of(const Json& description) {
  double dispatches = 0;
  for (const Json& call : description.at("calls").items())
    dispatches += call.at("dispatches").number();
  const double weights = description.at("weight_bytes").number() -
                         description.at("freed_bytes").number() +
                         description.at("packed_bytes").number();
  return fmt::format(
      "{} dispatches and {} copies; memory: {} of weights, at most {} of activations", dispatches,
      description.at("copies").items().size(), bytes_text(static_cast<uint64_t>(weights)),
      bytes_at(description, "activation_bytes"));
}

}  // namespace wgk::graph
