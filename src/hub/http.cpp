#include "hub/http.h"

// The options that replace CURLOPT_PROTOCOLS are too new for the libcurl of some systems.
#define CURL_DISABLE_DEPRECATION
#define NOMINMAX
#include <curl/curl.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

#include <cctype>
#include <charconv>
#include <fstream>

#include "base/fail.h"
#include "base/text.h"

namespace wgk::hub {
namespace {

/// libcurl brings some thirty libraries with it. It is loaded for the first download, so that a
/// program which never fetches neither waits for them nor needs them installed.
class Curl {
#ifdef _WIN32
  static constexpr const char* kFile = "libcurl.dll";
  HMODULE library_ = LoadLibraryExA(kFile, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  auto address_of(const char* name) const { return GetProcAddress(library_, name); }
#else
#ifdef __APPLE__
  static constexpr const char* kFile = "libcurl.4.dylib";
#else
  static constexpr const char* kFile = "libcurl.so.4";
#endif
  void* library_ = dlopen(kFile, RTLD_NOW | RTLD_LOCAL);
  void* address_of(const char* name) const { return dlsym(library_, name); }
#endif

  template <class Function>
  Function* function(const char* name) const {
    if (library_ == nullptr || address_of(name) == nullptr) {
      fail<FileError>("downloading needs libcurl, and {} cannot be loaded", kFile);
    }
    return reinterpret_cast<Function*>(address_of(name));
  }

 public:
#define WGK_CURL_FUNCTION(name) \
  decltype(curl_##name)* const name = function<decltype(curl_##name)>("curl_" #name)
  WGK_CURL_FUNCTION(global_init);
  WGK_CURL_FUNCTION(easy_init);
  WGK_CURL_FUNCTION(easy_setopt);
  WGK_CURL_FUNCTION(easy_perform);
  WGK_CURL_FUNCTION(easy_getinfo);
  WGK_CURL_FUNCTION(easy_strerror);
  WGK_CURL_FUNCTION(easy_escape);
  WGK_CURL_FUNCTION(easy_cleanup);
  WGK_CURL_FUNCTION(free);
#undef WGK_CURL_FUNCTION

  Curl() { global_init(CURL_GLOBAL_DEFAULT); }
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

constexpr long kOk = 200;

struct Transfer {
  void* handle;
  uint64_t room;
  HttpReply reply;
  std::ofstream file;
};

size_t take_body(char* data, size_t /*size*/, size_t count, void* context) {
  auto& [handle, room, reply, file] = *static_cast<Transfer*>(context);
  curl().easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  if (reply.status != kOk || count > room) return 0;  // Of a refusal, the headers say enough.
  room -= count;
  if (file.is_open()) return file.write(data, static_cast<std::streamsize>(count)) ? count : 0;
  reply.body.append(data, count);
  return count;
}

size_t take_header(char* data, size_t /*size*/, size_t count, void* context) {
  const std::string_view line(data, count);
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return count;
  std::string name = lower_case(std::string(line.substr(0, colon)));
  std::string value(line.substr(colon + 1));
  std::erase_if(value, [](unsigned char c) { return std::iscntrl(c) != 0; });
  value.erase(0, value.find_first_not_of(' '));
  static_cast<Transfer*>(context)->reply.headers.emplace(std::move(name), std::move(value));
  return count;
}

}  // namespace

std::optional<int64_t> leading_number(std::string_view text) {
  int64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() && number >= 0 ? std::optional(number) : std::nullopt;
}

std::string HttpReply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

template <class Option, class T>
void HttpClient::set(Option option, T value) {
  if (const CURLcode code = curl().easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
    fail<FileError>("libcurl refuses an option: {}", curl().easy_strerror(code));
  }
}

HttpClient::HttpClient(const HttpOptions& options)
    : handle_(curl().easy_init(), curl().easy_cleanup) {
  set(CURLOPT_USERAGENT, "wgk");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(options.timeout_seconds));
  set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(options.timeout_seconds));
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_HEADERFUNCTION, take_header);
  if (!options.certificate_file.empty()) set(CURLOPT_CAINFO, options.certificate_file.c_str());
  if (!options.certificate_folder.empty()) {
    // Not checked: some TLS libraries take no folder.
    curl().easy_setopt(handle_.get(), CURLOPT_CAPATH, options.certificate_folder.c_str());
  }
  if (options.token.empty()) return;
  set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  set(CURLOPT_XOAUTH2_BEARER, options.token.c_str());
}

HttpReply HttpClient::request(const std::string& url, const HttpBody& body) {
  Transfer transfer{handle_.get(), body.max_bytes};
  if (!body.file.empty()) transfer.file.open(body.file, std::ios::binary);
  if (!transfer.file) fail<FileError>("cannot write {}", body.file.string());
  // A secure request may not be redirected to a plain one.
  set(CURLOPT_PROTOCOLS, long{CURLPROTO_HTTPS | (url.starts_with("http:") ? CURLPROTO_HTTP : 0)});
  set(CURLOPT_URL, url.c_str());
  set(body.wanted ? CURLOPT_HTTPGET : CURLOPT_NOBODY, 1L);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_HEADERDATA, &transfer);
  const CURLcode code = curl().easy_perform(handle_.get());
  if (transfer.file.is_open()) transfer.file.close();
  if (!transfer.file) fail<FileError>("cannot write {}; is the disk full?", body.file.string());

  HttpReply& reply = transfer.reply;
  if (code == CURLE_WRITE_ERROR && reply.status == kOk) {
    fail<FileError>("{} is larger than the limit of {}", url, bytes_text(body.max_bytes));
  }
  if (code != CURLE_OK && code != CURLE_WRITE_ERROR) return {.error = curl().easy_strerror(code)};
  curl().easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  curl_off_t length = -1;
  curl().easy_getinfo(handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  if (length >= 0) reply.length = length;
  return std::move(reply);
}

std::string HttpClient::escaped(const std::string& text) const {
  const std::unique_ptr<char, decltype(&curl_free)> result(
      curl().easy_escape(handle_.get(), text.data(), static_cast<int>(text.size())), curl().free);
  if (!result) throw std::bad_alloc();
  return result.get();
}

}  // namespace wgk::hub
