#include "runtime/recorder.h"

#include "base/fail.h"

namespace wgk::runtime {
namespace {

thread_local Recorder* current_recorder = nullptr;

}  // namespace

Recorder* Recorder::on(const DeviceState& device) {
  Recorder* recorder = current_recorder;
  return recorder != nullptr && &recorder->device_ == &device ? recorder : nullptr;
}

void Recorder::listen_to(const std::function<void()>& calls) {
  if (current_recorder != nullptr) throw RequestError("this thread is already recording a graph");
  current_recorder = this;
  try {
    calls();
  } catch (...) {
    current_recorder = nullptr;
    throw;
  }
  current_recorder = nullptr;
}

void refuse_while_recording(const DeviceState& device, std::string_view action) {
  if (Recorder::on(device) != nullptr) {
    fail<RequestError>("cannot {} while a graph is being recorded: its calls have not run", action);
  }
}

}  // namespace wgk::runtime
