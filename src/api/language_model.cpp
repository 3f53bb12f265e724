#include "wgk/language_model.h"

#include "api/model_folder.h"
#include "base/fail.h"
#include "base/text.h"
#include "generate/session.h"
#include "graph/table.h"

namespace wgk {
namespace api {

namespace {

generate::Decoder load_decoder(const Device& device, Folder& folder,
                               const LanguageModelOptions& options) {
  generate::Config config = folder.config(device.info().features.contains("shader-f16"));
  graph::Model model =
      folder.import_first(options.file.empty() ? config.files : std::vector{options.file});
  return {device, std::move(model), std::move(config), options.on_progress};
}

}  // namespace

struct LoadedLanguageModel {
  LoadedLanguageModel(const Device& device, const std::string& name,
                      const LanguageModelOptions& options)
      : folder(name), session(load_decoder(device, folder, options)) {}

  Json describe(bool timed) {
    const std::scoped_lock lock(mutex);
    Json description = session.decoder().executable().describe(timed);
    if (description.at("plans_made").number() == 0)
      throw RequestError("the model has not been run yet");
    return description;
  }

  gpu::Mutex mutex;
  Folder folder;
  generate::Session session;
  uint64_t generations = 0;
};

}  // namespace api

std::optional<Token> Generation::next() {
  const std::scoped_lock lock(model_->mutex);
  if (number_ != model_->generations)
    throw RequestError("this generation has ended: its model has begun another, or was reset");
  return model_->session.next();
}

LanguageModel::LanguageModel(const Device& device, const std::string& name,
                             const LanguageModelOptions& options)
    : loaded_(std::make_shared<api::LoadedLanguageModel>(device, name, options)) {}

const Device& LanguageModel::device() const { return loaded_->session.decoder().device(); }
int64_t LanguageModel::vocabulary_size() const {
  return loaded_->session.decoder().vocabulary_size();
}
int64_t LanguageModel::context_length() const {
  return loaded_->session.decoder().config().context_length;
}
const Tokens& LanguageModel::end_tokens() const {
  return loaded_->session.decoder().config().end_tokens;
}

std::optional<fs::path> LanguageModel::file(const std::string& name) const {
  const std::scoped_lock lock(loaded_->mutex);
  return loaded_->folder.find(name);
}

Generation LanguageModel::generate(const Tokens& prompt, const GenerateOptions& options) const {
  const std::scoped_lock lock(loaded_->mutex);
  loaded_->session.check({&prompt, 1}, options);  // A refusal leaves the last generation going.
  Generation generation;
  generation.model_ = loaded_;
  generation.number_ = ++loaded_->generations;
  generation.reused_tokens_ = loaded_->session.begin(prompt, options);
  return generation;
}

std::vector<Tokens> LanguageModel::generate_batch(const std::vector<Tokens>& prompts,
                                                  const GenerateOptions& options) const {
  const std::scoped_lock lock(loaded_->mutex);
  loaded_->session.check(prompts, options);
  return loaded_->session.run_batch(prompts, options);
}

void LanguageModel::reset() const {
  const std::scoped_lock lock(loaded_->mutex);
  ++loaded_->generations;
  loaded_->session.reset();
}

std::string LanguageModel::profile() const {
  const Json description = loaded_->describe(true);
  return graph::table_of({&description, 1}) + "\n" + graph::totals_of(description);
}

std::string LanguageModel::report(bool timed) const { return loaded_->describe(timed).dump(); }

}  // namespace wgk
