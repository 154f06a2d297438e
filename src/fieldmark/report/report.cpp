#include "fieldmark/report/report.hpp"

#include "fieldmark/report/viewer_files.hpp"
#include "fieldmark/store/run_folder.hpp"

namespace fieldmark {
namespace {

std::string last_name(std::string_view path) {
  path = path.substr(0, path.find_last_not_of("/\\") + 1);
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

/// Absolute on any system, or above the data.
bool leaves_data(std::string_view text) {
  return text.find_first_of("/\\~") == 0 || text.starts_with("..") || text.find(":/") == 1 ||
         text.find(":\\") == 1;
}

bool tells_of_folders(const std::string& key, std::string_view text) {
  if (key == "source" || key == "root" || key == "features" || key == "phrases") return true;
  // The last two hold cells of the user's own columns.
  return (key == "path" || key == "encoder" || key == "inside" || key == "elsewhere") && leaves_data(text);
}

/// A report is made to be mailed, so a path that could tell where things lie on a machine is cut to its name.
void hide_folders(Json& json) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_structured()) hide_folders(value);
    if (value.is_string() && tells_of_folders(key, value.get_ref<const std::string&>()))
      value = last_name(value.get_ref<const std::string&>());
  }
}

/// JSON that cannot end the script element around it.
std::string inert(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json)
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return text;
}

}  // namespace

std::string render_report(Json result, const Thumbnails& thumbnails) {
  hide_folders(result);
  const EmbeddedFiles viewer = viewer_files();
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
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
                     viewer.at("viewer.css"),
                     inert(to_text(Json{{"result", result}, {"thumbnails", thumbnails}})),
                     viewer.at("viewer.js"));
}

Json report_data(const Path& folder) {
  Json result = read_finished_result(folder);
  hide_folders(result);
  return {{"result", result}, {"thumbnails", read_thumbnails(folder)}};
}

std::string render_report(const Path& folder) {
  return render_report(read_finished_result(folder), read_thumbnails(folder));
}

std::string render_report(const Path& /*folder*/, Json result, const Thumbnails& thumbnails,
                          const Table& /*images*/) {
  return render_report(std::move(result), thumbnails);
}

}  // namespace fieldmark
