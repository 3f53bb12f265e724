// Where a language model's files are.
#pragma once

#include "api/model_files.h"
#include "base/fail.h"
#include "base/text.h"
#include "generate/config.h"
#include "hub/open.h"

namespace wgk::api {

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

}  // namespace wgk::api
