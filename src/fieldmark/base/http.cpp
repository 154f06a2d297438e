#include "fieldmark/base/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <optional>
#include <thread>
#include <utility>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

using Report = std::function<void(std::int64_t)>;

constexpr int fruitless_attempt_limit = 3;
constexpr std::chrono::milliseconds pause_step{500};

/// The failures that another attempt may not meet.
bool is_passing(CURLcode result, long status) {
  if (result == CURLE_HTTP_RETURNED_ERROR) return status == 408 || status == 429 || status >= 500;
  constexpr std::array passing{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR,
                               CURLE_OPERATION_TIMEDOUT,   CURLE_PARTIAL_FILE,    CURLE_GOT_NOTHING,
                               CURLE_SEND_ERROR,           CURLE_RECV_ERROR,      CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
  return std::ranges::find(passing, result) != passing.end();
}

/// The file that is being completed. Its size on disk is always what has arrived.
class GrowingFile {
 public:
  explicit GrowingFile(const Path& file) : file_(file), stream_(file, std::ios::binary | std::ios::app) {
    check();
    size_ = static_cast<std::int64_t>(file_size(file));
  }

  [[nodiscard]] std::int64_t size() const { return size_; }

  void append(std::string_view bytes) {
    stream_ << bytes << std::flush;
    check();
    size_ += std::ssize(bytes);
  }

  void truncate(std::int64_t size) {
    resize_file(file_, size);
    size_ = size;
  }

 private:
  void check() const {
    if (!stream_) throw Error("cannot write {}: {}", file_.string(), std::generic_category().message(errno));
  }

  Path file_;
  std::ofstream stream_;
  std::int64_t size_ = 0;
};

/// One request for the bytes that the file lacks.
class Attempt {
 public:
  Attempt(const RemoteFile& remote, GrowingFile& file, const Report& report)
      : remote_(&remote), file_(&file), report_(&report) {}

  /// Why the file is still incomplete, if it is. Throws where another attempt could not help.
  std::optional<std::string> run() {
    describe_request();
    attach_callbacks();
    const CURLcode result = curl_easy_perform(handle_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (file_->size() == remote_->size) return std::nullopt;
    if (result == CURLE_OK) return fmt::format("it ended after {} of {} bytes", file_->size(), remote_->size);
    if (!is_passing(result, status())) fail(explain(result));
    return explain(result);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("cannot download {}: {}", remote_->url, cause);
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    const CURLcode result = curl_easy_setopt(handle_.get(), option, value);
    if (result != CURLE_OK) fail(curl_easy_strerror(result));
  }

  void describe_request() {
    set(CURLOPT_URL, remote_->url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "fieldmark");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, long{remote_->stall_limit.count()});
    set(CURLOPT_LOW_SPEED_TIME, long{remote_->stall_limit.count()});
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    if (file_->size() > 0) set(CURLOPT_RANGE, fmt::format("{}-", file_->size()).c_str());
    if (remote_->token.empty()) return;
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, remote_->token.c_str());
  }

  void attach_callbacks() {
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_WRITEFUNCTION, &on_bytes);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &on_tick);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& attempt = *static_cast<Attempt*>(self);
    return attempt.guarded([&] { attempt.receive({bytes, count}); }) ? count : 0;
  }

  // libcurl calls this about once a second even while nothing arrives, so a stalled job can be stopped.
  static int on_tick(void* self, curl_off_t /*to_receive*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
    auto& attempt = *static_cast<Attempt*>(self);
    return attempt.guarded([&] { (*attempt.report_)(attempt.file_->size()); }) ? 0 : 1;
  }

  /// An exception must not unwind through libcurl, so it waits here until the transfer has stopped.
  template <typename Action>
  bool guarded(const Action& action) noexcept {
    try {
      if (!thrown_) action();
    } catch (...) {
      thrown_ = std::current_exception();
    }
    return !thrown_;
  }

  void receive(std::string_view bytes) {
    if (!std::exchange(receiving_, true)) begin_body();
    if (file_->size() + std::ssize(bytes) > remote_->size) {
      fail(fmt::format("the server sent more than the expected {} bytes", remote_->size));
    }
    file_->append(bytes);
  }

  /// A server may ignore the range and send the whole file. The length is checked first, so that a network's
  /// sign-in page does not cost the bytes already here.
  void begin_body() {
    const std::int64_t start = status() == 206 ? file_->size() : 0;
    curl_off_t length = -1;
    curl_easy_getinfo(handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length >= 0 && start + length != remote_->size) {
      fail(fmt::format("the server offers {} bytes, but the file has {}", start + length, remote_->size));
    }
    file_->truncate(start);
  }

  [[nodiscard]] long status() const {
    long code = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  [[nodiscard]] std::string explain(CURLcode result) const {
    if (result == CURLE_OPERATION_TIMEDOUT) {
      return fmt::format("nothing arrived for {} s", remote_->stall_limit.count());
    }
    if (result != CURLE_HTTP_RETURNED_ERROR)
      return detail_[0] != 0 ? detail_.data() : curl_easy_strerror(result);
    const bool token_refused = status() == 401 && !remote_->token.empty();
    return fmt::format("the server answered HTTP {}{}", status(),
                       token_refused ? " to the access token" : "");
  }

  const RemoteFile* remote_;
  GrowingFile* file_;
  const Report* report_;
  bool receiving_ = false;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

void download(const RemoteFile& remote, const Path& file, const Report& report) {
  GrowingFile growing(file);
  if (growing.size() > remote.size) growing.truncate(0);
  std::int64_t furthest = growing.size();
  for (int fruitless = 0; growing.size() < remote.size;) {
    std::this_thread::sleep_for(fruitless * pause_step);
    Attempt attempt(remote, growing, report);
    const auto failure = attempt.run();
    fruitless = growing.size() > furthest ? 0 : fruitless + 1;
    furthest = std::max(furthest, growing.size());
    if (failure && fruitless == fruitless_attempt_limit) attempt.fail(*failure);
  }
  report(remote.size);
}

}  // namespace fieldmark
