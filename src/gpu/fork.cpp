#include "gpu/fork.h"

#ifndef _WIN32
#include <pthread.h>
#endif

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "wgk/error.h"

namespace wgk::gpu {
namespace {

std::atomic<int64_t> driver_uses = 0;
std::atomic<bool> forked = false;

#ifndef _WIN32
void enter_child() {
  forked = driver_uses > 0;
#ifdef __GLIBC__
  // A driver's exit handler joins threads that the child does not have, and crashes or hangs. No
  // handler can be removed, so the child ends before it comes to those that it inherited.
  const auto end_now = [](int status, void* /*context*/) {
    std::cout.flush();
    std::fflush(nullptr);
    std::_Exit(status);
  };
  if (forked) on_exit(end_now, nullptr);
#endif
}

[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, enter_child);
#endif

}  // namespace

bool is_forked() { return forked.load(std::memory_order_relaxed); }

void refuse_if_forked() {
  if (!is_forked()) return;
  throw DeviceError(
      "this process was forked from one that had opened a device, so it cannot use the GPU. Fork "
      "before opening one, or start a new process (in Python, with the start method \"spawn\")");
}

DriverUse::DriverUse() { begin_for_good(); }

DriverUse::~DriverUse() { --driver_uses; }

void DriverUse::begin_for_good() {
  refuse_if_forked();
  ++driver_uses;
}

}  // namespace wgk::gpu
