#include "ort/session.h"

#include <chrono>
#include <map>

namespace wgk::ort {
namespace {

thread_local std::weak_ptr<Session> thread_session;

}  // namespace

Session::Session(const std::string& adapter) {
  static gpu::Mutex opening;
  static std::map<std::string, std::weak_ptr<const Device>> open;
  const std::scoped_lock lock(opening);
  device = open[adapter].lock();
  if (!device) open[adapter] = device = std::make_shared<Device>(DeviceOptions{.adapter = adapter});
}

std::shared_ptr<Session> Session::current() {
  const auto session = thread_session.lock();
  return session ? session : std::make_shared<Session>("");
}

void Session::set_current(const std::shared_ptr<Session>& session) { thread_session = session; }

void Session::transfer(Direction direction, uint64_t bytes, const std::function<void()>& copy) {
  const auto start = std::chrono::steady_clock::now();
  copy();
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  const std::scoped_lock lock(mutex);
  if (!is_running) return;
  Traffic& sum = traffic.at(direction);
  sum = {sum.copies + 1, sum.bytes + bytes, sum.microseconds + taken.count()};
}

}  // namespace wgk::ort
