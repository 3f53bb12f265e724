// Building syntax trees, and working out their constant parts. Each function pays for its memory.
#pragma once

#include "lang/ast.h"

namespace wgk::lang {

ExprPtr literal_node(Value value, Budget& budget);
ExprPtr without_children(const Expr& node, Budget& budget);
ExprPtr copy_of(const Expr& node, Budget& budget);

/// A node whose children are folded, with its own constant part worked out. Nothing is reordered,
/// so each rounding stays the same; what would fail is left to fail when a plan gets to it.
ExprPtr folded(ExprPtr node, Budget& budget);

}  // namespace wgk::lang
