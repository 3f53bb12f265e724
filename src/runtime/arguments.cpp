#include "runtime/arguments.h"

#include "base/fail.h"

namespace wgk::runtime {
namespace {

void add_value(std::string& key, const Value& value) {
  add_to_key(key, static_cast<uint8_t>(value.data().index()));
  std::visit(
      [&]<class T>(const T& data) {
        if constexpr (std::is_same_v<T, Value::List>) {
          add_to_key(key, data.size());
          for (const Value& item : data) add_value(key, item);
        } else if constexpr (std::is_same_v<T, Value::Object>) {
          add_values(key, data);
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
          add_to_key(key, data);
        }
      },
      value.data());
}

}  // namespace

void add_values(std::string& key, const Values& values) {
  add_to_key(key, values.size());
  for (const auto& [name, value] : values) {
    add_to_key(key, name);
    add_value(key, value);
  }
}

void add_shape(std::string& key, const Shape& shape) {
  add_to_key(key, std::string_view(reinterpret_cast<const char*>(shape.data()),
                                   shape.size() * sizeof(int64_t)));
}

Arguments::Arguments(const package::Manifest& manifest, const DeviceState& device, const Call& call)
    : manifest_(manifest), call_(call), ports_(manifest.ports.size()) {
  for (const auto& [name, tensor] : call.inputs) {
    const size_t port = manifest.input(name);
    if (tensor) take(port, tensor, device);
  }
  for (const Output& output : call.outputs) {
    const size_t port = manifest.output(output.name);
    Given& given = ports_[port];
    if (given.output != nullptr) {
      fail<RequestError>("{}: the output {} is given twice", manifest.name, output.name);
    }
    given.output = &output;
    if (!output.tensor) continue;
    if (!manifest.ports[port].is_input) {
      take(port, output.tensor, device);
    } else if (given.tensor == nullptr ||
               Access::storage(*given.tensor) != Access::storage(output.tensor)) {
      fail<RequestError>("{}: {} is updated in place, so the output must be the input's tensor",
                         manifest.name, output.name);
    }
  }
  for (size_t port = 0; port < ports_.size(); ++port) {
    if (manifest.ports[port].is_output && ports_[port].tensor != nullptr) check_writable(port);
  }
}

void Arguments::take(size_t port, const Tensor& tensor, const DeviceState& device) {
  const std::string& name = manifest_.ports[port].name;
  if (ports_[port].tensor != nullptr) {
    fail<RequestError>("{}: the input {} is given twice", manifest_.name, name);
  }
  if (Access::storage(tensor)->device.get() != &device) {
    fail<RequestError>("{}: {} is a tensor of another device", manifest_.name, name);
  }
  ports_[port].tensor = &tensor;
}

void Arguments::check_writable(size_t port) {
  const package::Port& output = manifest_.ports[port];
  const Storage& storage = *Access::storage(*ports_[port].tensor);
  if (storage.constant) {
    fail<RequestError>("{}: {} is a constant tensor, and cannot be written", manifest_.name,
                       output.name);
  }
  // By handle, since a host program's buffer may have been wrapped twice.
  const auto* handle = storage.lease->handle();
  for (size_t other = 0; other < ports_.size(); ++other) {
    const Tensor* tensor = ports_[other].tensor;
    if (other == port || tensor == nullptr || Access::storage(*tensor)->lease->handle() != handle) {
      continue;
    }
    if (output.may_share != other) {
      fail<RequestError>("{}: {} and {} are the same memory, which this op does not allow",
                         manifest_.name, output.name, manifest_.ports[other].name);
    }
    ports_[port].shared = true;
  }
}

void Arguments::check_writes(const plan::Plan& plan) const {
  for (size_t port = 0; port < ports_.size(); ++port) {
    const Tensor* given = tensor(port);
    if (given != nullptr && plan.resource(port).written && given->is_constant()) {
      fail<RequestError>("{}: {} is a constant tensor, and this kernel writes to it",
                         manifest_.name, manifest_.ports[port].name);
    }
  }
}

std::string Arguments::key() const {
  std::string key;
  key.reserve(512);
  for (const auto& [tensor, output, shared] : ports_) {
    if (tensor != nullptr) {
      const View& view = Access::view(*tensor);
      key += view.storage->constant ? 'c' : shared ? 's' : 't';
      add_to_key(key, view.storage->dtype);
      add_shape(key, view.shape);
    } else if (output != nullptr) {
      key += output->shape ? 'O' : 'o';
      add_to_key(key, output->dtype ? static_cast<int>(*output->dtype) : -1);
      if (output->shape) add_shape(key, *output->shape);
    } else {
      key += '-';
    }
  }
  for (const Values* values : {&call_.attributes, &call_.args, &call_.tunables}) {
    add_values(key, *values);
  }
  return key += call_.variant;
}

plan::Request Arguments::request() const {
  plan::Request request{{}, call_.attributes, call_.args, call_.tunables, call_.variant};
  request.tensors.resize(ports_.size());
  for (size_t port = 0; port < ports_.size(); ++port) {
    const auto& [tensor, output, shared] = ports_[port];
    if (tensor != nullptr) {
      request.tensors[port] = {tensor->dtype(), tensor->shape(), tensor->is_constant(), shared};
    } else if (output != nullptr && !manifest_.ports[port].is_input) {
      request.tensors[port] = {output->dtype, output->shape};
    }
  }
  return request;
}

}  // namespace wgk::runtime
