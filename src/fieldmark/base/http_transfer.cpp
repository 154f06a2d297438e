#include "fieldmark/base/http_transfer.hpp"

#include <algorithm>
#include <utility>

#include "fieldmark/base/error.hpp"

namespace fieldmark {

CurlTransfer::CurlTransfer(const std::string& url, const std::string& token) {
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "fieldmark");
  set(CURLOPT_NOSIGNAL, 1L);
  if (token.empty()) return;
  set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  set(CURLOPT_XOAUTH2_BEARER, token.c_str());
}

void CurlTransfer::add_header(const char* line) {
  headers_.reset(curl_slist_append(headers_.release(), line));
  set(CURLOPT_HTTPHEADER, headers_.get());
}

CURLcode CurlTransfer::perform(std::function<void(std::string_view)> receive, std::function<void()> tick) {
  receive_ = std::move(receive);
  tick_ = std::move(tick);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_WRITEFUNCTION, &on_bytes);
  set(CURLOPT_XFERINFODATA, this);
  set(CURLOPT_XFERINFOFUNCTION, &on_tick);
  set(CURLOPT_NOPROGRESS, 0L);
  const CURLcode result = curl_easy_perform(handle_.get());
  if (thrown_) std::rethrow_exception(thrown_);
  return result;
}

bool CurlTransfer::may_pass(CURLcode result) const {
  if (result == CURLE_HTTP_RETURNED_ERROR) return status() == 408 || status() == 429 || status() >= 500;
  constexpr std::array passing{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR,
                               CURLE_OPERATION_TIMEDOUT,   CURLE_PARTIAL_FILE,    CURLE_GOT_NOTHING,
                               CURLE_SEND_ERROR,           CURLE_RECV_ERROR,      CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
  return std::ranges::find(passing, result) != passing.end();
}

std::string CurlTransfer::explain(CURLcode result) const {
  return detail_[0] != 0 ? detail_.data() : curl_easy_strerror(result);
}

void CurlTransfer::check(CURLcode result) {
  if (result != CURLE_OK) throw Error("cannot make a request: {}", curl_easy_strerror(result));
}

// An exception must not unwind through libcurl, so it waits here until the transfer has stopped.
template <typename Action>
bool CurlTransfer::guarded(const Action& action) noexcept {
  try {
    if (!thrown_) action();
  } catch (...) {
    thrown_ = std::current_exception();
  }
  return !thrown_;
}

std::size_t CurlTransfer::on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  return transfer.guarded([&] { transfer.receive_({bytes, count}); }) ? count : 0;
}

int CurlTransfer::on_tick(void* self, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                          curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  auto& transfer = *static_cast<CurlTransfer*>(self);
  return transfer.guarded(transfer.tick_) ? 0 : 1;
}

}  // namespace fieldmark
