#include "runtime/convert.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"

namespace wgk::runtime {
namespace {

constexpr uint64_t kWorkgroup = 256;
constexpr uint64_t kMaxWorkgroups = 65535;
constexpr uint64_t kPackBytes = 16;

// On an H100 this is over three times as fast as WebGPU's own copy. It costs the host more, so
// small copies do without.
constexpr uint64_t kLargeCopyBytes = 1 << 20;
constexpr std::string_view kCopyShader = R"(
@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> result: array<vec4u>;
@group(0) @binding(2) var<uniform> count: u32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  for (var i = id.x; i < count; i += 256u * grid.x) { result[i] = source[i]; }
}
)";

// An element passes from `load` to `store` as the low and high words of an int64.
constexpr std::string_view kConvertShader = R"(
@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;
@group(0) @binding(2) var<uniform> count: u32;

fn sign_word(low: u32) -> u32 { return u32(i32(low) >> 31u); }

fn load_int64(i: u32) -> vec2u { return vec2u(source[2u * i], source[2u * i + 1u]); }
fn load_int32(i: u32) -> vec2u { return vec2u(source[i], sign_word(source[i])); }
fn load_word(i: u32) -> vec2u { return vec2u(source[i], 0u); }
fn load_byte(i: u32) -> vec2u { return vec2u(extractBits(source[i / 4u], 8u * (i % 4u), 8u), 0u); }

fn store_int64(i: u32, v: vec2u) { result[2u * i] = v.x; result[2u * i + 1u] = v.y; }
fn store_int32(i: u32, v: vec2u) {
  result[i] = select(0x7fffffffu ^ sign_word(v.y), v.x, v.y == sign_word(v.x));
}
fn store_word(i: u32, v: vec2u) { result[i] = select(~sign_word(v.y), v.x, v.y == 0u); }
fn store_byte(i: u32, v: vec2u) {
  result[i / 4u] = insertBits(select(result[i / 4u], 0u, i % 4u == 0u), v.x, 8u * (i % 4u), 8u);
}

// An invocation takes four elements, so that it owns a whole word of packed bytes.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  for (var first = 4u * id.x; first < count; first += 1024u * grid.x) {
    for (var i = first; i < min(first + 4u, count); i++) { convert(i); }
  }
}
)";

std::string_view accessor(DType dtype, Form form) {
  if (form == Form::PackedBytes) return "byte";
  if (form == Form::Int32) return "int32";
  return form == Form::Plain && dtype == DType::Int64 ? "int64" : "word";
}

/// The shader loops, so any grid covers its `items`.
gpu::Dispatch dispatch_over(DeviceState& device, const std::string& key, const std::string& wgsl,
                            uint64_t items, gpu::Binding from, gpu::Binding to, uint32_t count) {
  auto program = device.gpu.compile(
      key, wgsl, {gpu::Slot::Read, gpu::Slot::ReadWrite, gpu::Slot::Uniform}, "copy");
  device.gpu.wait_for(*program);
  std::string uniform;
  add_to_key(uniform, count);
  const auto workgroups = static_cast<uint32_t>(std::min(kMaxWorkgroups, 1 + items / kWorkgroup));
  return {std::move(program),
          {std::move(from), std::move(to), {nullptr, uniform.size(), uniform}},
          {workgroups, 1, 1}};
}

}  // namespace

gpu::WorkRef conversion(DeviceState& device, DType dtype, uint64_t count, const gpu::Lease& from,
                        Form from_form, const gpu::Lease& to, Form to_form) {
  const auto bytes = [&](Form form) { return (count * gpu_bytes(dtype, form) + 3) / 4 * 4; };
  const gpu::Binding source{from.buffer(), bytes(from_form), {}};
  const gpu::Binding result{to.buffer(), bytes(to_form), {}};
  auto work = std::make_shared<gpu::Work>(
      gpu::Work{{}, {from.buffer()}, {to.buffer()}, source.bytes + result.bytes});
  if (count == 0) return work;
  const uint64_t limit = device.gpu.info().limits.at("maxStorageBufferBindingSize");
  const bool can_bind = std::max(source.bytes, result.bytes) <= limit;

  if (from_form != to_form) {
    if (!can_bind) {
      fail<RequestError>(
          "converting {} {} elements needs a binding past the device's limit of {} bytes", count,
          to_string(dtype), limit);
    }
    const std::string step = fmt::format("fn convert(i: u32) {{ store_{}(i, load_{}(i)); }}",
                                         accessor(dtype, to_form), accessor(dtype, from_form));
    work->commands.emplace_back(dispatch_over(device, step, std::string(kConvertShader) + step,
                                              count / 4, source, result,
                                              static_cast<uint32_t>(count)));
  } else if (can_bind && result.bytes >= kLargeCopyBytes && result.bytes % kPackBytes == 0) {
    const uint64_t packs = result.bytes / kPackBytes;
    work->commands.emplace_back(dispatch_over(device, "copy", std::string(kCopyShader), packs,
                                              source, result, static_cast<uint32_t>(packs)));
  } else {
    work->commands.emplace_back(gpu::Copy{from.buffer(), to.buffer(), result.bytes});
  }
  return work;
}

gpu::WorkRef clearing(const gpu::Lease& lease, uint64_t bytes) {
  auto work = std::make_shared<gpu::Work>(gpu::Work{{}, {}, {lease.buffer()}, bytes});
  if (bytes > 0) work->commands.emplace_back(gpu::Clear{lease.buffer(), bytes});
  return work;
}

gpu::LeaseRef in_form(Storage& storage, Form form) {
  if (storage.form == form) return storage.lease;
  DeviceState& device = *storage.device;
  const std::scoped_lock lock(storage.mutex);
  if (!storage.converted || storage.converted->form != form) {
    storage.converted = {form, device.gpu.allocate(storage.count * gpu_bytes(storage.dtype, form))};
  }
  Storage::Converted& copy = *storage.converted;
  if (!copy.current || storage.host_access) {
    device.gpu.enqueue(conversion(device, storage.dtype, storage.count, *storage.lease,
                                  storage.form, *copy.lease, form));
    copy.current = true;
  }
  return copy.lease;
}

}  // namespace wgk::runtime
