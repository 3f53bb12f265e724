#include "api/model_files.h"

#include "hub/open.h"

namespace wgk::api {

onnx::Imported import_named(const std::string& name) {
  fs::path path(name);
  onnx::Surroundings surroundings;
  if (const auto id = hub::model_on_hub(name)) {
    const hub::FetchedFile fetched = hub::fetch_model_file(id->repo, id->revision, id->path);
    path = fetched.file;
    surroundings.fetch = [id, commit = fetched.commit](const std::string& location) {
      hub::fetch_model_file(id->repo, commit,
                            (fs::path(id->path).parent_path() / location).generic_string());
    };
  }
  const auto file = std::make_shared<const onnx::File>(path);
  surroundings.folder = fs::absolute(path).parent_path();
  return onnx::import_model(file, std::move(surroundings), name);
}

}  // namespace wgk::api
