#include "graph/state.h"

#include "base/fail.h"

namespace wgk::graph {
namespace {

using runtime::Access;

Tensor tensor_like(const Tensor& other, const Shape& shape) {
  return Access::new_tensor(Access::storage(other)->device, other.dtype(), Form::Plain, shape);
}

/// From one tensor's corner to another's.
void copy_corner(const Feed& from, const Tensor& to, Catalog& catalog) {
  // Its buffer may have been left with the mark of a failed call.
  Access::storage(to)->device->gpu.enqueue(runtime::clearing(*Access::storage(to)->lease, 0));
  if (element_count(from.shape) == 0) return;
  const auto view_in = [&](const Tensor& tensor) {
    return view_attribute(View::corner(from.shape, tensor.shape()), from.shape.size());
  };
  catalog.find(kChainOp)->kernel({{"x0", from.tensor}, {"into", to}},
                                 {{"chain", Value(Value::List())},
                                  {"shape", from.shape},
                                  {"views", Value(Value::List{view_in(from.tensor)})},
                                  {"into_view", view_in(to)}},
                                 {"into"});
}

}  // namespace

Staged State::step(Executable& executable, Catalog& catalog, Run run) {
  const Model& model = executable.model();
  run.donors.resize(model.outputs.size());
  for (const Link& link : links_) {
    Feed& input = run.inputs[link.input];
    if (!input.tensor && !link.held.tensor) {
      fail<RequestError>("the state has no {} yet: give it as an input of the first run",
                         model.values[model.inputs[link.input]].name);
    }
    input = input.tensor ? Feed{input.dtype, input.shape, copy_of(input, catalog)} : link.held;
    run.donors[link.output] = link.input;
  }
  Staged staged = executable.run(run);
  for (Link& link : links_) link.held = staged.result(link.output);
  for (Link& link : links_) {
    const std::optional<size_t> axis = staged.binder->schedule().results[link.output].outgrew;
    if (!axis) continue;
    Shape roomy = link.held.shape;
    roomy[*axis] = roomy[*axis] <= capacity_ ? capacity_ : 2 * roomy[*axis];
    const Tensor tensor = tensor_like(link.held.tensor, roomy);
    copy_corner(link.held, tensor, catalog);
    link.held.tensor = tensor;
  }
  return staged;
}

Tensor State::copy_of(const Feed& held, Catalog& catalog) {
  Tensor copy = tensor_like(held.tensor, held.shape);
  held.tensor.size() == copy.size() ? copy.copy_from(held.tensor)
                                    : copy_corner(held, copy, catalog);
  return copy;
}

}  // namespace wgk::graph
