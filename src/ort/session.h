// What a session shares with the copies that ONNX Runtime makes for it.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "wgk/device.h"

namespace wgk::ort {

using DeviceRef = std::shared_ptr<const Device>;

struct Traffic {
  uint64_t copies = 0;
  uint64_t bytes = 0;
  double microseconds = 0;  ///< On the host. For a download, that includes the wait for the GPU.
};

struct Session {
  /// By DeviceOptions::adapter. Sessions that name an adapter alike share its device, which closes
  /// when the last session and the last tensor on it are gone.
  explicit Session(const std::string& adapter);

  /// A copy does not say which session it is for. It goes to the one that this thread last made or
  /// ran, or else to the default adapter.
  static std::shared_ptr<Session> current();
  static void set_current(const std::shared_ptr<Session>& session);

  enum Direction : uint8_t { kUp, kDown };
  /// Counts it if it is part of a run.
  void transfer(Direction direction, uint64_t bytes, const std::function<void()>& copy);

  DeviceRef device;
  gpu::Mutex mutex;  // For the members below.
  bool is_running = false;
  std::array<Traffic, 2> traffic;  ///< Of the latest run, by Direction.
};

}  // namespace wgk::ort
