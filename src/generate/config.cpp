#include "generate/config.h"

#include <algorithm>
#include <cstdlib>

namespace wgk::generate {
namespace {

constexpr int64_t kLongestContext = 1 << 24;

void add_end_tokens(const Json& owner, Tokens& tokens) {
  const Json* given = owner.find("eos_token_id");
  if (given == nullptr || given->is_null()) return;
  for (const Token token : given->is_list() ? given->integers() : Tokens{given->integer()}) {
    if (std::ranges::count(tokens, token) == 0) tokens.push_back(token);
  }
}

/// The first of these keys that has a number, or 0.
int64_t size_in(const Json& owner, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const Json* size = owner.find(key);
    if (size == nullptr || size->is_null()) continue;
    if (size->integer() < 1) size->fail(std::string(key) + " must be positive");
    return std::min(size->integer(), kLongestContext);
  }
  return 0;
}

}  // namespace

Config Config::of_genai(const Json& json) {
  const Json& model = json.at("model");
  const Json& decoder = model.at("decoder");
  Config config{.files = {decoder.at("filename").string()},
                .context_length = size_in(model, {"context_length"}),
                .head_size = size_in(decoder, {"head_size"})};
  if (config.context_length == 0) model.fail("context_length is missing");
  // The rotations for a long context then follow those for a short one, in one table.
  if (const Json* session = decoder.find("session_options")) {
    for (const Json& providers : session->items_of("provider_options")) {
      for (const Json& options : providers.members()) {
        const int64_t rows = std::strtoll(
            options.string_or("multiRotaryCacheConcatOffset", "").c_str(), nullptr, 10);
        if (rows > 0) config.context_length = std::min(config.context_length, rows);
      }
    }
  }
  add_end_tokens(model, config.end_tokens);
  const Json& inputs = decoder.at("inputs");
  const Json& outputs = decoder.at("outputs");
  for (std::string* name : {&config.ids, &config.mask, &config.positions})
    *name = inputs.string_or(*name, *name);
  config.logits = outputs.string_or(config.logits, config.logits);
  constexpr std::string_view kPast = "past_";
  for (const Json& input : inputs.members()) {
    if (!input.key().starts_with(kPast) || !input.key().ends_with("_names")) continue;
    config.states.emplace_back(input.string(),
                               outputs.at("present_" + input.key().substr(kPast.size())).string());
  }
  return config;
}

Config Config::of_transformers(const Json& json, const Json* generation, bool has_f16) {
  const Json* text_part = json.find("text_config");
  const Json& text = text_part != nullptr && text_part->is_object() ? *text_part : json;
  Config config{.context_length = size_in(text, {"max_position_embeddings", "n_positions"}),
                .head_size = size_in(text, {"head_dim"}),
                .states = {{"past_key_values.%d.key", "present.%d.key"},
                           {"past_key_values.%d.value", "present.%d.value"},
                           {"past_conv.%d", "present_conv.%d"},
                           {"past_recurrent.%d", "present_recurrent.%d"}}};
  if (config.context_length == 0) config.context_length = kLongestContext;
  if (const int64_t heads = size_in(text, {"num_attention_heads", "n_head"});
      config.head_size == 0 && heads > 0) {
    config.head_size = size_in(text, {"hidden_size", "n_embd"}) / heads;
  }
  for (const Json* owner : {generation, &json, &text}) {
    if (owner != nullptr) add_end_tokens(*owner, config.end_tokens);
  }
  for (const std::string folder : {"onnx/", ""}) {
    for (const std::string_view kind : {"_q4f16", "_q4", "_fp16", ""}) {
      if (has_f16 || !kind.ends_with("16"))
        config.files.push_back(folder + "model" + std::string(kind) + ".onnx");
    }
  }
  return config;
}

}  // namespace wgk::generate
