// Names of model files. tests/toolchain/test_fetch.py covers the downloads.
#include "hub/hub.h"

#include "support/checks.h"

namespace wgk::test {
namespace {

TEST(Hub, AModelFilesNameIsARepositoryAPathAndARevision) {
  const auto parts = [](const std::string& text) {
    const hub::ModelFileId id = hub::ModelFileId::parse(text).value();
    return std::array{id.repo, id.path, id.revision};
  };
  EXPECT_THAT(parts("a/b/onnx/m.onnx"), testing::ElementsAre("a/b", "onnx/m.onnx", "main"));
  EXPECT_THAT(parts("a/b/m@2x.onnx@refs/pr/1"),
              testing::ElementsAre("a/b", "m@2x.onnx", "refs/pr/1"));
  for (const char* text : {"m.onnx", "a/m.onnx", "a/b@refs/pr/1", "/a/b/m.onnx", "./a/m.onnx"}) {
    EXPECT_FALSE(hub::ModelFileId::parse(text)) << text;
  }
}

// A model names its own external data, so these come from a stranger.
TEST(Hub, NoArgumentLeadsOutOfTheSnapshot) {
  for (const char* path : {"../x", "onnx/../../x", "/x", "..\\x", "C:x", ""}) {
    EXPECT_FAILS(FileError, "is not a path inside", hub::fetch_model_file("a/b", "main", path));
  }
  EXPECT_FAILS(FileError, "is not a revision", hub::fetch_model_file("a/b", "../c", "x"));
  EXPECT_FAILS(FileError, "is not a repository", hub::fetch_model_file("../b", "main", "x"));
}

}  // namespace
}  // namespace wgk::test
