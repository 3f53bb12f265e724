#include "wgk/device.h"

#include <algorithm>

#include "graph/recording.h"
#include "hub/open.h"
#include "runtime/convert.h"
#include "runtime/host_data.h"
#include "runtime/kernel_state.h"
#include "store/disk_cache.h"
#include "store/measures.h"
#include "store/profile.h"

namespace wgk {
namespace {

using runtime::DeviceState;

Tensor noted(Tensor tensor, runtime::Recorder::Origin origin) {
  runtime::Recorder* recorder = runtime::Recorder::on(*runtime::Access::storage(tensor)->device);
  if (recorder != nullptr) recorder->made(tensor, origin);
  return tensor;
}

std::shared_ptr<DeviceState> open_state(const DeviceOptions& options) {
  gpu::refuse_if_forked();
  auto cache = std::make_unique<store::DiskCache>(store::pipeline_folder(options));
  auto state =
      std::make_shared<DeviceState>(store::stored_tunings(options), std::move(cache), options);
  store::measure(state->gpu, options);
  return state;
}

}  // namespace

Device::Device(const DeviceOptions& options)
    : Device(std::make_shared<runtime::DeviceHandle>(open_state(options))) {}

std::vector<DeviceInfo> Device::adapters() { return gpu::adapters(); }

const DeviceInfo& Device::info() const { return handle_->state->gpu.info(); }

DeviceStats Device::stats() const {
  const DeviceState& device = *handle_->state;
  DeviceStats stats = device.gpu.stats();
  stats.plans = device.plans;
  stats.renders = device.renders;
  return stats;
}

Kernel Device::kernel(const std::string& package) const {
  const auto load = [&] { return runtime::make_kernel(*this, hub::open_package(package)); };
  static const std::vector<std::string> bundled = bundled_ops();
  if (std::ranges::find(bundled, package) == bundled.end()) return load();
  const std::scoped_lock lock(handle_->mutex);
  const auto found = handle_->bundled.find(package);
  return found != handle_->bundled.end() ? found->second
                                         : handle_->bundled.emplace(package, load()).first->second;
}

Tensor Device::upload_bytes(DType dtype, Shape shape, std::span<const std::byte> bytes,
                            UploadOptions options) const {
  runtime::check_host_size(dtype, shape, bytes.size());
  if (options.packed && dtype != DType::Uint8) throw RequestError("only uint8 can be packed");
  const Tensor tensor = runtime::Access::new_tensor(
      handle_->state, dtype, options.packed ? Form::PackedBytes : Form::Plain, std::move(shape),
      options.constant ? gpu::Fit::Tight : gpu::Fit::Loose);
  runtime::Storage& storage = *runtime::Access::storage(tensor);
  storage.constant = options.constant;
  runtime::upload(storage, bytes);
  return noted(tensor, runtime::Recorder::Origin::Upload);
}

Tensor Device::zeros(DType dtype, Shape shape) const {
  const Tensor tensor =
      runtime::Access::new_tensor(handle_->state, dtype, Form::Plain, std::move(shape));
  const runtime::Storage& storage = *runtime::Access::storage(tensor);
  handle_->state->gpu.enqueue(runtime::clearing(*storage.lease, storage.bytes()));
  return noted(tensor, runtime::Recorder::Origin::Zeros);
}

Graph Device::record(const std::function<void()>& calls) const {
  const auto catalog = std::make_shared<graph::Catalog>(std::bind_front(&Device::kernel, *this));
  Graph graph;
  graph.recording_ = std::make_shared<const graph::Recording>(handle_->state, catalog, calls);
  return graph;
}

void Graph::replay() const { recording_->replay(); }

void Device::flush() const { handle_->state->gpu.flush(); }

void Device::wait() const { handle_->state->gpu.finish(); }

double Device::time(const std::function<void()>& calls) const {
  runtime::refuse_while_recording(*handle_->state, "time calls");
  return handle_->state->gpu.time(2, [&](const std::function<void()>& mark) {
    mark();
    calls();
    mark();
  })[0];
}

void Device::trim() const { handle_->state->gpu.trim(); }

std::vector<std::string> bundled_ops() { return package::bundled_ops(); }

}  // namespace wgk
