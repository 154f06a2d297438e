#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// A file of known size on an HTTP or HTTPS server.
struct RemoteFile {
  std::string url;
  std::int64_t size = 0;
  /// Sent as a bearer token, if not empty, to the URL's own host and port and never beyond a redirect.
  std::string token;
  /// A connection that brings nothing for this long counts as lost.
  std::chrono::seconds stall_limit{30};
};

/// Completes `file`, which may already hold the start of `remote`, and reconnects for as long as that gets
/// further. `report` is told how many bytes `file` holds, and may throw to stop. A failure keeps what
/// arrived.
void download(const RemoteFile& remote, const Path& file, const std::function<void(std::int64_t)>& report);

/// A small file, in one attempt. Here `size` is the most bytes that are accepted.
std::string fetch_text(const RemoteFile& remote);

/// An HTTP or HTTPS address, taken apart.
struct WebAddress {
  std::string origin;       ///< "https://example.org:8443"
  std::string path;         ///< With no slash at its end.
  std::string credentials;  ///< "user:password", as written, or "".
  std::string query;        ///< Without its question mark.

  [[nodiscard]] std::string whole() const;

  /// Whether the host is this machine itself.
  [[nodiscard]] bool is_loopback() const;

  /// Without the credentials and the query, which may be secrets.
  [[nodiscard]] std::string shown() const { return origin + path; }

  /// Each form in which a server might repeat the credentials or the values of the query.
  [[nodiscard]] std::vector<std::string> secrets() const;
};

/// Nothing if `url` is no such address.
std::optional<WebAddress> parse_address(const std::string& url);

struct JsonPost {
  std::string url;
  std::string body;
  std::string token;  ///< Sent as a bearer token, if not empty.
  std::chrono::milliseconds timeout{0};
  std::size_t most_bytes = 0;  ///< Of the reply's body.
};

struct HttpReply {
  int status = 0;  ///< 0 where no whole reply came.
  std::string body;
  std::string location;                 ///< Of a redirect.
  std::chrono::seconds retry_after{0};  ///< 0 if not given.

  std::string failure;   ///< Why no whole reply came.
  bool sent = true;      ///< False if the request never left this machine.
  bool passing = false;  ///< Whether another attempt may fare better.
};

/// Makes one attempt, and follows no redirect. `tick` is called about once a second, and may throw to stop.
HttpReply post_json(const JsonPost& post, const std::function<void()>& tick);

}  // namespace fieldmark
