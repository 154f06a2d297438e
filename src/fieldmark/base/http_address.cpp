#include <arpa/inet.h>
#include <curl/curl.h>
#include <openssl/evp.h>

#include <memory>
#include <sstream>

#include "fieldmark/base/http.hpp"

namespace fieldmark {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

/// "" where the address has no such part.
std::string part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  return curl_url_get(url, part, &text, 0) == CURLUE_OK ? CurlText(text, curl_free).get() : "";
}

std::string percent_decoded(const std::string& text) {
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free);
  return decoded ? decoded.get() : text;
}

/// As it stands in a Basic Authorization header.
std::string basic_form(const std::string& credentials) {
  const std::vector<unsigned char> plain(credentials.begin(), credentials.end());
  std::vector<unsigned char> coded((2 * plain.size()) + 4);
  const int length = EVP_EncodeBlock(coded.data(), plain.data(), static_cast<int>(plain.size()));
  return {coded.begin(), coded.begin() + length};
}

}  // namespace

std::string WebAddress::whole() const {
  std::string url = shown() + (query.empty() ? "" : "?" + query);
  return credentials.empty() ? url : url.insert(url.find("://") + 3, credentials + "@");
}

std::vector<std::string> WebAddress::secrets() const {
  std::vector<std::string> found;
  const auto add = [&](const std::string& secret) {
    if (!secret.empty()) found.insert(found.end(), {secret, percent_decoded(secret)});
  };
  if (!credentials.empty()) {
    add(basic_form(percent_decoded(credentials)));
    add(credentials.substr(0, credentials.find(':')));
    add(credentials.substr(credentials.find(':') + 1));
  }
  std::istringstream pairs(query);
  for (std::string pair; std::getline(pairs, pair, '&');) add(pair.substr(pair.find('=') + 1));
  return found;
}

bool WebAddress::is_loopback() const {
  std::string host = origin.substr(origin.find("://") + 3);
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  // "127.0.0.256" is no number, and would be looked up as a name.
  in_addr number{};
  return curl_strequal(host.c_str(), "localhost") != 0 || host == "[::1]" ||
         (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &number) == 1);
}

std::optional<WebAddress> parse_address(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which) { return part_of(parsed.get(), which); };
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  const std::string port = part(CURLUPART_PORT);
  const std::string credentials = part(CURLUPART_USER) + ":" + part(CURLUPART_PASSWORD);
  std::string path = part(CURLUPART_PATH);
  path.erase(path.find_last_not_of('/') + 1);
  return WebAddress{.origin = scheme + "://" + part(CURLUPART_HOST) + (port.empty() ? "" : ":" + port),
                    .path = path,
                    .credentials = credentials == ":" ? "" : credentials,
                    .query = part(CURLUPART_QUERY)};
}

}  // namespace fieldmark
