#pragma once

#include <cstdint>
#include <string>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/http.hpp"

namespace fieldmark {

// Where the hub and its cache are. The variables mean what they mean to huggingface_hub.

Path hub_cache_folder();

/// The name of a repository's folder in the cache.
std::string hub_cache_name(const std::string& repository);

/// `path` on the hub, with the user's token and patience.
RemoteFile hub_address(const std::string& path, std::int64_t size);

}  // namespace fieldmark
