// One GET, through libcurl.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace wgk::hub {

struct HttpReply {
  long status = 0;    ///< 0 if no whole reply came.
  std::string error;  ///< Why not.
  std::string body;
  /// By lower-case name, of the redirects and the last reply. The first of a name counts.
  std::map<std::string, std::string> headers;
};

/// Keeps its connection from one request to the next.
class HttpClient {
 public:
  /// The token, if any, goes only to the scheme, host and port that a request names, and to no
  /// other that it is redirected to. A transfer fails once it has stalled for `timeout_seconds`.
  HttpClient(const std::string& token, long timeout_seconds);

  /// Throws FileError for a body larger than `max_bytes`.
  HttpReply get(const std::string& url, uint64_t max_bytes);
  /// As one part of a URL's path.
  std::string escaped(const std::string& text) const;

 private:
  template <class Option, class T>
  void set(Option option, T value);

  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace wgk::hub
