#include "runtime/prepared.h"

#include <algorithm>
#include <sstream>

#include "base/fail.h"
#include "base/sha256.h"

namespace wgk::runtime {
namespace {

/// Layouts of one weight that are kept at once. A graph keeps its own alive beyond this.
constexpr size_t kPackedPerTensor = 4;

std::atomic<uint64_t> next_plan_id = 1;

gpu::Slot slot_for(package::Access access) {
  if (access == package::Access::Uniform) return gpu::Slot::Uniform;
  return access == package::Access::Read ? gpu::Slot::Read : gpu::Slot::ReadWrite;
}

std::string line_of(const std::string& text, uint32_t number) {
  std::istringstream lines(text);
  std::string line;
  for (uint32_t i = 0; i < number; ++i) std::getline(lines, line);
  return line.erase(0, line.find_first_not_of(' '));
}

/// The position of `value` in `list`, to which it is added if it is new.
size_t position_in(std::vector<size_t>& list, size_t value) {
  const auto position = static_cast<size_t>(std::ranges::find(list, value) - list.begin());
  if (position == list.size()) list.push_back(value);
  return position;
}

}  // namespace

Prepared::Prepared(std::shared_ptr<const plan::Planner> planner, plan::Request request,
                   plan::Plan plan, gpu::Gpu& gpu)
    : planner_(std::move(planner)),
      request_(std::move(request)),
      plan_(std::move(plan)),
      id_(next_plan_id++) {
  for (const plan::Dispatch& dispatch : plan_.dispatches) {
    std::vector<gpu::Slot> slots(dispatch.shader->layout.size());
    std::ranges::transform(dispatch.shader->layout, slots.begin(), slot_for);
    programs_.push_back(gpu.compile(dispatch.shader->digest, dispatch.shader->wgsl,
                                    std::move(slots), dispatch.pass->name));
  }
  describe_constant_dispatches();
}

void Prepared::describe_constant_dispatches() {
  const size_t ports = manifest().ports.size();
  std::string key;
  for (const plan::Dispatch& dispatch : plan_.dispatches) {
    if (!dispatch.constant) continue;
    add_to_key(key, dispatch.shader->digest);
    for (const uint32_t count : dispatch.grid) add_to_key(key, count);
    for (const plan::BoundResource& bound : dispatch.bindings) {
      add_to_key(key, bound.bytes);
      add_to_key(key, bound.uniform);
      if (!bound.resource) continue;
      const bool input = *bound.resource < ports;
      add_to_key(key, input);
      add_to_key(key, position_in(input ? constant_inputs_ : constant_scratch_, *bound.resource));
    }
  }
  if (!key.empty()) constant_digest_ = sha256_hex(key);
}

std::string Prepared::describe(const gpu::ShaderError& error, size_t dispatch) const {
  const plan::Dispatch& failed = plan_.dispatches[dispatch];
  const auto origin = error.line == 0
                          ? std::nullopt
                          : planner_->origin(request_, dispatch, error.line, error.column);
  std::string text = fmt::format("{}: {}: {} (variant {}, pass {})", manifest().name,
                                 origin.value_or(failed.pass->shader), error.what(),
                                 plan_.variant->id, failed.pass->id);
  if (error.line != 0) {
    text += fmt::format("\n  rendered as: {}", line_of(failed.shader->wgsl, error.line));
  }
  return text;
}

void Prepared::wait_for_programs(gpu::Gpu& gpu) const {
  if (compiled_) return;
  for (size_t i = 0; i < programs_.size(); ++i) {
    try {
      gpu.wait_for(*programs_[i]);
    } catch (const gpu::ShaderError& error) {
      throw PackageError(describe(error, i));
    }
  }
  compiled_ = true;
}

bool Prepared::works_in_place(size_t port) const {
  const package::Port& output = manifest().ports[port];
  if (plan_.resource(*output.may_share).bound || !plan_.resource(port).bound) return false;
  if (!output.overwritten) {
    fail<PackageError>(
        "{}: the variant {} works on {} in place, so that output must be marked \"overwritten\", "
        "or it would be cleared first",
        manifest().name, plan_.variant->id, output.name);
  }
  return true;
}

bool Prepared::binds_each_call(size_t resource) const {
  return std::ranges::any_of(plan_.dispatches, [&](const plan::Dispatch& dispatch) {
    return !dispatch.constant &&
           std::ranges::count(dispatch.bindings, resource, &plan::BoundResource::resource) > 0;
  });
}

std::pair<Storage*, std::string> Prepared::packed_place(std::span<Storage* const> tensors) const {
  std::string key = constant_digest_;
  for (const size_t port : constant_inputs_) add_to_key(key, tensors[port]->id);
  const auto is_constant = [](const Storage* tensor) { return tensor && tensor->constant; };
  return {constant_inputs_.empty() ? *std::ranges::find_if(tensors, is_constant)
                                   : tensors[constant_inputs_.front()],
          std::move(key)};
}

bool Prepared::is_packed(std::span<Storage* const> tensors) const {
  if (constant_digest_.empty()) return true;
  const auto [owner, key] = packed_place(tensors);
  const std::scoped_lock lock(owner->mutex);
  return owner->packed && owner->packed->find(key) != nullptr;
}

void Prepared::pack(std::span<Storage* const> tensors, std::vector<gpu::LeaseRef>& buffers) const {
  if (constant_digest_.empty()) return;
  auto [owner, key] = packed_place(tensors);
  gpu::Gpu& gpu = owner->device->gpu;
  const std::scoped_lock lock(owner->mutex);
  if (!owner->packed) owner->packed = std::make_unique<Lru<Packed>>(kPackedPerTensor);
  const Packed* found = owner->packed->find(key);
  Packed made;
  for (size_t i = 0; i < constant_scratch_.size(); ++i) {
    const size_t resource = constant_scratch_[i];
    buffers[resource] = found != nullptr
                            ? (*found)[i]
                            : made.emplace_back(gpu.allocate(
                                  plan_.resource(resource).layout.bytes(), gpu::Fit::Sole));
  }
  if (found != nullptr) return;
  gpu.enqueue(bind(buffers, true));
  owner->packed->put(std::move(key), std::move(made));
}

gpu::WorkRef Prepared::work(DeviceState& device, const std::vector<gpu::LeaseRef>& buffers,
                            bool wrapped) const {
  std::string key;
  key.reserve(sizeof(uint64_t) * (1 + buffers.size()));
  add_to_key(key, id_);
  for (const gpu::LeaseRef& lease : buffers) add_to_key(key, lease ? lease->id() : 0);
  WorkCache& cache = wrapped ? device.works_on_host_buffers : device.works;
  gpu::WorkRef work = cache.find(key);
  if (!work) {
    work = bind(buffers, false);
    cache.put(std::move(key), work);
  }
  return work;
}

bool Prepared::needs_clearing(size_t resource) const {
  const auto& ports = manifest().ports;
  const plan::Resource& planned = plan_.resource(resource);
  const bool overwritten = resource < ports.size()
                               ? ports[resource].overwritten
                               : plan_.variant->scratch[resource - ports.size()].overwritten;
  return !(overwritten && planned.written) && planned.layout.bytes() > 0;
}

gpu::WorkRef Prepared::bind(const std::vector<gpu::LeaseRef>& buffers, bool constant) const {
  const auto& ports = manifest().ports;
  auto work = std::make_shared<gpu::Work>();
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!buffers[i]) continue;
    const plan::Resource& resource = plan_.resource(i);
    if (constant && !resource.constant) continue;
    const gpu::BufferRef& buffer = buffers[i]->buffer();
    const bool given = i < ports.size() ? ports[i].is_input : resource.constant && !constant;
    work->bytes_touched += resource.layout.bytes();
    if (given) work->sources.push_back(buffer);
    if (!given || (resource.written && !resource.constant)) work->targets.push_back(buffer);
    if (!given && needs_clearing(i)) {
      work->commands.emplace_back(gpu::Clear{buffer, resource.layout.bytes()});
    }
  }
  for (size_t i = 0; i < plan_.dispatches.size(); ++i) {
    const plan::Dispatch& planned = plan_.dispatches[i];
    if (planned.constant != constant) continue;
    gpu::Dispatch dispatch{programs_[i], {}, planned.grid};
    dispatch.bindings.reserve(planned.bindings.size());
    for (const plan::BoundResource& bound : planned.bindings) {
      const gpu::Lease* lease = bound.resource ? buffers[*bound.resource].get() : nullptr;
      if (lease != nullptr && bound.bytes > lease->capacity()) {
        fail<RequestError>("{}: the pass {} binds {} bytes of a buffer that has {}",
                           manifest().name, planned.pass->id, bound.bytes, lease->capacity());
      }
      dispatch.bindings.push_back(
          {lease != nullptr ? lease->buffer() : nullptr, bound.bytes, bound.uniform});
    }
    work->commands.emplace_back(std::move(dispatch));
  }
  return work;
}

}  // namespace wgk::runtime
