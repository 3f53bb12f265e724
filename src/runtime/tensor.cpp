#include "wgk/tensor.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "runtime/convert.h"
#include "runtime/host_data.h"
#include "runtime/recorder.h"

namespace wgk {
namespace {

using runtime::Access;
using runtime::Storage;

void check_host_data(const Tensor& tensor, DType dtype, size_t bytes) {
  if (dtype != tensor.dtype()) {
    fail<RequestError>("the tensor holds {}, and the host data is {}", to_string(tensor.dtype()),
                       to_string(dtype));
  }
  runtime::check_host_size(dtype, tensor.shape(), bytes);
}

const std::shared_ptr<Storage>& writable(const Tensor& tensor) {
  if (tensor.is_constant()) throw RequestError("a constant tensor cannot be written");
  return Access::storage(tensor);
}

}  // namespace

DType Tensor::dtype() const { return Access::storage(*this)->dtype; }
const Shape& Tensor::shape() const { return Access::view(*this).shape; }
uint64_t Tensor::size() const { return Access::storage(*this)->count; }
bool Tensor::is_constant() const { return Access::storage(*this)->constant; }

Tensor Tensor::reshape(Shape shape) const {
  const std::string wanted = shape_text(shape);
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = static_cast<int64_t>(size() / std::max<uint64_t>(element_count(shape), 1));
  }
  if (element_count(shape) != size()) {
    fail<RequestError>("cannot reshape {} to {}", shape_text(this->shape()), wanted);
  }
  return Access::tensor(Access::storage(*this), std::move(shape));
}

void Tensor::read_bytes(DType dtype, std::span<std::byte> bytes) const {
  check_host_data(*this, dtype, bytes.size());
  const Storage& storage = *Access::storage(*this);
  runtime::refuse_while_recording(*storage.device, "read a tensor");
  runtime::download(storage, bytes);
}

void Tensor::write_bytes(DType dtype, std::span<const std::byte> bytes) const {
  check_host_data(*this, dtype, bytes.size());
  Storage& storage = *writable(*this);
  runtime::refuse_while_recording(*storage.device, "write a tensor");
  runtime::upload(storage, bytes);
}

void Tensor::copy_from(const Tensor& source) const {
  const Storage& from = *Access::storage(source);
  const std::shared_ptr<Storage>& to = writable(*this);
  if (from.device != to->device) throw RequestError("cannot copy a tensor of another device");
  if (from.dtype != to->dtype || from.count != to->count) {
    fail<RequestError>("cannot copy {} {} into {} {}", to_string(from.dtype),
                       shape_text(source.shape()), to_string(to->dtype), shape_text(shape()));
  }
  if (from.lease->handle() == to->lease->handle()) return;
  runtime::DeviceState& device = *to->device;
  if (auto* recorder = runtime::Recorder::on(device)) return recorder->copied(source, *this);
  device.gpu.enqueue(runtime::conversion(device, to->dtype, to->count, *from.lease, from.form,
                                         *to->lease, to->form));
  to->forget_contents();
}

}  // namespace wgk
