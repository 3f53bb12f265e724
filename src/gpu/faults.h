// Keeps the results of work that did not run from reading as if it had.
#pragma once

#include <span>
#include <string>

#include "gpu/buffer_pool.h"

namespace wgk::gpu {

/// Marks the targets of `failed`, as they stand after the work that was queued `since`: what that
/// made of them is marked too, and what it overwrote is not.
void mark_failed(std::span<const WorkRef> failed, std::span<const WorkRef> since,
                 const std::string& reason);

void throw_if_faulty(const Buffer& buffer);

}  // namespace wgk::gpu
