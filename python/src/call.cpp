#include "call.h"

#include <nanobind/stl/string.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "convert.h"
#include "runtime/kernel_state.h"

namespace wgk::python {
namespace {

template <class Item>
const Item* named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found != items.end() ? &*found : nullptr;
}

Value attribute_value(const package::Attribute& attribute, nb::handle object) {
  Value value = to_value(object, attribute.name);
  // ONNX has no boolean attributes: its flags are 0 and 1.
  const bool* flag = std::get_if<bool>(&value.data());
  const bool is_flag = attribute.default_value && attribute.default_value->is_number();
  if (flag != nullptr && is_flag) return *flag ? 1 : 0;
  return value;
}

[[noreturn]] void refuse_argument(const std::string& message) {
  PyErr_SetObject(imported("wgk.errors", "ArgumentError").ptr(), nb::cast(message).ptr());
  throw nb::python_error();
}

}  // namespace

const package::Manifest& manifest_of(const Kernel& kernel) {
  return runtime::Access::state(kernel).manifest();
}

KeywordCall::KeywordCall(const SharedDevice& device, const Kernel& kernel, Call start)
    : device_(device), kernel_(kernel), manifest_(manifest_of(kernel)), call_(std::move(start)) {
  call_.inputs.reserve(manifest_.ports.size());
}

void KeywordCall::add(nb::handle keyword, nb::handle value) {
  const std::string_view name = text_of(keyword);
  const bool given = !value.is_none();
  const auto* port = named(manifest_.ports, name);
  // Where a list such as `pads` may be a tensor or an attribute, the value's kind decides.
  if (port != nullptr && named(manifest_.attributes, name) != nullptr &&
      as_tensor(value) == nullptr)
    port = nullptr;
  if (port != nullptr) {
    if (given && port->is_input) call_.inputs.push_back({port->name, input(*port, value)});
    if (given && !port->is_input) add_output(*port, value);
  } else if (const auto* attribute = named(manifest_.attributes, name)) {
    if (!given) return;
    call_.attributes.reserve(manifest_.attributes.size());
    call_.attributes.push_back({attribute->name, attribute_value(*attribute, value)});
  } else if (const auto* arg = named(manifest_.args, name)) {
    if (given) call_.args.push_back({arg->name, to_value(value, name)});
  } else {
    refuse_keyword(name);
  }
}

Results KeywordCall::run() const {
  return without_gil([this] { return kernel_.run(call_); });
}

Tensor KeywordCall::input(const package::Port& port, nb::handle value) const {
  if (const PyTensor* resident = as_tensor(value)) return resident->tensor;
  const auto only_dtype = port.dtypes.size() == 1 ? std::optional(port.dtypes[0]) : std::nullopt;
  const HostArray array(value, manifest_.name + ": " + port.name, nb::none(), only_dtype);
  const UploadOptions options{.packed = port.form_for(array.dtype()) == Form::PackedBytes};
  return without_gil(
      [&] { return device_->upload_bytes(array.dtype(), array.shape(), array.bytes(), options); });
}

void KeywordCall::add_output(const package::Port& port, nb::handle value) {
  if (const PyTensor* into = as_tensor(value)) {
    call_.outputs.emplace_back(port.name, into->tensor);
  } else if (value.is(Py_True)) {
    call_.outputs.emplace_back(port.name);
  } else if (nb::isinstance<PyOutput>(value)) {
    const auto& [dtype, shape] = nb::cast<const PyOutput&>(value);
    call_.outputs.emplace_back(port.name, dtype, shape);
  } else if (!value.is(Py_False)) {
    refuse_argument(fmt::format(
        "{}: {} is an output: give True to ask for it, a wgk.Tensor to write into, or a "
        "wgk.Output; got {}",
        manifest_.name, port.name, nb::inst_name(value).c_str()));
  }
}

void KeywordCall::refuse_keyword(std::string_view name) const {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> scalars;
  scalars.reserve(manifest_.attributes.size() + manifest_.args.size());
  for (const auto& port : manifest_.ports) (port.is_input ? inputs : outputs).push_back(port.name);
  for (const auto& attribute : manifest_.attributes) scalars.push_back(attribute.name);
  for (const auto& arg : manifest_.args) scalars.push_back(arg.name);
  refuse_argument(fmt::format("{} has no argument {}. Inputs: {}. Attributes: {}. Outputs: {}",
                              manifest_.name, json_quote(name), list_text(inputs),
                              list_text(scalars), list_text(outputs)));
}

}  // namespace wgk::python
