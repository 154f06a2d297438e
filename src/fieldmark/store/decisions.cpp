#include "fieldmark/store/decisions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"

namespace fieldmark {
namespace {

using Action = Decision::Action;
using Keys = std::vector<std::string_view>;

constexpr const char* file_name = "decisions.json";
constexpr std::array<std::string_view, 4> action_names{"rename", "merge", "reject", "move"};

/// The keys that an action needs, besides "action".
Keys needed_keys(Action action, const Json& json) {
  if (action == Action::merge) return {"groups", "label"};
  if (action == Action::reject) return {"images"};
  return {"images", action == Action::move && json.contains("with") ? "with" : "label"};
}

void check_keys(const Json& json, const Keys& needed, const std::string& title) {
  const auto wanted = fmt::format(R"(it takes "{}")", fmt::join(needed, R"(" and ")"));
  for (const auto& entry : json.items()) {
    if (entry.key() != "action" && entry.key() != "note" && std::ranges::count(needed, entry.key()) == 0)
      throw Error(R"({} has the key "{}", but {})", title, entry.key(), wanted);
  }
  for (const auto key : needed) {
    if (!json.contains(key)) throw Error(R"({} has no "{}"; {})", title, key, wanted);
  }
}

Action parse_action(const Json& json, const std::string& title) {
  const Json name = json.is_object() ? json.value("action", Json()) : Json();
  const auto* found = std::ranges::find(action_names, name.is_string() ? name.get<std::string>() : "");
  if (found == action_names.end())
    throw Error(R"({} needs an "action" that is one of {})", title, fmt::join(action_names, ", "));
  return static_cast<Action>(found - action_names.begin());
}

std::string parse_hash(const Json& json, const std::string& title) {
  std::string hash = json.is_string() ? folded(json.get<std::string>()) : "";
  if (hash.size() >= 8 && hash.size() <= 64 &&
      hash.find_first_not_of("0123456789abcdef") == std::string::npos)
    return hash;
  throw Error("{}: {} is not a hash. Give the hash from images.csv, or its first 8 digits or more, in quotes",
              title, to_text(json));
}

NamedImages parse_images(const Json& json, const std::string& title) {
  if (!json.is_array() || json.empty())
    throw Error(R"({}: {} should be a list of hashes, as in ["3fa9c1d2"])", title, to_text(json));
  NamedImages images;
  for (const Json& hash : json) images.push_back(parse_hash(hash, title));
  return images;
}

std::vector<NamedImages> parse_groups(const Json& json, const std::string& title) {
  if (!json.is_array() || json.size() < 2)
    throw Error(R"({}: "groups" needs two or more lists of hashes, one for each subclass)", title);
  std::vector<NamedImages> groups;
  for (const Json& images : json) groups.push_back(parse_images(images, title));
  return groups;
}

std::string parse_label(const Json& json, const std::string& title) {
  std::string label = json.is_string() ? tidy_spaces(json.get<std::string>()) : "";
  if (label.empty()) throw Error(R"({}: "label" should be some text in quotes)", title);
  return label;
}

Decision parse_decision(const Json& json, const std::string& place) {
  const Action action = parse_action(json, place);
  const auto title = fmt::format("{} ({})", place, action_names.at(static_cast<std::size_t>(action)));
  check_keys(json, needed_keys(action, json), title);
  Decision decision{action, title};
  if (json.contains("groups")) decision.groups = parse_groups(json["groups"], title);
  if (json.contains("images")) decision.groups.push_back(parse_images(json["images"], title));
  if (json.contains("label")) decision.label = parse_label(json["label"], title);
  if (json.contains("with")) decision.companions = parse_images(json["with"], title);
  return decision;
}

std::vector<Decision> parse_decisions(const Json& json, const Path& file) {
  check_format(json, file);
  if (!json.contains("decisions") || !json["decisions"].is_array())
    throw Error(R"({} needs a list named "decisions")", file.string());
  std::vector<Decision> decisions;
  for (const Json& entry : json["decisions"])
    decisions.push_back(
        parse_decision(entry, fmt::format("{}, decision {}", file.string(), decisions.size() + 1)));
  return decisions;
}

/// What the file holds, with any keys that a person has added at its top.
Json checked_content(const Path& file) {
  if (!exists(file)) return {{"format", format_version}};
  try {
    return parse_json(read_text(file).utf8, file.string(), [&](Json json) {
      parse_decisions(json, file);
      return json;
    });
  } catch (const Error& failure) {
    throw DecisionsConflict("nothing is saved over a file with a mistake in it; mend it, then reload: {}",
                            failure.what());
  }
}

}  // namespace

std::vector<Decision> read_decisions(const Path& file) {
  return parse_json(read_text(file).utf8, file.string(),
                    [&](const Json& json) { return parse_decisions(json, file); });
}

std::string decisions_revision(const Path& folder) {
  const Path file = folder / file_name;
  return is_regular_file(file) ? sha256_of_file(file) : "none";
}

std::string save_decisions(const Path& folder, const Json& content, const std::string& revision) {
  parse_decisions(content, file_name);
  RunUpdate update(folder);
  if (decisions_revision(folder) != revision) {
    throw DecisionsConflict(
        "{} was changed by hand or in another tab since this page read it, and is left as it is; reload the "
        "page to go on from there",
        file_name);
  }
  Json saved = checked_content(folder / file_name);
  saved["decisions"] = content["decisions"];
  const std::string text = to_text(saved, 2) + "\n";
  write_file(update.stage(file_name), text);
  update.commit();
  return sha256(text);
}

}  // namespace fieldmark
