#include "fieldmark/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "fieldmark/data/text.hpp"
#include "fieldmark/report/fitting.hpp"
#include "fieldmark/report/image_rows.hpp"
#include "fieldmark/report/privacy.hpp"
#include "fieldmark/report/viewer_files.hpp"
#include "fieldmark/store/decisions.hpp"
#include "fieldmark/store/run_folder.hpp"

namespace fieldmark {
namespace {

/// Null where decisions.json cannot be read. A slip in that file must not cost the user a finished job.
Json stored_decisions(const Path& folder) {
  const Path file = folder / "decisions.json";
  if (!exists(file)) return Json::array();
  try {
    read_decisions(file);
    return parse_json(read_text(file).utf8, file.string(),
                      [](const Json& json) { return json.at("decisions"); });
  } catch (const Error&) {
    return {};
  }
}

void shorten(Json& json, const std::unordered_set<std::string_view>& hashes) {
  if (auto* text = json.get_ptr<std::string*>(); text != nullptr && hashes.contains(*text))
    text->resize(report_hash_digits);
  if (!json.is_structured()) return;
  for (Json& inner : json) shorten(inner, hashes);
}

/// Only those of known images: a label could look like a hash.
void shorten_hashes(Json& result, const Thumbnails& thumbnails, const Table& images) {
  std::unordered_set<std::string_view> hashes;
  for (const auto& entry : thumbnails) hashes.insert(entry.first);
  if (const auto column = images.find("hash")) {
    for (const auto& row : images.rows) hashes.insert(row[*column]);
  }
  std::erase_if(hashes, [](std::string_view hash) { return hash.size() < report_hash_digits; });
  shorten(result, hashes);
}

Json assemble(const Path& folder, Json result, const Thumbnails& thumbnails, const Table& images) {
  // An object that grows copies all that it holds, and the images' rows may be most of the memory in use.
  constexpr std::size_t keys = 8;
  Json data = Json::object();
  data.get_ref<Json::object_t&>().reserve(keys);
  data["images"] = image_columns(images, result.at("data").value("root", ""));
  data["decisions"] = stored_decisions(folder);
  hide_whereabouts(result);
  thin_maps(result);
  data["result"] = std::move(result);
  fit_pictures(data, thumbnails);
  shorten_hashes(data["result"], thumbnails, images);
  return data;
}

/// JSON that cannot end the script element around it.
std::string inert(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json)
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return text;
}

std::string page(const Json& data) {
  const EmbeddedFiles viewer = viewer_files();
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>fieldmark report</title>
<style>{}</style>
</head>
<body>
<div id="app"><noscript>This report needs JavaScript. It uses no network.</noscript></div>
<script type="application/json" id="data">{}</script>
<script>{}</script>
</body>
</html>
)",
                     viewer.at("viewer.css"), inert(to_text(data)), viewer.at("viewer.js"));
}

}  // namespace

Json report_data(const Path& folder) {
  const RunReading reading(folder);
  Json result = read_finished_result(folder);
  return assemble(folder, std::move(result), read_thumbnails(folder), read_image_table(folder));
}

std::string render_report(const Path& folder) { return page(report_data(folder)); }

std::string render_report(const Path& folder, Json result, const Thumbnails& thumbnails,
                          const Table& images) {
  return page(assemble(folder, std::move(result), thumbnails, images));
}

}  // namespace fieldmark
