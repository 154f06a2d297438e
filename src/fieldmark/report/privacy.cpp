#include "fieldmark/report/privacy.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

constexpr std::string_view hidden_address = "(an address)";
constexpr std::string_view digits = "0123456789";

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, text) != texts.end();
}

/// An address goes whole, since its host, its password and its query are all private.
std::string last_name(std::string_view path) {
  if (holds(path, "://")) return std::string(hidden_address);
  path = path.substr(0, path.find_last_not_of("/\\") + 1);
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

/// Absolute on any system, or above the data.
bool leaves_data(std::string_view text) {
  return text.find_first_of("/\\~") == 0 || text.starts_with("..") || text.find(":/") == 1 ||
         text.find(":\\") == 1 || holds(text, "://") || holds(text, "/../");
}

bool names_a_place(const std::string& column) {
  const std::string key = name_key(column);
  const auto is_part = [&](std::string_view part) { return holds(key, part); };
  return is_one_of(key, {"lat", "lon", "lng", "long", "x", "y"}) ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"latitud", "longitud", "latlon", "gps", "coord", "utm",
                                                     "mgrs", "easting", "northing", "gridref", "geo",
                                                     "locality", "location", "address"},
             is_part);
}

/// As a coordinate or a date is, and "site 12" is not.
bool is_precise(std::string_view value) {
  const auto count = std::ranges::count_if(value, [](char letter) { return holds(digits, {&letter, 1}); });
  return count > 3 ||
         (count > 0 && (value.find_first_of(".,") != std::string_view::npos || holds(value, "°")));
}

void replace_all(std::string& text, const std::string& old_part, const std::string& new_part) {
  for (auto place = text.find(old_part); place != std::string::npos;
       place = text.find(old_part, place + new_part.size())) {
    text.replace(place, old_part.size(), new_part);
  }
}

/// Each word that is a path or an address is cut to its last name.
std::string without_paths(std::string_view sentence) {
  constexpr std::string_view around = " \n\"'()";
  std::string text;
  while (!sentence.empty()) {
    const auto length = std::clamp<std::size_t>(sentence.find_first_of(around), 1, sentence.size());
    const std::string_view word = sentence.substr(0, length);
    text += length > 3 && leaves_data(word) ? last_name(word) : std::string(word);
    sentence.remove_prefix(length);
  }
  return text;
}

class Censor {
 public:
  explicit Censor(const Json& result) : root_(result.at("data").value("root", "")) {
    remember(result.at("data").value("source", Json()));
    remember(root_);
    for (const Json& part : result) {
      if (!part.contains("settings")) continue;
      for (const Json& setting : part.at("settings")) remember(setting);
    }
    std::ranges::sort(known_, std::greater(), &std::string::size);
  }

  /// The items of a list go by the list's `key`.
  void censor(Json& json, std::string_view key, bool is_setting) const {
    if (json.is_string()) json = shown(json.get<std::string>(), key, is_setting);
    if (json.is_array()) {
      for (Json& item : json) censor(item, key, is_setting);
    }
    if (!json.is_object()) return;
    if (json.contains("inside") && json.value("source", "") == "column") hide_cells(json);
    for (const auto& [name, value] : json.items()) censor(value, name, is_setting || name == "settings");
  }

 private:
  /// Paths may hold spaces, so those that the run was given are sought whole in its sentences.
  void remember(const Json& value) {
    const auto* text = value.get_ptr<const std::string*>();
    if (text != nullptr && text->size() > 1 && leaves_data(*text) && !holds(*text, "://"))
      known_.push_back(*text);
  }

  /// For the usual values of one of the user's columns, within a subclass and outside it.
  static void hide_cells(Json& confound) {
    const auto is_shown = [&](const char* key) {
      const auto value = confound.at(key).get<std::string>();
      return !is_precise(leaves_data(value) ? last_name(value) : value);
    };
    if (names_a_place(confound.at("name").get<std::string>()) || !is_shown("inside") ||
        !is_shown("elsewhere"))
      confound["inside"] = confound["elsewhere"] = "";
  }

  [[nodiscard]] std::string shown(std::string text, std::string_view key, bool is_setting) const {
    if (text.empty()) return text;
    if (key == "path") return shown_path(text, root_);
    if (key == "address" || (is_setting && key == "llm")) return std::string(hidden_address);
    if (is_one_of(key, {"source", "root", "phrases_file"}) ||
        (is_setting && is_one_of(key, {"features", "phrases", "model", "references"})))
      return last_name(text);
    if (is_setting || is_one_of(key, {"inside", "elsewhere", "model", "encoder"}) ||
        std::ranges::count(known_, text) > 0)
      return leaves_data(text) ? last_name(text) : text;
    if (!is_one_of(key, {"notes", "warnings", "reason"})) return text;
    for (const std::string& path : known_) replace_all(text, path, last_name(path));
    return without_paths(text);
  }

  std::string root_;
  std::vector<std::string> known_;  ///< The longest first.
};

}  // namespace

std::string shown_path(std::string_view path, std::string_view root) {
  if (root.starts_with('/') && path.starts_with(root) && path.substr(root.size()).starts_with('/'))
    path.remove_prefix(root.size() + 1);
  return leaves_data(path) ? ".../" + last_name(path) : std::string(path);
}

void hide_whereabouts(Json& result) {
  Censor(result).censor(result, "", false);
  // The root of data in memory may be just the working folder, which is often named after its user.
  if (Json& data = result.at("data"); data.value("source", "").empty()) data["root"] = "";
}

}  // namespace fieldmark
