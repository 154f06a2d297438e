#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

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

}  // namespace fieldmark
