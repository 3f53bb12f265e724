// Text generation with a language model, in token ids.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wgk/device.h"

namespace wgk {

namespace api {
struct LoadedLanguageModel;
}  // namespace api

using Token = int64_t;
using Tokens = std::vector<Token>;

struct LanguageModelOptions {
  /// The ONNX file, by its path in the folder. By default the smallest that suits the device.
  std::string file;
  /// Gets the bytes of weights that are on the GPU so far, and those of all.
  std::function<void(uint64_t, uint64_t)> on_progress;
};

struct GenerateOptions {
  /// By default, tokens come until one stops them or the context is full.
  std::optional<int64_t> max_new_tokens;
  double temperature = 0;  ///< 0 picks the likeliest token.
  int64_t top_k = 0;       ///< 0 sets no limit.
  double top_p = 1;
  double repetition_penalty = 1;  ///< For the tokens of the prompt, and the new ones.
  std::optional<uint64_t> seed;   ///< By default a random one.
  /// In the place of the model's end tokens. The one that stops a sequence is delivered too.
  std::optional<Tokens> stop_tokens;
};

/// The tokens that follow one prompt. It ends when its model starts another.
class Generation {
 public:
  /// Waits for the next token. Nothing after the last. If the wait is interrupted, it may be called
  /// again.
  std::optional<Token> next();
  /// How many of the prompt's first tokens the model had seen before, and did not fill again.
  int64_t reused_tokens() const { return reused_tokens_; }

 private:
  friend class LanguageModel;
  Generation() = default;
  std::shared_ptr<api::LoadedLanguageModel> model_;
  uint64_t number_ = 0;
  int64_t reused_tokens_ = 0;
};

/// Copies name the same model. Any thread may use it, for one generation at a time.
class LanguageModel {
 public:
  /// A folder of onnxruntime-genai's or transformers.js's, or "OWNER/NAME" on the Hub.
  LanguageModel(const Device& device, const std::string& name,
                const LanguageModelOptions& options = {});
  /// On a device of its own.
  explicit LanguageModel(const std::string& name) : LanguageModel(Device(), name) {}

  const Device& device() const;
  int64_t vocabulary_size() const;
  int64_t context_length() const;
  const Tokens& end_tokens() const;
  /// One of the folder's files, such as the tokenizer's, which is downloaded if need be. Nothing
  /// if there is no such file.
  std::optional<std::filesystem::path> file(const std::string& name) const;

  /// A prompt that goes on from the last one and its answer costs only its new tokens.
  Generation generate(const Tokens& prompt, const GenerateOptions& options = {}) const;
  /// The new tokens of each prompt. Up to 16 run at once.
  std::vector<Tokens> generate_batch(const std::vector<Tokens>& prompts,
                                     const GenerateOptions& options = {}) const;
  /// Forgets the past, and frees its cache.
  void reset() const;

  /// As Model's, of the latest step.
  std::string profile() const;
  std::string report(bool timed = false) const;

 private:
  std::shared_ptr<api::LoadedLanguageModel> loaded_;
};

}  // namespace wgk
