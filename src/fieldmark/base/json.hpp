#pragma once

#include <nlohmann/json.hpp>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// Keeps keys in the order written, so that files read from top to bottom.
using Json = nlohmann::ordered_json;

/// Throws Json::exception for bad syntax, and an Error that names `source` for nesting that is too deep.
Json parse_checked_json(std::string_view text, const std::string& source);

/// Parses `text`, which came from `source`, and converts it. Bad syntax, a missing key or a wrong type
/// becomes an Error that names the source.
template <typename Convert>
auto parse_json(std::string_view text, const std::string& source, const Convert& convert) {
  try {
    return convert(parse_checked_json(text, source));
  } catch (const Json::exception& failure) {
    throw Error("cannot read {}: {}", source, failure.what());
  }
}

template <typename Convert>
auto read_json(const Path& file, const Convert& convert) {
  return parse_json(read_file(file), file.string(), convert);
}

/// Text for `value`. Bytes that are not UTF-8, as in some file names, become U+FFFD.
inline std::string to_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fieldmark
