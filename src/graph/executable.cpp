#include "graph/executable.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <ranges>

#include "base/fail.h"
#include "base/text.h"
#include "graph/analyse.h"
#include "graph/passes.h"
#include "graph/report.h"
#include "runtime/host_data.h"

namespace wgk::graph {
namespace {

using runtime::Access;

/// The constants that the GPU reads: all but those that a view or the host takes as parameters.
void find_weights(const Model& model, const std::vector<Node>& nodes, std::vector<ValueId>& found) {
  for (const Node& node : nodes) {
    if (node.on_host) continue;
    const bool is_view = !node.call && find_view_op(node.op) != nullptr;
    for (const ValueId input : is_view ? std::vector{node.inputs[0]} : present(node.inputs)) {
      if (model.values[input].constant) found.push_back(input);
    }
    find_weights(model, node.parts, found);
  }
}

bool has_fixed_inputs(const Model& model) {
  return std::ranges::all_of(model.inputs, [&](ValueId input) {
    return is_fixed(model.facts(input).shape) && !model.values[input].on_host;
  });
}

Sizes plain_sizes(const Model& model, const std::vector<Shape>& shapes) {
  Sizes sizes{{}, std::vector<Sizes::Output>(model.outputs.size())};
  for (const Shape& shape : shapes) {
    sizes.inputs.push_back({shape, shape, Form::Plain, sizes.inputs.size()});
  }
  return sizes;
}

void check_input(const ValueInfo& input, DType dtype, const Shape& shape) {
  const Facts& wanted = input.facts.value();
  if (dtype != wanted.dtype || !is_fixed(shape) || !agrees(shape, {dtype, wanted.shape})) {
    fail<RequestError>("the input {} must be {} {}, got {} {}", input.name, to_string(wanted.dtype),
                       sizes_text(wanted.shape), to_string(dtype), shape_text(shape));
  }
}

std::shared_ptr<const Elements> contents_of(const ValueInfo& input, const Feed& feed) {
  const uint64_t count = element_count(feed.shape);
  if (count > kMostHostElements || (feed.tensor && feed.tensor.size() != count)) {
    fail<RequestError>("the input {} decides shapes, so it must be dense and small", input.name);
  }
  std::vector<std::byte> bytes(feed.tensor ? count * host_bytes(feed.dtype) : 0);
  if (feed.tensor) feed.tensor.read_bytes(feed.dtype, bytes);
  return std::make_shared<const Elements>(
      elements_from(feed.dtype, feed.tensor ? std::span<const std::byte>(bytes) : feed.host));
}

/// By handle, since a host program's buffer may have been wrapped twice.
const void* memory_of(const Tensor& tensor) {
  return tensor ? Access::storage(tensor)->lease->handle() : nullptr;
}

/// False if a variant had to be given up, so that planning again gives another.
bool finish_compiling(const Schedule& schedule) {
  return std::ranges::all_of(schedule.steps, [](const Step& step) {
    return !step.prepared || step.op->state().finish_compiling(*step.prepared);
  });
}

}  // namespace

void Staged::queue(gpu::Gpu& gpu, gpu::Start start) const {
  binder->check(externals);
  for (const Tensor& output : externals.outputs) Access::storage(output)->forget_contents();
  gpu.submit(works, start);
}

Feed Staged::result(size_t output) const {
  const Tensor& tensor = externals.outputs[output];
  const Shape& shape = binder->schedule().results[output].shape;
  const bool is_corner = tensor.size() != element_count(shape) && !shape.empty();
  return {tensor.dtype(), shape,
          is_corner || tensor.shape() == shape ? tensor : tensor.reshape(shape)};
}

std::unique_ptr<Executable> Executable::load(const std::shared_ptr<runtime::DeviceState>& device,
                                             const std::shared_ptr<Catalog>& catalog, Model model,
                                             size_t most_schedules, const Progress& progress) {
  prune(model);
  for (const ValueId input : model.inputs) {
    const Declared& declared = model.values[input].declared;
    if (declared.dtype && declared.shape) continue;
    fail<RequestError>(
        fmt::runtime(declared.dtype ? "the model does not give the rank of its input {}"
                                    : "the input {} is not a tensor of a type that wgk has"),
        model.values[input].name);
  }
  if (const auto refusals = analyse(model, *catalog); !refusals.empty())
    refuse_model(model, refusals);
  for (const ValueId output : model.outputs) {
    if (model.values[output].facts) continue;
    fail<RequestError>("the output {} is not a tensor of a type that wgk has",
                       model.values[output].name);
  }
  prune(model);

  const uint64_t binding_limit = device->gpu.info().limits.at("maxStorageBufferBindingSize");
  if (Model constant = split_off_constant_nodes(model, binding_limit); !constant.nodes.empty()) {
    const std::vector<ValueId> folded = constant.outputs;
    Run run;
    for (const ValueId value : folded) {
      const Facts& facts = constant.facts(value);
      run.into.push_back(
          Access::new_tensor(device, facts.dtype, Form::Plain, facts.shape, gpu::Fit::Sole));
    }
    fuse(constant, *catalog);
    Executable(device, catalog, std::move(constant)).run(run);
    for (size_t i = 0; i < folded.size(); ++i) {
      Access::storage(run.into[i])->constant = true;
      model.values[folded[i]].constant =
          std::make_shared<const Constant>(Constant{.tensor = run.into[i]});
    }
  }
  fuse(model, *catalog);

  auto loaded = std::make_unique<Executable>(device, catalog, std::move(model), most_schedules);
  if (has_fixed_inputs(loaded->model())) {
    std::vector<Shape> shapes;
    for (const ValueId input : loaded->model().inputs)
      shapes.push_back(loaded->model().facts(input).shape);
    const Sizes sizes = plain_sizes(loaded->model(), shapes);
    loaded->begun_.emplace(sizes.key(), make_schedule(loaded->program_, sizes));
  }
  // While the shaders compile.
  const auto weights = std::views::values(loaded->program_.weights);
  auto copying = std::async(std::launch::async, [&] {
    if (!loaded->has_one_schedule_) std::ranges::for_each(weights, &Weight::copy_if_borrowed);
  });
  uint64_t all = 0;
  uint64_t done = 0;
  for (const auto& weight : weights) all += weight->storage().bytes();
  for (const auto& weight : weights) {
    done += weight->resident().bytes();
    if (progress) progress(done, all);
  }
  copying.get();
  return loaded;
}

Executable::Executable(std::shared_ptr<runtime::DeviceState> device,
                       std::shared_ptr<Catalog> catalog, Model model, size_t most_schedules)
    : program_{std::move(device),
               std::move(model),
               {},
               [catalog = std::move(catalog)] { return catalog->find(kChainOp); }},
      has_one_schedule_(has_fixed_inputs(program_.model)),
      binders_(most_schedules) {
  program_.wishes = find_wishes(program_.model);
  std::vector<ValueId> weights = program_.model.outputs;
  find_weights(program_.model, program_.model.nodes, weights);
  for (const ValueId value : weights) {
    const ValueInfo& info = program_.model.values[value];
    if (!info.constant || program_.weights.contains(info.constant.get())) continue;
    program_.weights[info.constant.get()] =
        std::make_shared<Weight>(program_.device, *info.facts, info.constant);
  }
}

Sizes Executable::sizes_of(const Run& run) const {
  const Model& graph = model();
  Sizes sizes{{}, std::vector<Sizes::Output>(graph.outputs.size())};
  std::unordered_map<const void*, size_t> first_with;
  const auto check_device = [&](const Tensor& tensor, ValueId value) {
    if (!tensor || Access::storage(tensor)->device == program_.device) return;
    fail<RequestError>("{} is a tensor of another device", graph.values[value].name);
  };
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const ValueInfo& info = graph.values[graph.inputs[i]];
    const Feed& feed = run.inputs.at(i);
    check_input(info, feed.dtype, feed.shape);
    check_device(feed.tensor, graph.inputs[i]);
    Sizes::Input& input =
        sizes.inputs.emplace_back(Sizes::Input{feed.shape, feed.shape, Form::Plain, i});
    if (feed.tensor) {
      if (feed.tensor.size() != element_count(feed.shape)) input.capacity = feed.tensor.shape();
      input.form = Access::storage(feed.tensor)->form;
      const size_t first = first_with.try_emplace(memory_of(feed.tensor), i).first->second;
      if (run.inputs[first].dtype == feed.dtype &&
          run.inputs[first].tensor.size() >= feed.tensor.size()) {
        input.same_as = first;
      }
    } else {
      runtime::check_host_size(feed.dtype, feed.shape, feed.host.size());
    }
    if (info.on_host) input.elements = contents_of(info, feed);
  }

  std::unordered_map<const void*, size_t> written;
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    Sizes::Output& output = sizes.outputs[i];
    const std::string& name = graph.values[graph.outputs[i]].name;
    if (i < run.donors.size()) output.donor = run.donors[i];
    if (i >= run.into.size() || !run.into[i]) continue;
    const Tensor& into = run.into[i];
    check_device(into, graph.outputs[i]);
    if (into.is_constant())
      fail<RequestError>("{} is a constant tensor, and cannot be written", name);
    if (const auto [other, is_new] = written.try_emplace(memory_of(into), i); !is_new) {
      fail<RequestError>("the outputs {} and {} are the same memory",
                         graph.values[graph.outputs[other->second]].name, name);
    }
    output = {.form = Access::storage(into)->form};
    const auto input = first_with.find(memory_of(into));
    if (input == first_with.end()) continue;
    output.donor = input->second;
    output.must_take = true;
    for (size_t other = 0; other < sizes.inputs.size(); ++other) {
      const Tensor& tensor = run.inputs[other].tensor;
      if (memory_of(tensor) == input->first &&
          (tensor.dtype() != into.dtype() || tensor.size() != into.size())) {
        fail<RequestError>("{} shares a buffer with an input of another dtype or size", name);
      }
    }
  }
  return sizes;
}

/// A package picks from a few shaders by the amount of work. Once a model has shown that its sizes
/// do vary, those for up to 16 times as much, and for less, are compiled together.
void Executable::compile_ahead(const Sizes& sizes) const {
  std::vector<Schedule> probes;
  for (const double work : {2.0, 0.5, 4.0, 0.25, 8.0, 0.125, 16.0, 1.0 / 16, 1.0 / 32, 1.0 / 64}) {
    Sizes scaled{sizes.inputs, std::vector<Sizes::Output>(sizes.outputs.size())};
    for (size_t i = 0; i < scaled.inputs.size(); ++i) {
      Sizes::Input& input = scaled.inputs[i];
      const Shape& symbolic = model().facts(model().inputs[i]).shape;
      const auto varies = [&](size_t axis) {
        return axis > 0 && symbolic[axis] < 0 && !input.elements;
      };
      const auto axes = std::ranges::count_if(std::views::iota(size_t{0}, symbolic.size()), varies);
      for (size_t axis = 0; axis < symbolic.size(); ++axis) {
        if (varies(axis))
          input.shape[axis] =
              std::lround(std::ceil(input.shape[axis] * std::pow(work, 1.0 / axes)));
      }
      input.capacity = input.shape;
      input.same_as = i;
    }
    try {
      probes.push_back(make_schedule(program_, scaled));
    } catch (const RequestError&) {
      continue;  // The model does not take every size.
    }
  }
  for (const Schedule& probe : probes) finish_compiling(probe);
}

std::shared_ptr<Binder> Executable::binder_for(const Sizes& sizes) {
  std::string key = sizes.key();
  if (const auto* found = binders_.find(key)) return *found;
  const Schedule none;
  const auto begun = std::exchange(begun_, std::nullopt);
  Schedule schedule = begun && begun->first == key
                          ? begun->second
                          : make_schedule(program_, sizes, latest_ ? latest_->schedule() : none);
  // A batch has few sizes, and those get shaders of their own.
  Shape inner_sizes;
  for (const Sizes::Input& input : sizes.inputs) {
    inner_sizes.insert(inner_sizes.end(), input.shape.begin() + (input.shape.empty() ? 0 : 1),
                       input.shape.end());
  }
  if (!first_inner_sizes_) first_inner_sizes_ = inner_sizes;
  if (inner_sizes != first_inner_sizes_ && !std::exchange(compiled_ahead_, true))
    compile_ahead(sizes);
  while (!finish_compiling(schedule)) schedule = make_schedule(program_, sizes);
  ++schedules_made_;
  return binders_.put(
      std::move(key),
      std::make_shared<Binder>(std::move(schedule), *program_.device, has_one_schedule_));
}

Staged Executable::stage_unlocked(const Run& run) {
  const std::shared_ptr<runtime::DeviceState>& device = program_.device;
  const std::shared_ptr<Binder> binder = binder_for(sizes_of(run));
  const Schedule& schedule = binder->schedule();
  Staged staged{binder};
  for (size_t i = 0; i < run.inputs.size(); ++i) {
    const Feed& feed = run.inputs[i];
    Tensor& tensor = staged.externals.inputs.emplace_back(feed.tensor);
    if (tensor || !binder->reads_input(i)) continue;
    tensor = Access::new_tensor(device, feed.dtype, Form::Plain, feed.shape);
    runtime::upload(*Access::storage(tensor), feed.host);
  }
  for (size_t i = 0; i < schedule.results.size(); ++i) {
    const Shape& shape = schedule.results[i].shape;
    const Buffer& buffer = schedule.buffers[schedule.results[i].buffer];
    const Tensor into = i < run.into.size() ? run.into[i] : Tensor();
    if (into && (into.dtype() != buffer.dtype || into.shape() != shape)) {
      fail<RequestError>("the output {} is {} {}, and its tensor is {} {}",
                         model().values[model().outputs[i]].name, to_string(buffer.dtype),
                         shape_text(shape), to_string(into.dtype()), shape_text(into.shape()));
    }
    staged.externals.outputs.push_back(
        into ? into
        : buffer.home == Buffer::Home::Output
            ? Access::new_tensor(device, buffer.dtype, buffer.form, shape)
            : staged.externals.inputs[buffer.index]);
  }
  slots_.reserve(device->gpu, schedule.slot_bytes);
  staged.works = binder->works(slots_, staged.externals);
  latest_ = binder;
  return staged;
}

Staged Executable::stage(const Run& run) {
  const std::scoped_lock lock(mutex_);
  return stage_unlocked(run);
}

Staged Executable::run(const Run& run) {
  const std::scoped_lock lock(mutex_);
  Staged staged = stage_unlocked(run);
  staged.queue(program_.device->gpu, gpu::Start::Early);
  return staged;
}

std::vector<Shape> Executable::output_shapes(const Run& run) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Binder> binder = binder_for(sizes_of(run));
  std::vector<Shape> shapes;
  for (const auto& result : binder->schedule().results) shapes.push_back(result.shape);
  return shapes;
}

void Executable::prepare(const std::vector<Shape>& shapes) {
  for (size_t i = 0; i < shapes.size(); ++i) {
    const ValueInfo& input = model().values[model().inputs.at(i)];
    check_input(input, input.facts->dtype, shapes[i]);
    if (input.on_host) fail<RequestError>("the contents of the input {} decide shapes", input.name);
  }
  const std::scoped_lock lock(mutex_);
  latest_ = binder_for(plain_sizes(model(), shapes));
}

Json Executable::describe(bool timed) {
  const std::scoped_lock lock(mutex_);
  std::vector<double> times;
  if (timed && latest_) {
    slots_.reserve(program_.device->gpu, latest_->schedule().slot_bytes);
    times = time_steps(*latest_, slots_, program_.device);
  }
  Json json = graph::describe(program_, latest_ ? latest_->schedule() : Schedule(), times);
  json.add("slot_bytes", slots_.bytes());
  json.add("plans_made", schedules_made_);
  json.add("plans_kept", binders_.size());
  return json;
}

}  // namespace wgk::graph
