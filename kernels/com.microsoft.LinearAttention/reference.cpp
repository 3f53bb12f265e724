#include "cases/references/recurrences.h"

namespace wgk::cases::com_microsoft_linearattention {

OpReference definition() { return {linear_attention_reference}; }

}  // namespace wgk::cases::com_microsoft_linearattention
