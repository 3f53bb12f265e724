#include "generate/decoder.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/fail.h"
#include "base/text.h"
#include "generate/rewrite.h"
#include "graph/state.h"

namespace wgk::generate {
namespace {

using graph::ValueId;

constexpr size_t kTokenAxis = 2;  // Of a cache.
constexpr int64_t kLeastRoom = 256;

std::optional<size_t> position_of(const graph::Model& model, const std::vector<ValueId>& values,
                                  const std::string& name) {
  const auto found =
      std::ranges::find(values, name, [&](ValueId value) { return model.values[value].name; });
  return found != values.end() ? std::optional<size_t>(found - values.begin()) : std::nullopt;
}

std::string of_layer(std::string pattern, size_t layer) {
  const size_t at = pattern.find("%d");
  return at != std::string::npos ? pattern.replace(at, 2, std::to_string(layer)) : pattern;
}

graph::Feed feed_of(const Tensor& tensor) { return {tensor.dtype(), tensor.shape(), tensor}; }

}  // namespace

Decoder::Decoder(const Device& device, graph::Model model, Config config,
                 const graph::Progress& progress)
    : device_(device),
      config_(std::move(config)),
      catalog_(std::make_shared<graph::Catalog>(std::bind_front(&Device::kernel, device))),
      roles_(model.inputs.size()),
      filled_(model.inputs.size()) {
  const auto logits = position_of(model, model.outputs, config_.logits);
  if (!logits) fail<RequestError>("the model has no output {}", json_quote(config_.logits));
  find_links(model);
  find_roles(model);

  // The logits come first, and whatever else is no state is not computed.
  std::vector<ValueId> outputs{model.outputs[*logits]};
  std::vector<ValueId> cache_inputs;
  for (std::vector<Link>* links : {&caches_, &states_}) {
    for (Link& link : *links) {
      outputs.push_back(model.outputs[std::exchange(link.output, outputs.size())]);
      if (links == &caches_) cache_inputs.push_back(model.inputs[link.input]);
    }
  }
  model.outputs = std::move(outputs);
  keep_whole_caches(model);
  config_.context_length =
      std::min(config_.context_length, keep_short_rotations(model).value_or(INT64_MAX));
  const auto mask = position_of(model, model.inputs, config_.mask);
  has_spare_room_ =
      takes_spare_room(model, mask ? model.inputs[*mask] : graph::kAbsent, cache_inputs);
  if (has_spare_room_ && replace_mask_by_lengths(model, model.inputs[mask.value()]))
    roles_[mask.value()] = Role::Lengths;
  keep_last_position(model, model.outputs[0]);

  executable_ = graph::Executable::load(runtime::Access::state(device), catalog_, std::move(model),
                                        graph::Executable::kDefaultSchedules, progress);
  const graph::Model& loaded = executable_->model();
  const graph::Facts& result = loaded.facts(loaded.outputs[0]);
  if (result.shape.size() != 3 || result.shape[2] < 1 || !is_float(result.dtype)) {
    fail<RequestError>(
        "the logits must be floats of the shape [batch, tokens, vocabulary], got {} {}",
        to_string(result.dtype), sizes_text(result.shape));
  }
  vocabulary_size_ = result.shape[2];
}

void Decoder::find_links(const graph::Model& model) {
  for (size_t layer = 0; layer < model.inputs.size(); ++layer) {
    for (const auto& [past, present] : config_.states) {
      const auto input = position_of(model, model.inputs, of_layer(past, layer));
      const auto output = position_of(model, model.outputs, of_layer(present, layer));
      if (!input || !output || (layer > 0 && of_layer(past, layer) == past)) continue;
      const graph::ValueInfo& info = model.values[model.inputs[*input]];
      Link link{*input, *output, info.declared.dtype.value_or(DType::Float32),
                info.declared.shape.value_or(Shape())};
      const bool is_cache = link.shape.size() == 4 && link.shape[kTokenAxis] < 0;
      if (is_cache) link.shape[kTokenAxis] = 0;
      if (is_cache && link.shape[3] < 0 && config_.head_size > 0) link.shape[3] = config_.head_size;
      if (!link.shape.empty()) link.shape[0] = 0;
      if (link.shape.empty() || !graph::is_fixed(link.shape)) {
        fail<RequestError>("neither the model nor its configuration gives the shape of {}",
                           info.name);
      }
      (is_cache ? caches_ : states_).push_back(std::move(link));
    }
  }
  if (caches_.empty() && states_.empty()) {
    throw RequestError("the model has no inputs for its past: export it with a cache");
  }
}

void Decoder::find_roles(const graph::Model& model) {
  const std::map<std::string, Role> by_name{{config_.ids, Role::Ids},
                                            {config_.mask, Role::Mask},
                                            {config_.positions, Role::Positions},
                                            {"num_logits_to_keep", Role::LogitsToKeep},
                                            {"logits_to_keep", Role::LogitsToKeep}};
  for (size_t i = 0; i < model.inputs.size(); ++i) {
    if (std::ranges::count(caches_, i, &Link::input) +
            std::ranges::count(states_, i, &Link::input) >
        0)
      continue;
    const graph::ValueInfo& info = model.values[model.inputs[i]];
    const auto role = by_name.find(info.name);
    if (role == by_name.end() || info.declared.dtype != DType::Int64) {
      fail<RequestError>(
          "wgk cannot fill the model's input {}: it gives states, and in int64 {}, {} and {}",
          json_quote(info.name), config_.ids, config_.mask, config_.positions);
    }
    roles_[i] = role->second;
  }
  if (std::ranges::count(roles_, Role::Ids) == 0)
    fail<RequestError>("the model has no input {}", config_.ids);
}

int64_t Decoder::room_for(int64_t batch, int64_t length) const {
  if (!has_spare_room_) return length;
  const uint64_t binding_limit = device_.info().limits.at("maxStorageBufferBindingSize");
  int64_t most = config_.context_length;
  for (const Link& cache : caches_) {
    const uint64_t token_bytes = batch * cache.shape[1] * cache.shape[3] * host_bytes(cache.dtype);
    most = std::min<int64_t>(most, binding_limit / std::max<uint64_t>(token_bytes, 1));
  }
  if (length > most && most < config_.context_length) {
    fail<RequestError>("the cache needs room for {} tokens, and a binding of {} holds {}", length,
                       bytes_text(binding_limit), most);
  }
  return std::min<int64_t>(std::bit_ceil<uint64_t>(std::max(length, kLeastRoom)), most);
}

Tensor Decoder::new_logits(int64_t batch) const {
  const graph::Model& model = executable_->model();
  return device_.zeros(model.facts(model.outputs[0]).dtype, {batch, 1, vocabulary_size_});
}

States Decoder::new_states(int64_t batch) const {
  States states;
  for (Link link : states_) {
    link.shape[0] = batch;
    states.push_back(device_.zeros(link.dtype, link.shape));
  }
  return states;
}

Caches Decoder::new_caches(int64_t batch, int64_t length) const {
  Caches caches;
  for (Link link : caches_) {
    link.shape[0] = batch;
    link.shape[kTokenAxis] = has_spare_room_ ? room_for(batch, length) : 0;
    caches.push_back(device_.zeros(link.dtype, link.shape));
  }
  return caches;
}

void Decoder::make_room(Caches& caches, int64_t length) const {
  for (Tensor& cache : caches) {
    if (!has_spare_room_ || cache.shape()[kTokenAxis] >= length) continue;
    Shape shape = cache.shape();
    shape[kTokenAxis] = room_for(shape[0], length);
    const Tensor larger = device_.zeros(cache.dtype(), shape);
    graph::copy_corner(feed_of(cache), larger, *catalog_);
    cache = larger;
  }
}

graph::Feed Decoder::feed_for(size_t input, const Step& step, int64_t width) {
  if (roles_[input] == Role::Ids) return feed_of(step.ids);
  const graph::Model& model = executable_->model();
  const int64_t tokens = step.ids.shape()[1];
  Shape shape = model.facts(model.inputs[input]).shape;
  const auto filled_with = [&](const auto& numbers) {
    if (filled_[input] && filled_[input].shape() == shape) {
      filled_[input].write(numbers);
    } else {
      filled_[input] = device_.upload(numbers, shape);
    }
    return feed_of(filled_[input]);
  };
  if (roles_[input] == Role::Lengths) {
    shape = {std::ssize(step.past)};
    std::vector<int32_t> lasts;
    lasts.reserve(step.past.size());
    for (const int64_t past : step.past) lasts.push_back(static_cast<int32_t>(past + tokens - 1));
    return filled_with(lasts);
  }
  std::vector<int64_t> values;
  if (roles_[input] == Role::Mask) {
    shape = {std::ssize(step.past), width};
    values.resize(element_count(shape));
    for (size_t row = 0; row < step.past.size(); ++row)
      std::fill_n(&values[row * width], step.past[row] + tokens, 1);
  } else if (roles_[input] == Role::Positions) {
    // In text, a token's time, height and width are all its position.
    shape = shape.size() == 3 ? Shape{std::max<int64_t>(shape[0], 3), std::ssize(step.past), tokens}
                              : step.ids.shape();
    values.resize(element_count(shape));
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = step.past[i / tokens % step.past.size()] + static_cast<int64_t>(i % tokens);
  } else {
    static constexpr int64_t kOne = 1;  // From the host, since it decides a shape.
    return {DType::Int64, Shape(shape.size(), 1), {}, std::as_bytes(std::span(&kOne, 1))};
  }
  return filled_with(values);
}

void Decoder::run(const Step& step, Caches& caches, const States& before, const States& after) {
  const int64_t tokens = step.ids.shape()[1];
  const int64_t total = std::ranges::max(step.past) + tokens;
  make_room(caches, total);
  graph::Run run{std::vector<graph::Feed>(roles_.size()),
                 std::vector<Tensor>(1 + caches_.size() + states_.size())};
  run.into[0] = step.logits;
  for (size_t i = 0; i < caches_.size(); ++i) {
    graph::Feed& past = run.inputs[caches_[i].input] = feed_of(caches[i]);
    has_spare_room_ ? void(run.into[caches_[i].output] = caches[i])
                    : void(past.shape[kTokenAxis] = step.past[0]);
  }
  for (size_t i = 0; i < states_.size(); ++i) {
    run.inputs[states_[i].input] = feed_of(before[i]);
    run.into[states_[i].output] = after[i];
  }
  for (size_t i = 0; i < roles_.size(); ++i) {
    if (roles_[i] != Role::Linked)
      run.inputs[i] = feed_for(i, step, room_for(std::ssize(step.past), total));
  }
  const graph::Staged staged = executable_->stage(run);
  // Steps of one token follow others, so the GPU is busy while they are encoded.
  staged.queue(runtime::Access::state(device_)->gpu,
               tokens == 1 ? gpu::Start::Whole : gpu::Start::Early);
  for (size_t i = 0; i < caches_.size(); ++i)
    caches[i] = staged.externals.outputs[caches_[i].output];
}

}  // namespace wgk::generate
