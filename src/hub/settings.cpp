#include "hub/settings.h"

#include <cctype>

#include "base/fail.h"
#include "base/json.h"
#include "base/text.h"

namespace wgk::hub {
namespace {

bool is_switched_on(const char* variable) {
  const std::string value = lower_case(environment(variable).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

fs::path home_folder() {
  const auto home = environment("HOME");
  return home ? *home : environment("USERPROFILE").value_or("");
}

fs::path path_variable(const char* variable, const fs::path& otherwise) {
  const auto value = environment(variable);
  if (!value) return otherwise;
  return value->starts_with("~/") ? home_folder() / value->substr(2) : fs::path(*value);
}

fs::path hub_home() {
  return path_variable("HF_HOME",
                       path_variable("XDG_CACHE_HOME", home_folder() / ".cache") / "huggingface");
}

std::string hub_token() {
  if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return {};
  std::string token = environment("HF_TOKEN").value_or("");
  const fs::path file = path_variable("HF_TOKEN_PATH", hub_home() / "token");
  std::error_code ignored;
  if (token.empty() && fs::exists(file, ignored)) token = read_file(file);
  std::erase_if(token, [](unsigned char c) { return std::isspace(c) != 0; });
  return token;
}

}  // namespace

bool is_offline() { return is_switched_on("HF_HUB_OFFLINE"); }

std::string endpoint() {
  std::string url = environment("HF_ENDPOINT").value_or("https://huggingface.co");
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    fail<FileError>("HF_ENDPOINT must start with https:// or http://, got {}", json_quote(url));
  }
  return url.erase(url.find_last_not_of('/') + 1);
}

HttpOptions http_options() {
  HttpOptions options{.token = hub_token(),
                      .certificate_folder = environment("SSL_CERT_DIR").value_or("")};
  if (const auto seconds = environment("HF_HUB_DOWNLOAD_TIMEOUT")) {
    options.timeout_seconds = leading_number(*seconds).value_or(options.timeout_seconds);
  }
  for (const char* variable : {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}) {
    if (!options.certificate_file.empty()) break;
    options.certificate_file = environment(variable).value_or("");
  }
  return options;
}

fs::path hub_cache_folder() {
  return fs::absolute(path_variable("HF_HUB_CACHE", hub_home() / "hub"));
}

}  // namespace wgk::hub
