#include "fieldmark/server/guard.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <regex>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;
constexpr std::uint64_t largest_body = 64 * megabyte;

/// A page whose own name has been pointed at this machine still sends that name. The port may be any, since
/// a tunnel may end at another.
bool is_loopback(const std::string& host) {
  constexpr std::size_t longest = 20;
  return host.size() <= longest &&
         std::regex_match(host, std::regex(R"((127\.0\.0\.1|localhost|\[::1\])(:\d+)?)", std::regex::icase));
}

bool has_token(const httplib::Request& request, const std::string& token) {
  const std::string given = request.get_param_value("token");
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

/// The library sets no limit on a body that is chunked or compressed, so those are not taken.
std::optional<Refusal> refusal_of_body(const httplib::Request& request) {
  const std::string stated = request.get_header_value("Content-Length");
  std::uint64_t length = 0;
  const auto [end, failure] = std::from_chars(stated.data(), stated.data() + stated.size(), length);
  if (failure != std::errc() || *end != '\0' || request.has_header("Transfer-Encoding") ||
      request.has_header("Content-Encoding"))
    return Refusal{411, "send the content uncompressed, with its length"};
  if (length > largest_body) return Refusal{413, fmt::format("the limit is {} MB", largest_body / megabyte)};
  return std::nullopt;
}

}  // namespace

std::string make_token() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_priv_bytes(bytes.data(), bytes.size()) != 1)
    throw Error("the system gives no secure random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::optional<Refusal> refusal_of(const httplib::Request& request, const std::string& token) {
  const std::string host = request.get_header_value("Host");
  if (request.get_header_value_count("Host") != 1 || !is_loopback(host))
    return Refusal{403, "fieldmark answers only to the names 127.0.0.1 and localhost"};
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return Refusal{403, "fieldmark answers only to its own pages"};
  if (!has_token(request, token))
    return Refusal{403,
                   "open the whole address that `fieldmark serve` printed; its token is new at each start"};
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  if (request.method == "POST" || request.method == "PUT") return refusal_of_body(request);
  return Refusal{405, "the methods are GET, HEAD, POST and PUT"};
}

httplib::Headers guarding_headers() {
  // Inline styles are let in because the charts bring a style element of their own.
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
           "font-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "no-referrer"},
          {"X-Content-Type-Options", "nosniff"}};
}

}  // namespace fieldmark
