#include "cases/references/rotary.h"

namespace wgk::cases::com_microsoft_mrotaryembedding {

OpReference definition() { return {rotary_reference}; }

}  // namespace wgk::cases::com_microsoft_mrotaryembedding
