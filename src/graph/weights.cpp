#include "graph/weights.h"

#include "runtime/host_data.h"

namespace wgk::graph {

Weight::Weight(const std::shared_ptr<runtime::DeviceState>& device, const Facts& facts,
               std::shared_ptr<const Constant> source, gpu::Fit fit)
    : source_(std::move(source)), tensor_(source_->tensor), fit_(fit), kept_(tensor_) {
  if (tensor_) return;
  // A word for each byte would make quantised weights four times as large.
  const Form form = facts.dtype == DType::Uint8 ? Form::PackedBytes : Form::Plain;
  auto memory = std::make_shared<runtime::Storage>(device, nullptr, facts.dtype, form,
                                                   element_count(facts.shape));
  memory->constant = true;
  tensor_ = runtime::Access::tensor(std::move(memory), facts.shape);
}

void Weight::copy_if_borrowed() {
  constexpr size_t kWorthFreeing = 16 << 10;
  if (!source_->borrowed || source_->size < kWorthFreeing) return;
  source_->read([&](auto bytes) { copy_ = Constant::of({bytes.begin(), bytes.end()}); });
}

runtime::Storage& Weight::resident() {
  runtime::Storage& memory = storage();
  if (memory.lease) return memory;
  const Constant& source = was_uploaded_ && copy_ ? *copy_ : *source_;
  if (was_uploaded_ && source.borrowed) {
    throw RequestError("this run needs a weight in another layout, and its original is gone");
  }
  memory.lease = memory.device->gpu.allocate(memory.bytes(), fit_);
  try {
    source.read([&](std::span<const std::byte> bytes) { runtime::upload(memory, bytes); });
  } catch (...) {
    memory.lease = nullptr;
    throw;
  }
  was_uploaded_ = true;
  return memory;
}

void Weight::let_go(bool never_needed_again) {
  if (kept_ || !(never_needed_again || copy_ || !source_->borrowed)) return;
  storage().lease = nullptr;
  storage().converted.reset();
}

}  // namespace wgk::graph
