#include "runtime/rehearsal.h"

#include <algorithm>
#include <utility>

#include "runtime/recording.h"

namespace wgk::runtime {
namespace {

class Rehearsal final : public Stream {
 public:
  using Stream::Stream;

  gpu::LeaseRef allocate(uint64_t bytes) override {
    const size_t index = choose_buffer(bytes);
    if (index == buffers_.size()) buffers_.push_back({device().gpu.allocate(1), 0});
    buffers_[index].bytes = std::max(buffers_[index].bytes, bytes);
    choices_.push_back(index);
    return buffers_[index].placeholder;
  }

  bool is_dry() const override { return true; }
  void add(gpu::WorkRef /*work*/) override {}
  void require(const std::shared_ptr<const Prepared>& /*prepared*/,
               const std::shared_ptr<Packed>& /*packed*/) override {}
  void check(const std::shared_ptr<const Prepared>& /*prepared*/,
             const plan::ContentCheck& /*rule*/,
             const std::shared_ptr<Storage>& /*storage*/) override {}
  void wrote(const std::shared_ptr<Storage>& /*storage*/) override {}

  std::vector<uint64_t> sizes() const {
    std::vector<uint64_t> sizes(choices_.size());
    std::ranges::transform(choices_, sizes.begin(), [&](size_t i) { return buffers_[i].bytes; });
    return sizes;
  }

 private:
  struct Buffer {
    gpu::LeaseRef placeholder;
    uint64_t bytes;
  };

  /// The dead one that has to grow least, and then wastes least; or one past the last.
  size_t choose_buffer(uint64_t bytes) const {
    const auto misfit = [&](size_t i) {
      return std::pair(bytes - std::min(bytes, buffers_[i].bytes), buffers_[i].bytes);
    };
    size_t best = buffers_.size();
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const bool usable = buffers_[i].placeholder.use_count() == 1 &&
                          buffers_[i].bytes <= largest_reused_for(bytes);
      if (usable && (best == buffers_.size() || misfit(i) < misfit(best))) best = i;
    }
    return best;
  }

  bool& is_converted(Storage& /*storage*/, Storage::Converted& /*copy*/) override {
    return converted_;
  }

  std::vector<Buffer> buffers_;
  std::vector<size_t> choices_;
  bool converted_ = true;  // So that no conversion is attempted, or taken as done.
};

}  // namespace

std::vector<uint64_t> rehearse(DeviceState& device, const std::function<void()>& calls) {
  Rehearsal rehearsal(device);
  divert_to(rehearsal, calls);
  return rehearsal.sizes();
}

}  // namespace wgk::runtime
