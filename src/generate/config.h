// What a language model's folder says of it, in either layout.
#pragma once

#include "base/json.h"
#include "wgk/language_model.h"

namespace wgk::generate {

struct Config {
  /// Of genai_config.json.
  static Config of_genai(const Json& json);
  /// Of config.json, and generation_config.json if there is one.
  static Config of_transformers(const Json& json, const Json* generation, bool has_f16);

  std::vector<std::string> files;  ///< Where the model may be, the best first.
  int64_t context_length = 0;
  int64_t head_size = 0;  ///< Exports leave it symbolic in their caches.
  Tokens end_tokens;

  std::string ids = "input_ids";
  std::string mask = "attention_mask";
  std::string positions = "position_ids";
  std::string logits = "logits";
  /// The names of a state's input and output, with %d for the layer.
  std::vector<std::pair<std::string, std::string>> states;
};

}  // namespace wgk::generate
