// GET and HEAD, through libcurl.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace wgk::hub {

struct HttpOptions {
  /// Goes only to the scheme, host and port that a request names, and to no other that it is
  /// redirected to.
  std::string token;
  int64_t timeout_seconds = 10;  ///< For which a transfer may stall.
  /// The authorities to trust, in place of the system's.
  std::string certificate_file;
  std::string certificate_folder;
};

/// What to do with a reply's body.
struct HttpBody {
  bool wanted = true;
  uint64_t max_bytes = std::numeric_limits<uint64_t>::max();
  fs::path file;  ///< If given, the body is written there and not kept in memory.
};

struct HttpReply {
  /// Empty if there is none.
  std::string header(const std::string& name) const;

  long status = 0;                ///< 0 if no whole reply came.
  std::string error;              ///< Why not.
  std::string body;               ///< Only with the status 200.
  std::optional<int64_t> length;  ///< The last reply's Content-Length.
  /// By lower-case name, of the redirects and the last reply. The first of a name counts.
  std::map<std::string, std::string> headers;
};

/// The count that a header's or a variable's value starts with.
std::optional<int64_t> leading_number(std::string_view text);

/// Keeps its connection from one request to the next.
class HttpClient {
 public:
  explicit HttpClient(const HttpOptions& options);

  /// Throws FileError for a body that is too large or cannot be written.
  HttpReply request(const std::string& url, const HttpBody& body);
  /// As one part of a URL's path.
  std::string escaped(const std::string& text) const;

 private:
  template <class Option, class T>
  void set(Option option, T value);

  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace wgk::hub
