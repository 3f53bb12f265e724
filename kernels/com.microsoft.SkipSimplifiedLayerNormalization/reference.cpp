#include "cases/references/lines.h"

namespace wgk::cases::com_microsoft_skipsimplifiedlayernormalization {

OpReference definition() { return lines::skip_norm_op(/*centers=*/false); }

}  // namespace wgk::cases::com_microsoft_skipsimplifiedlayernormalization
