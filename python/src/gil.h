// Calling into a device from Python.
//
// A waiting thread takes the GIL to look for Ctrl-C, and may hold a tensor's or a model's lock
// then. So no thread may call into a device while it holds the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <functional>

namespace wgk::python {

namespace nb = nanobind;

/// Before 3.14, Python ends a daemon thread that asks for the GIL during exit by unwinding it,
/// which aborts in C++ frames. Around whatever may ask, this parks the thread, as later versions
/// do.
class ParkAtExit {
 public:
  ~ParkAtExit();
  void returned() { returned_ = true; }

 private:
  bool returned_ = false;
  int exceptions_ = std::uncaught_exceptions();  // That unwinding is not counted as an exception.
};

/// Lets other threads run for as long as it lives.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() noexcept(false);

 private:
  PyThreadState* state_;
};

template <class Calls>
auto without_gil(const Calls& calls) {
  const ReleasedGil released;
  return calls();
}

/// A Python function, for a device to call back while the GIL is released.
std::function<void()> with_gil(nb::handle calls, nb::object& result);

/// Call once, at import.
void find_main_thread();

/// For DeviceOptions::on_wait: runs Python's signal handlers, and throws what they raise.
void handle_signals();

/// Whether this is one of those handlers, from which the device's lock cannot be taken.
bool interrupts_a_wait();

}  // namespace wgk::python
