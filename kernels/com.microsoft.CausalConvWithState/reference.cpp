#include "cases/references/recurrences.h"

namespace wgk::cases::com_microsoft_causalconvwithstate {

OpReference definition() { return {causal_conv_reference}; }

}  // namespace wgk::cases::com_microsoft_causalconvwithstate
