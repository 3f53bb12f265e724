#include "wgk/model.h"

#include <algorithm>

#include "api/model_files.h"
#include "base/fail.h"
#include "base/text.h"
#include "graph/state.h"
#include "graph/table.h"

namespace wgk {
namespace api {

struct LoadedModel {
  LoadedModel(const Device& on, onnx::Imported imported, const ModelOptions& options);

  Device device;
  std::shared_ptr<graph::Catalog> catalog;
  std::unique_ptr<graph::Executable> executable;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
};

struct HeldState {
  HeldState(std::shared_ptr<LoadedModel> of, graph::State first)
      : model(std::move(of)), state(std::move(first)) {}

  std::shared_ptr<LoadedModel> model;
  graph::State state;
  gpu::Mutex mutex;
};

LoadedModel::LoadedModel(const Device& on, onnx::Imported imported, const ModelOptions& options)
    : device(on),
      catalog(
          std::make_shared<graph::Catalog>(std::bind_front(&Device::kernel, on), options.packages)),
      executable(
          graph::Executable::load(runtime::Access::state(on), catalog, std::move(imported.model))) {
  const graph::Model& model = executable->model();
  auto names = imported.size_names.begin();
  for (const auto& [values, infos] :
       {std::pair(&model.inputs, &inputs), std::pair(&model.outputs, &outputs)}) {
    for (const graph::ValueId value : *values) {
      const graph::ValueInfo& known = model.values[value];
      TensorInfo& info = infos->emplace_back(
          TensorInfo{known.name, known.facts->dtype, known.facts->shape, *names++});
      info.size_names.resize(info.shape.size());
      for (size_t axis = 0; axis < info.shape.size(); ++axis) {
        const bool declared = known.declared.shape && info.shape[axis] < 0;
        if (declared) info.shape[axis] = known.declared.shape->at(axis);
        info.shape[axis] = std::max(info.shape[axis], graph::kAnySize);
      }
    }
  }
}

}  // namespace api

namespace {

size_t position_in(const std::vector<TensorInfo>& infos, std::string_view name,
                   std::string_view kind) {
  const auto found = std::ranges::find(infos, name, &TensorInfo::name);
  if (found != infos.end()) return found - infos.begin();
  fail<RequestError>("the model has no {} {}; its {}s are {}", kind, json_quote(name), kind,
                     list_text(infos, std::mem_fn(&TensorInfo::name)));
}

std::vector<Tensor> by_position(const std::vector<TensorInfo>& infos, const Tensors& given,
                                std::string_view kind) {
  std::vector<Tensor> tensors(infos.size());
  for (const auto& [name, tensor] : given) {
    Tensor& place = tensors[position_in(infos, name, kind)];
    if (place) fail<RequestError>("the {} {} is given twice", kind, name);
    place = tensor;
  }
  return tensors;
}

Results run_model(const api::LoadedModel& model, const Tensors& inputs, const Tensors& into,
                  graph::State* state) {
  runtime::refuse_while_recording(*runtime::Access::state(model.device), "run a model");
  using Link = graph::State::Link;
  const auto links = state != nullptr ? std::span(state->links()) : std::span<const Link>();
  graph::Run run{.into = by_position(model.outputs, into, "output")};
  for (const Tensor& tensor : by_position(model.inputs, inputs, "input")) {
    if (!tensor && std::ranges::count(links, run.inputs.size(), &Link::input) == 0) {
      fail<RequestError>("the input {} is required", model.inputs[run.inputs.size()].name);
    }
    run.inputs.push_back(tensor ? graph::Feed{tensor.dtype(), tensor.shape(), tensor}
                                : graph::Feed());
  }
  for (const Link& link : links) {
    if (!run.into[link.output]) continue;
    fail<RequestError>("the output {} goes to the state", model.outputs[link.output].name);
  }
  const graph::Staged staged = state != nullptr
                                   ? state->step(*model.executable, *model.catalog, std::move(run))
                                   : model.executable->run(run);
  Tensors results;
  for (size_t i = 0; i < model.outputs.size(); ++i) {
    if (std::ranges::count(links, i, &Link::output) == 0) {
      results.push_back({model.outputs[i].name, staged.externals.outputs[i]});
    }
  }
  return runtime::Access::results(std::move(results));
}

Json describe(const api::LoadedModel& model, bool timed) {
  runtime::refuse_while_recording(*runtime::Access::state(model.device), "profile a model");
  Json description = model.executable->describe(timed);
  if (description.at("plans_made").number() == 0)
    throw RequestError("the model has not been run or prepared yet");
  return description;
}

}  // namespace

Model::Model(const Device& device, const std::string& name, const ModelOptions& options)
    : loaded_(std::make_shared<api::LoadedModel>(device, api::import_named(name), options)) {}

Model::Model(const Device& device, std::vector<std::byte> file, const ModelOptions& options)
    : loaded_(std::make_shared<api::LoadedModel>(
          device,
          onnx::import_model(std::make_shared<const onnx::File>(std::move(file)), {}, "the model"),
          options)) {}

const Device& Model::device() const { return loaded_->device; }
const std::vector<TensorInfo>& Model::inputs() const { return loaded_->inputs; }
const std::vector<TensorInfo>& Model::outputs() const { return loaded_->outputs; }

Results Model::run(const Tensors& inputs, const Tensors& into) const {
  return run_model(*loaded_, inputs, into, nullptr);
}

State Model::state(const std::vector<Named<std::string>>& links, int64_t capacity) const {
  if (capacity < 0) fail<RequestError>("capacity must not be negative, got {}", capacity);
  std::vector<graph::State::Link> found;
  for (const auto& [input, output] : links) {
    const graph::State::Link link{position_in(inputs(), input, "input"),
                                  position_in(outputs(), output, "output")};
    const auto clashes = [&](const auto& other) {
      return other.input == link.input || other.output == link.output;
    };
    if (std::ranges::any_of(found, clashes))
      fail<RequestError>("{} or {} is linked twice", input, output);
    const TensorInfo& from = outputs()[link.output];
    const TensorInfo& to = inputs()[link.input];
    if (from.dtype != to.dtype || from.shape.size() != to.shape.size()) {
      fail<RequestError>("{} is {} {}, and so cannot be the next {}, which is {} {}", output,
                         to_string(from.dtype), sizes_text(from.shape), input, to_string(to.dtype),
                         sizes_text(to.shape));
    }
    found.push_back(link);
  }
  State state;
  state.held_ = std::make_shared<api::HeldState>(loaded_, graph::State(std::move(found), capacity));
  return state;
}

Results Model::run(const Tensors& inputs, const State& state, const Tensors& into) const {
  if (state.held_->model != loaded_) throw RequestError("this state belongs to another model");
  const std::scoped_lock lock(state.held_->mutex);
  return run_model(*loaded_, inputs, into, &state.held_->state);
}

Tensor State::operator[](std::string_view input) const {
  const size_t position = position_in(held_->model->inputs, input, "input");
  runtime::refuse_while_recording(*runtime::Access::state(held_->model->device), "read a state");
  const std::scoped_lock lock(held_->mutex);
  for (const graph::State::Link& link : held_->state.links()) {
    if (link.input == position && link.held.tensor)
      return graph::State::copy_of(link.held, *held_->model->catalog);
  }
  fail<RequestError>("the state holds no {}", input);
}

void Model::prepare(const std::vector<Named<Shape>>& shapes) const {
  std::vector<Shape> all;
  for (const TensorInfo& input : inputs()) all.push_back(input.shape);
  for (const auto& [name, shape] : shapes) all[position_in(inputs(), name, "input")] = shape;
  for (size_t i = 0; i < all.size(); ++i) {
    if (graph::is_fixed(all[i])) continue;
    fail<RequestError>("the input {} is {}: give its shape", inputs()[i].name, sizes_text(all[i]));
  }
  loaded_->executable->prepare(all);
}

std::string Model::explain() const {
  const Json description = describe(*loaded_, false);
  return graph::table_of({&description, 1}) + "\n" + graph::totals_of(description);
}

std::string Model::profile() const {
  const Json description = describe(*loaded_, true);
  return graph::table_of({&description, 1});
}

std::string Model::report(bool timed) const { return describe(*loaded_, timed).dump(); }

}  // namespace wgk
