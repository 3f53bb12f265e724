#include "cases/references/lines.h"

namespace wgk::cases::com_microsoft_skiplayernormalization {

OpReference definition() { return lines::skip_norm_op(/*centers=*/true); }

}  // namespace wgk::cases::com_microsoft_skiplayernormalization
