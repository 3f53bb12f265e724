// The execution provider of one session.
#pragma once

#include "ort/boundary.h"

namespace wgk::ort {

/// If the options are bad or no adapter opens, the provider's first compile says so. Were the
/// factory to fail instead, Python's session would go on with the CPU alone, and a misspelt adapter
/// would give a model that runs but does not use wgk.
ProviderBase* new_provider(const OrtSessionOptions* options, const OrtLogger* logger);

}  // namespace wgk::ort
