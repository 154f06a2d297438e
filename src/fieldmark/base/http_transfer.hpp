#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace fieldmark {

/// One request through libcurl, for the functions of http.hpp.
class CurlTransfer {
 public:
  /// `token` is sent as a bearer token, if not empty, and only to the host and port of `url`.
  CurlTransfer(const std::string& url, const std::string& token);

  template <typename Value>
  void set(CURLoption option, Value value) {
    check(curl_easy_setopt(handle_.get(), option, value));
  }

  void add_header(const char* line);

  /// `tick` is called about once a second even while nothing arrives. Either callback may throw to stop.
  CURLcode perform(std::function<void(std::string_view)> receive, std::function<void()> tick);

  template <typename Value>
  [[nodiscard]] Value info(CURLINFO what) const {
    Value value{};
    check(curl_easy_getinfo(handle_.get(), what, &value));
    return value;
  }

  [[nodiscard]] long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }

  /// Whether another attempt may not meet this failure.
  [[nodiscard]] bool may_pass(CURLcode result) const;

  [[nodiscard]] std::string explain(CURLcode result) const;

 private:
  static void check(CURLcode result);
  static std::size_t on_bytes(char* bytes, std::size_t one, std::size_t count, void* self);
  static int on_tick(void* self, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                     curl_off_t sent);

  template <typename Action>
  bool guarded(const Action& action) noexcept;

  std::function<void(std::string_view)> receive_;
  std::function<void()> tick_;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace fieldmark
