// One repository's files on the Hub: their URLs, retries, and what a refusal means.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "hub/http.h"
#include "wgk/error.h"

namespace wgk::hub {

inline constexpr int kAttempts = 4;

/// The Hub is down, or does not let us in. That says nothing against a copy in the cache.
class HubUnavailable : public FileError {
 public:
  using FileError::FileError;
};

class Remote {
 public:
  /// Says what is wrong with a reply, or nothing.
  using Check = std::function<std::string(const HttpReply&)>;

  /// `repo` is as in the URL: OWNER/NAME for a model, kernels/OWNER/NAME for a package.
  explicit Remote(const std::string& repo);

  /// Gives a reply with the status 200 that has passed the check, or throws FileError.
  HttpReply request(const std::string& revision, const std::string& path, const HttpBody& body,
                    int attempts, const Check& check = {});

 private:
  std::string url_of(const std::string& revision, const std::string& path) const;
  /// Asks again without the token if that is refused: an expired one is, even for a public file.
  HttpReply ask(const std::string& url, const HttpBody& body);
  std::string describe_refusal(const HttpReply& reply) const;

  std::string base_;
  HttpOptions options_;
  HttpClient http_;
  bool token_refused_ = false;
};

/// The commit that the reply to a request for `revision` is from, if that is known.
std::optional<std::string> commit_in(const HttpReply& reply, const std::string& revision);

}  // namespace wgk::hub
