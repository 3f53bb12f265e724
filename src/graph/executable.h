// A model that is ready to run at any size.
#pragma once

#include <mutex>

#include "graph/binder.h"

namespace wgk::graph {

/// An input of a run.
struct Feed {
  DType dtype = DType::Float32;
  Shape shape;
  /// If it has another shape with as many axes and more elements, the input is its corner.
  Tensor tensor;
  std::span<const std::byte> host;  ///< Where there is no tensor.
};

struct Run {
  std::vector<Feed> inputs;
  /// By output, or empty: a tensor to write it into, which may be an input's.
  std::vector<Tensor> into;
  /// By output, or empty: an input whose tensor the caller gives up, for the output to take over.
  std::vector<std::optional<size_t>> donors;
};

/// A run that is bound and not yet queued. It may be queued many times, as long as its Executable
/// runs no other sizes.
struct Staged {
  void queue(gpu::Gpu& gpu, gpu::Start start) const;
  /// The output as the next run would take it.
  Feed result(size_t output) const;

  std::shared_ptr<const Binder> binder;
  Externals externals;
  std::vector<gpu::WorkRef> works;
};

/// Gets the bytes of weights that have been uploaded, and those of all.
using Progress = std::function<void(uint64_t, uint64_t)>;

/// Any thread may use it.
class Executable {
 public:
  static constexpr size_t kDefaultSchedules = 32;

  /// Analyses and optimises an imported model, and uploads its weights. Throws RequestError with
  /// all that it cannot run.
  static std::unique_ptr<Executable> load(const std::shared_ptr<runtime::DeviceState>& device,
                                          const std::shared_ptr<Catalog>& catalog, Model model,
                                          size_t most_schedules = kDefaultSchedules,
                                          const Progress& progress = {});

  /// Of a model that is analysed, as it stands.
  Executable(std::shared_ptr<runtime::DeviceState> device, std::shared_ptr<Catalog> catalog,
             Model model, size_t most_schedules = kDefaultSchedules);

  const Model& model() const { return program_.model; }

  Staged stage(const Run& run);
  /// Plans the run, and no more.
  std::vector<Shape> output_shapes(const Run& run);
  /// Stages and queues it. Does not wait.
  Staged run(const Run& run);
  /// Plans for inputs of these shapes, as their first run would, and makes that the latest run.
  void prepare(const std::vector<Shape>& shapes);

  /// Of the latest run: its calls and its memory. With `timed`, they are run again on scratch
  /// tensors, for the GPU time of each.
  Json describe(bool timed);

 private:
  Sizes sizes_of(const Run& run) const;
  std::shared_ptr<Binder> binder_for(const Sizes& sizes);
  void compile_ahead(const Sizes& sizes) const;
  Staged stage_unlocked(const Run& run);

  Program program_;
  bool has_one_schedule_ = false;
  gpu::Mutex mutex_;  // The slots serve one run at a time, in the order of the queue.
  Slots slots_;
  Lru<std::shared_ptr<Binder>> binders_;
  std::shared_ptr<Binder> latest_;
  std::optional<std::pair<std::string, Schedule>> begun_;  // At load, and compiling since.
  uint64_t schedules_made_ = 0;
  std::optional<Shape> first_inner_sizes_;  // Of all inputs, without their first axes.
  bool compiled_ahead_ = false;
};

}  // namespace wgk::graph
