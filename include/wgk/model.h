// An ONNX model, run whole on the GPU.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "wgk/device.h"

namespace wgk {

namespace api {
struct LoadedModel;
struct HeldState;
}  // namespace api

/// An input or an output of a model.
struct TensorInfo {
  std::string name;
  DType dtype = DType::Float32;
  Shape shape;  ///< With -1 for a size that varies.
  std::vector<std::string>
      size_names;  ///< By axis: the file's name for such a size, if it has one.
};

struct ModelOptions {
  /// Further packages, as Device::kernel takes them. They win over bundled ones for the same op.
  std::vector<std::string> packages;
};

/// Inputs that each run takes from the outputs of the one before. They stay on the GPU, and are
/// updated in place. Copies name the same state.
class State {
 public:
  /// A copy of what the next run would get as this input.
  Tensor operator[](std::string_view input) const;

 private:
  friend class Model;
  State() = default;
  std::shared_ptr<api::HeldState> held_;
};

/// Copies name the same model, and any thread may use it.
class Model {
 public:
  /// By its path, or as "OWNER/NAME/path/in/repo.onnx" on the Hub. Throws FileError for a damaged
  /// file, and RequestError with every op that wgk cannot run.
  Model(const Device& device, const std::string& name, const ModelOptions& options = {});
  /// From the bytes of a file with no external data.
  Model(const Device& device, std::vector<std::byte> file, const ModelOptions& options = {});
  /// On a device of its own.
  explicit Model(const std::string& name) : Model(Device(), name) {}

  const Device& device() const;
  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  /// Queues a run and returns. An output named in `into` is written to that tensor, which may be an
  /// input's; any other is a new one.
  Results run(const Tensors& inputs, const Tensors& into = {}) const;

  /// `links` pair an input with the output that is its next value. One that grows gets room for
  /// `capacity` along that axis, and twice its length whenever it outgrows its room.
  State state(const std::vector<Named<std::string>>& links, int64_t capacity = 0) const;
  /// The linked outputs go to the state and not to the results. A linked input that is given, as
  /// each must be in the first run, starts afresh from that tensor.
  Results run(const Tensors& inputs, const State& state, const Tensors& into = {}) const;

  /// Plans and compiles for these input shapes, as their first run would. An input whose shape the
  /// model fixes may be left out.
  void prepare(const std::vector<Named<Shape>>& shapes = {}) const;

  // Of the latest run, or the latest `prepare`.

  /// A table of its calls with the nodes that each stands for, and a line on its memory.
  std::string explain() const;
  /// That table with each call's time on the GPU.
  std::string profile() const;
  /// Either of them as JSON.
  std::string report(bool timed = false) const;

 private:
  std::shared_ptr<api::LoadedModel> loaded_;
};

}  // namespace wgk
