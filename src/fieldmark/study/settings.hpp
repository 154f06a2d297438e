#pragma once

#include "fieldmark/base/json.hpp"

namespace fieldmark {

/// The values of some options structs by their names, as a part's `settings` in result.json.
template <typename... Options>
Json settings_of(const Options&... options) {
  Json json;
  (Options::fields(options,
                   [&](const char* name, const auto& value, auto&&... /*help*/) { json[name] = value; }),
   ...);
  return json;
}

}  // namespace fieldmark
