#include "wgk/language_model.h"

#include "api/model_files.h"
#include "base/fail.h"
#include "base/text.h"
#include "generate/session.h"
#include "graph/table.h"
#include "hub/open.h"

namespace wgk {
namespace api {

/// A folder here, or one in a repository on the Hub.
class Folder {
 public:
  explicit Folder(const std::string& name) : name_(name) {
    const size_t at = name.rfind('@');
    std::error_code ignored;
    if (fs::is_directory(name, ignored)) {
      path_ = fs::absolute(name);
      return;
    }
    on_hub_ = hub::model_on_hub(name.substr(0, at) + "/config.json" +
                                (at != std::string::npos ? name.substr(at) : ""));
    if (!on_hub_)
      fail<FileError>("{} is neither a folder nor a repository on the Hub", json_quote(name));
    path_ = fs::path(on_hub_->path).parent_path();
  }

  std::optional<fs::path> find(const std::string& file) {
    const fs::path relative = fs::path(file).lexically_normal();
    if (relative.empty() || relative.has_root_path() || *relative.begin() == "..") {
      fail<FileError>("{} is outside the folder {}", json_quote(file), json_quote(name_));
    }
    std::error_code ignored;
    if (!on_hub_)
      return fs::exists(path_ / relative, ignored) ? std::optional(path_ / relative) : std::nullopt;
    try {
      const hub::FetchedFile fetched = hub::fetch_model_file(on_hub_->repo, on_hub_->revision,
                                                             (path_ / relative).generic_string());
      on_hub_->revision = fetched.commit;  // All files are of one commit.
      return fetched.file;
    } catch (const hub::NoSuchFile&) {
      return std::nullopt;
    }
  }

  std::optional<Json> read(const std::string& file) {
    const auto path = find(file);
    return path ? std::optional(Json::parse(read_file(*path), path->string())) : std::nullopt;
  }

  generate::Config config(bool has_f16) try {
    if (const auto genai = read("genai_config.json")) return generate::Config::of_genai(*genai);
    const auto general = read("config.json");
    if (!general)
      fail<FileError>("{} has neither a genai_config.json nor a config.json", json_quote(name_));
    const auto generation = read("generation_config.json");
    return generate::Config::of_transformers(*general, generation ? &*generation : nullptr,
                                             has_f16);
  } catch (const PackageError& error) {
    throw FileError(error.what());
  }

  graph::Model import_first(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      if (!find(file)) continue;
      if (!on_hub_) return import_named((path_ / file).string()).model;
      return import_named(
                 hub::ModelFileId{on_hub_->repo, on_hub_->revision, (path_ / file).generic_string()}
                     .text())
          .model;
    }
    fail<FileError>("{} has no ONNX model ({}); docs/language-models.md says how to convert one",
                    json_quote(name_), list_text(files));
  }

 private:
  std::string name_;
  fs::path path_;
  std::optional<hub::ModelFileId> on_hub_;
};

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
