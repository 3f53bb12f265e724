// Sharing a WebGPU device and buffers with a host program that links the same Dawn.
//
// wgk submits to the device's queue, in batches. Call Device::flush before submitting work of your
// own that reads wgk's results, or that overwrites what queued calls still have to read.
#pragma once

#include <webgpu/webgpu.h>

#include "wgk/device.h"

namespace wgk::interop {

/// Runs on the host's device, with the features and limits that it has; wgk keeps a reference.
/// Of the options, only `profile_folder`, `pool_bytes` and `on_wait` apply. Give the instance
/// TimedWaitAny, or waits poll; give the device ImplicitDeviceSynchronization, or shaders compile
/// one at a time and only one thread may use it. Throws RequestError if the device has Dawn's
/// toggle disable_robustness or disable_workgroup_init: kernels rely on both.
Device wrap_device(WGPUInstance instance, WGPUDevice device, const DeviceOptions& options = {});

/// A tensor over the start of the host's buffer, which needs the usages Storage, CopySrc and
/// CopyDst. Elements narrower than four bytes, apart from float16, take a word each.
Tensor wrap_buffer(const Device& device, WGPUBuffer buffer, DType dtype, Shape shape);

// These handles are borrowed: each is valid while the wgk object lives.
WGPUInstance instance_of(const Device& device);
WGPUDevice device_of(const Device& device);
/// Flushes, so that work submitted next sees the tensor's contents. The buffer may be larger than
/// the tensor.
WGPUBuffer buffer_of(const Tensor& tensor);

}  // namespace wgk::interop
