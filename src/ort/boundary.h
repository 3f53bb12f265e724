// Where wgk's exceptions meet ONNX Runtime's C API.
#pragma once

#include <onnxruntime_cxx_api.h>

#include <exception>

#include "wgk/error.h"

namespace wgk::ort {

inline constexpr const char* kProviderName = "wgk";

/// Unlike Ort::GetEpApi, this cannot throw.
inline const OrtEpApi& ep_api() { return *Ort::GetApi().GetEpApi(); }

/// An OrtEp that the factory can delete without knowing its kind.
struct ProviderBase : OrtEp {
  ProviderBase() : OrtEp{ORT_API_VERSION} {
    GetName = [](const OrtEp*) noexcept { return kProviderName; };
    ReleaseNodeComputeInfos = [](OrtEp*, OrtNodeComputeInfo**, size_t) noexcept {
    };  // It owns them.
  }
  virtual ~ProviderBase() = default;
};

/// The body of a callback. The code is never ORT_EP_FAIL, on which Python's session would move to
/// the CPU for good and hide the cause.
template <class Body>
OrtStatus* guarded(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const RequestError& error) {
    return Ort::GetApi().CreateStatus(ORT_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return Ort::GetApi().CreateStatus(ORT_FAIL, error.what());
  }
}

}  // namespace wgk::ort
