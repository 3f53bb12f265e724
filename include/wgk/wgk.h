// All of wgk's C++ API, apart from wgk/interop.h.
#pragma once

#include "wgk/device.h"
#include "wgk/error.h"
#include "wgk/language_model.h"
#include "wgk/model.h"
