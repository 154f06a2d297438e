#include "fieldmark/store/format.hpp"

#include <glib.h>

#include <cmath>
#include <cstdlib>

namespace fieldmark {

void check_format(const Json& json, const Path& file) {
  if (!json.is_object() || !json.contains("format") || !json["format"].is_number_integer()) {
    throw Error("{} has no format number; fieldmark's files start with \"format\": {}", file.string(),
                format_version);
  }
  if (json["format"] > format_version) {
    throw Error("{} has format {}, but this fieldmark reads up to format {}; upgrade fieldmark",
                file.string(), json["format"].dump(), format_version);
  }
}

Json figure(double value) {
  return std::isfinite(value) ? Json::parse(fmt::format("{:.4g}", value)) : Json();
}

std::string to_base64(std::string_view bytes) {
  const std::unique_ptr<char, decltype(&g_free)> text(
      g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()), g_free);
  return text.get();
}

std::string from_base64(const std::string& text) {
  gsize size = 0;
  const std::unique_ptr<guchar, decltype(&g_free)> bytes(g_base64_decode(text.c_str(), &size), g_free);
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

}  // namespace fieldmark
