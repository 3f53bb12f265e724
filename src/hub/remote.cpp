#include "hub/remote.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "base/fail.h"
#include "base/json.h"
#include "hub/hub.h"
#include "hub/names.h"
#include "hub/settings.h"

namespace wgk::hub {
namespace {

constexpr double kFirstPauseSeconds = 0.25;
constexpr int64_t kLongestPauseSeconds = 60;

/// From `Retry-After: 5`, or `RateLimit: "api";r=0;t=5`.
int64_t seconds_asked_to_wait(const HttpReply& reply) {
  if (const auto seconds = leading_number(reply.header("retry-after"))) return *seconds;
  const std::string limit = reply.status == 429 ? reply.header("ratelimit") : "";
  const size_t reset = limit.rfind("t=");
  return reset == std::string::npos ? 0 : leading_number(&limit[reset + 2]).value_or(0);
}

bool is_denial(const HttpReply& reply) { return reply.status == 401 || reply.status == 403; }

/// With 200, it is the content that was wrong.
bool may_pass(const HttpReply& reply) {
  constexpr std::array kPassing{0L, 200L, 408L, 429L, 500L, 502L, 503L, 504L};
  return std::ranges::find(kPassing, reply.status) != kPassing.end();
}

}  // namespace

Remote::Remote(const std::string& repo)
    : base_(fmt::format("{}/{}/resolve/", endpoint(), repo)),
      options_(http_options()),
      http_(options_) {}

std::string Remote::url_of(const std::string& revision, const std::string& path) const {
  std::string url = base_ + http_.escaped(revision);
  for (size_t begin = 0; begin <= path.size();) {
    const size_t end = std::min(path.find('/', begin), path.size());
    url += "/" + http_.escaped(path.substr(begin, end - begin));
    begin = end + 1;
  }
  return url;
}

HttpReply Remote::ask(const std::string& url, const HttpBody& body) {
  HttpReply reply = http_.request(url, body);
  if (!is_denial(reply) || options_.token.empty()) return reply;
  token_refused_ = true;
  options_.token.clear();
  http_ = HttpClient(options_);
  return http_.request(url, body);
}

std::string Remote::describe_refusal(const HttpReply& reply) const {
  const std::string code = reply.header("x-error-code");
  const char* advice = token_refused_ ? "; the Hub refused the token, so check HF_TOKEN"
                       : is_denial(reply)
                           ? "; check the name, and HF_TOKEN if the repository is private"
                           : "";
  return fmt::format("HTTP {}{}{}", reply.status, code.empty() ? "" : " (" + code + ")", advice);
}

HttpReply Remote::request(const std::string& revision, const std::string& path,
                          const HttpBody& body, int attempts, const Check& check) {
  const std::string url = url_of(revision, path);
  for (int attempt = 1;; ++attempt) {
    HttpReply reply = ask(url, body);
    const std::string fault = reply.status == 0     ? reply.error
                              : reply.status != 200 ? describe_refusal(reply)
                              : check               ? check(reply)
                                                    : "";
    if (fault.empty()) return reply;
    const std::string message = fmt::format("cannot download {}: {}", url, fault);
    // To one who has no token, a private repository may look like none.
    if (!may_pass(reply) && (is_denial(reply) || token_refused_)) throw HubUnavailable(message);
    if (reply.status == 404) throw NoSuchFile(message, reply.header("x-repo-commit"));
    if (!may_pass(reply)) throw FileError(message);
    const int64_t asked = seconds_asked_to_wait(reply);
    if (asked > kLongestPauseSeconds) {
      fail<HubUnavailable>("{}; try again in {} seconds", message, asked);
    }
    if (attempt == attempts) throw HubUnavailable(message);
    std::this_thread::sleep_for(std::chrono::duration<double>(
        std::max(static_cast<double>(asked), kFirstPauseSeconds * (1 << (attempt - 1)))));
  }
}

std::optional<std::string> commit_in(const HttpReply& reply, const std::string& revision) {
  std::string named = reply.header("x-repo-commit");
  if (named.empty()) return is_commit(revision) ? std::optional(revision) : std::nullopt;
  if (!is_commit(named) || (is_commit(revision) && named != revision)) {
    fail<FileError>("the Hub answered for {} with the commit {}", revision, json_quote(named));
  }
  return named;
}

}  // namespace wgk::hub
