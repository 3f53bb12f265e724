// While a thread records a graph, what it asks of the device is noted instead of queued.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "plan/plan.h"
#include "runtime/state.h"

namespace wgk::runtime {

class Recorder {
 public:
  explicit Recorder(const DeviceState& device) : device_(device) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  /// The one that this thread has on the device, or null.
  static Recorder* on(const DeviceState& device);
  /// Makes the calls with this as the thread's recorder.
  void listen_to(const std::function<void()>& calls);

  /// `tensors` is by port, and has the results too.
  virtual void called(const Kernel& kernel, const plan::Request& request, const plan::Plan& plan,
                      std::span<const Tensor> tensors) = 0;
  virtual void copied(const Tensor& from, const Tensor& to) = 0;

  enum class Origin : uint8_t { Result, Zeros, Upload };
  /// Comes before any other mention of a tensor that the recorded function makes.
  virtual void made(const Tensor& tensor, Origin origin) = 0;

 private:
  const DeviceState& device_;
};

/// Throws RequestError if this thread is recording. `action` is like "read a tensor".
void refuse_while_recording(const DeviceState& device, std::string_view action);

}  // namespace wgk::runtime
