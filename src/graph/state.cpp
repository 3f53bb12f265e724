#include "graph/state.h"

#include "base/fail.h"

namespace wgk::graph {
namespace {

using runtime::Access;

Tensor tensor_like(const Tensor& other, const Shape& shape) {
  return Access::new_tensor(Access::storage(other)->device, other.dtype(), Form::Plain, shape);
}

}  // namespace

void copy_corner(const Feed& from, const Tensor& to, Catalog& catalog, int64_t first_row) {
  // Its buffer may have been left with the mark of a failed call.
  Access::storage(to)->device->gpu.enqueue(runtime::clearing(*Access::storage(to)->lease, 0));
  if (element_count(from.shape) == 0) return;
  View target = View::corner(from.shape, to.shape());
  if (first_row > 0) target.offset = first_row * product_of(std::span(to.shape()).subspan(1));
  const View source = View::corner(from.shape, from.tensor.shape());
  catalog.find(kChainOp)->kernel(
      {{"x0", from.tensor}, {"into", to}},
      {{"chain", Value(Value::List())},
       {"shape", from.shape},
       {"views", Value(Value::List{view_attribute(source, from.shape.size())})},
       {"into_view", view_attribute(target, from.shape.size())}},
      {"into"});
}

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
