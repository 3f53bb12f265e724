#include "cli/language_models.h"

#include <algorithm>

#include "base/fail.h"
#include "base/statistics.h"
#include "base/text.h"
#include "cases/generators.h"
#include "cases/pacer.h"
#include "cases/timing.h"
#include "cli/commands.h"
#include "plan/device.h"
#include "wgk/language_model.h"

namespace wgk::cli {
namespace {

constexpr int kRounds = 3;
constexpr std::array kGenerationOptions{"--prompt", "--tokens", "--batch"};

struct Times {
  double prefill_us = 0;  ///< Until each prompt's first token has been delivered.
  double decode_us = 0;   ///< From then to the last.
};

Times time_generation(const LanguageModel& model, const std::vector<Tokens>& prompts,
                      int64_t tokens) {
  const auto options = [](int64_t count) {
    return GenerateOptions{.max_new_tokens = count, .stop_tokens = Tokens()};
  };
  if (prompts.size() > 1) {
    const double first = cases::microseconds_of([&] { model.generate_batch(prompts, options(1)); });
    return {first, cases::microseconds_of([&] {
                     model.generate_batch(prompts, options(1 + tokens));
                   }) - first};
  }
  std::optional<Generation> generation;
  Times times;
  times.prefill_us = cases::microseconds_of([&] {
    generation = model.generate(prompts[0], options(1 + tokens));
    generation->next();
  });
  times.decode_us = cases::microseconds_of([&] {
    while (generation->next()) {
    }
  });
  return times;
}

}  // namespace

void GenerationBench::add_to(CLI::App& command) {
  const auto add = [&](const char* name, int64_t& number, const char* meaning, int64_t most) {
    command.add_option(name, number, meaning)
        ->check(CLI::Range(int64_t{1}, most).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  add("--prompt", prompt, "For a language model: the tokens of the prompt", 1 << 24);
  add("--tokens", tokens, "The tokens to generate after the first", 1 << 24);
  add("--batch", batch, "The prompts to run at once", 16);
}

bool GenerationBench::is_meant(const CLI::App& command, const std::string& name) {
  const auto has = [&](const char* file) {
    std::error_code ignored;
    return fs::exists(fs::path(name) / file, ignored);
  };
  return ((has("genai_config.json") || has("config.json")) && !has("manifest.json")) ||
         std::ranges::any_of(kGenerationOptions,
                             [&](const char* option) { return command.count(option) > 0; });
}

int GenerationBench::run(const std::string& name, const DeviceOptions& options,
                         const std::string& json_file) const {
  // Finds a path that cannot be written before the run rather than after it.
  if (!json_file.empty()) const StagedFile probe(json_file, "");
  const Device device(options);
  std::optional<LanguageModel> model;
  const double load_us = cases::microseconds_of([&] { model.emplace(device, name); });
  fmt::print("{} on {}\n", name, adapter_text(device.info()));

  // Each round has prompts of its own, so that none is remembered.
  uint64_t counter = 0;
  const auto round = [&] {
    std::vector prompts(batch, Tokens(prompt));
    for (Tokens& each : prompts) {
      for (Token& token : each)
        token = static_cast<Token>(cases::scramble(++counter) % model->vocabulary_size());
    }
    return time_generation(*model, prompts, tokens);
  };
  const Times first = round();
  cases::Pacer pacer(device);
  std::vector<double> prefill_us;
  std::vector<double> decode_us;
  for (int i = 0; i < kRounds; ++i) {
    Times times;
    pacer.at_full_speed([&] { times = round(); });
    prefill_us.push_back(times.prefill_us);
    decode_us.push_back(times.decode_us);
  }
  const double prefill = 1e6 * static_cast<double>(batch * prompt) / median(prefill_us);
  const double decode = 1e6 * static_cast<double>(batch * tokens) / median(decode_us);
  const uint64_t peak_bytes = device.stats().peak_bytes;

  if (device.info().features.contains("timestamp-query")) fmt::print("{}\n\n", model->profile());
  fmt::print("prefill {:.0f} tokens/s, decode {:.1f} tokens/s, in {} of GPU memory\n", prefill,
             decode, bytes_text(peak_bytes));
  fmt::print("loading took {:.0f} ms, and the first token with its compiles {:.0f} ms\n",
             load_us / 1000, first.prefill_us / 1000);
  if (json_file.empty()) return 0;
  write_file(json_file, Json::object({{"version", cases::kResultsVersion},
                                      {"model", name},
                                      {"device", plan::to_json(device.info())},
                                      {"prompt", prompt},
                                      {"tokens", tokens},
                                      {"batch", batch},
                                      {"prefill_tokens_per_s", prefill},
                                      {"decode_tokens_per_s", decode},
                                      {"peak_bytes", peak_bytes},
                                      {"load_us", load_us},
                                      {"first_token_us", first.prefill_us}})
                            .dump());
  return 0;
}

Action chat_command(CLI::App& command) {
  command.allow_extras();
  return []() -> int {
    throw RequestError(
        "chat comes with the Python package: in wgk's sources, run `pip install \".[text]\"`");
  };
}

}  // namespace wgk::cli
