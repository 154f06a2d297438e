#include "fieldmark/base/http.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <thread>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/http_transfer.hpp"

namespace fieldmark {
namespace {

using Report = std::function<void(std::int64_t)>;

constexpr int fruitless_attempt_limit = 3;
constexpr std::chrono::milliseconds pause_step{500};

[[noreturn]] void fail(const RemoteFile& remote, const std::string& cause) {
  throw Error("cannot download {}: {}", remote.url, cause);
}

void describe_get(CurlTransfer& transfer, const RemoteFile& remote) {
  transfer.set(CURLOPT_FOLLOWLOCATION, 1L);
  transfer.set(CURLOPT_MAXREDIRS, 10L);
  transfer.set(CURLOPT_FAILONERROR, 1L);
  transfer.set(CURLOPT_CONNECTTIMEOUT, long{remote.stall_limit.count()});
  transfer.set(CURLOPT_LOW_SPEED_TIME, long{remote.stall_limit.count()});
  transfer.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
}

std::string explain(CURLcode result, const CurlTransfer& transfer, const RemoteFile& remote) {
  if (result == CURLE_OPERATION_TIMEDOUT)
    return fmt::format("nothing arrived for {} s", remote.stall_limit.count());
  if (result != CURLE_HTTP_RETURNED_ERROR) return transfer.explain(result);
  const bool token_refused = transfer.status() == 401 && !remote.token.empty();
  return fmt::format("the server answered HTTP {}{}", transfer.status(),
                     token_refused ? " to the access token" : "");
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
      : remote_(&remote), file_(&file), report_(&report), transfer_(remote.url, remote.token) {}

  /// Why the file is still incomplete, if it is. Throws where another attempt could not help.
  std::optional<std::string> run() {
    describe_get(transfer_, *remote_);
    if (file_->size() > 0) transfer_.set(CURLOPT_RANGE, fmt::format("{}-", file_->size()).c_str());
    const CURLcode result = transfer_.perform([this](std::string_view bytes) { receive(bytes); },
                                              [this] { (*report_)(file_->size()); });
    if (file_->size() == remote_->size) return std::nullopt;
    if (result == CURLE_OK) return fmt::format("it ended after {} of {} bytes", file_->size(), remote_->size);
    if (!transfer_.may_pass(result)) fail(*remote_, explain(result, transfer_, *remote_));
    return explain(result, transfer_, *remote_);
  }

 private:
  void receive(std::string_view bytes) {
    if (!std::exchange(receiving_, true)) begin_body();
    if (file_->size() + std::ssize(bytes) > remote_->size) {
      fail(*remote_, fmt::format("the server sent more than the expected {} bytes", remote_->size));
    }
    file_->append(bytes);
  }

  /// A server may ignore the range and send the whole file. The length is checked first, so that a network's
  /// sign-in page does not cost the bytes already here.
  void begin_body() {
    const std::int64_t start = transfer_.status() == 206 ? file_->size() : 0;
    const auto length = transfer_.info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
    if (length >= 0 && start + length != remote_->size) {
      fail(*remote_,
           fmt::format("the server offers {} bytes, but the file has {}", start + length, remote_->size));
    }
    file_->truncate(start);
  }

  const RemoteFile* remote_;
  GrowingFile* file_;
  const Report* report_;
  bool receiving_ = false;
  CurlTransfer transfer_;
};

void describe_post(CurlTransfer& transfer, const JsonPost& post) {
  constexpr std::chrono::milliseconds connection_limit{10'000};
  transfer.add_header("Content-Type: application/json");
  transfer.add_header("Expect:");  // Not every server answers "100 Continue".
  // A proxy could not reach this machine's own server, and would only learn the key and the prompts.
  if (const auto address = parse_address(post.url); address && address->is_loopback())
    transfer.set(CURLOPT_PROXY, "");
  transfer.set(CURLOPT_POSTFIELDS, post.body.c_str());
  transfer.set(CURLOPT_TIMEOUT_MS, long{post.timeout.count()});
  transfer.set(CURLOPT_CONNECTTIMEOUT_MS, long{connection_limit.count()});
}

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
    if (failure && fruitless == fruitless_attempt_limit) fail(remote, *failure);
  }
  report(remote.size);
}

std::string fetch_text(const RemoteFile& remote) {
  CurlTransfer transfer(remote.url, remote.token);
  describe_get(transfer, remote);
  std::string text;
  const auto receive = [&](std::string_view bytes) {
    text += bytes;
    if (std::ssize(text) > remote.size) fail(remote, fmt::format("it is longer than {} bytes", remote.size));
  };
  if (const CURLcode result = transfer.perform(receive, [] {}); result != CURLE_OK)
    fail(remote, explain(result, transfer, remote));
  return text;
}

HttpReply post_json(const JsonPost& post, const std::function<void()>& tick) {
  struct TooLong : std::exception {};
  CurlTransfer transfer(post.url, post.token);
  describe_post(transfer, post);
  std::string body;
  const auto receive = [&](std::string_view bytes) {
    if (body.size() + bytes.size() > post.most_bytes) throw TooLong();
    body += bytes;
  };
  try {
    if (const CURLcode result = transfer.perform(receive, tick); result != CURLE_OK) {
      const bool sent = transfer.info<long>(CURLINFO_REQUEST_SIZE) > 0;
      const double seconds = std::chrono::duration<double>(post.timeout).count();
      return {.failure = sent && result == CURLE_OPERATION_TIMEDOUT
                             ? fmt::format("no reply came within {:g} s", seconds)
                             : transfer.explain(result),
              .sent = sent,
              .passing = transfer.may_pass(result)};
    }
  } catch (const TooLong&) {
    return {.failure = fmt::format("the reply is longer than {} bytes", post.most_bytes), .passing = true};
  }
  const auto* location = transfer.info<const char*>(CURLINFO_REDIRECT_URL);
  return {.status = static_cast<int>(transfer.status()),
          .body = std::move(body),
          .location = location == nullptr ? "" : location,
          .retry_after = std::chrono::seconds(transfer.info<curl_off_t>(CURLINFO_RETRY_AFTER)),
          .passing = transfer.may_pass(CURLE_HTTP_RETURNED_ERROR)};
}

}  // namespace fieldmark
