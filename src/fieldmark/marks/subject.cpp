#include "fieldmark/marks/subject.hpp"

#include <algorithm>
#include <map>

namespace fieldmark {
namespace {

bool begins_with_vowel_sound(std::string_view word) {
  const auto begins = [&](std::string_view start) { return word.starts_with(start); };
  if (std::ranges::any_of(std::initializer_list<std::string_view>{"unif", "uniq", "use", "ut", "eu", "one"},
                          begins))
    return false;
  return !word.empty() && std::string_view("aeiouAEIOU").find(word.front()) != std::string_view::npos;
}

/// Fills the gaps in one pass, so that braces in a user's words stay as they are, and mends "a" before a
/// vowel.
std::string filled(std::string_view pattern, const std::map<std::string_view, std::string>& fillings) {
  std::string text;
  while (!pattern.empty()) {
    const auto filling = fillings.find(pattern.substr(0, pattern.find('}') + 1));
    if (filling == fillings.end()) {
      text += pattern.front();
      pattern.remove_prefix(1);
      continue;
    }
    if ((text == "a " || text.ends_with(" a ")) && begins_with_vowel_sound(filling->second))
      text.insert(text.size() - 1, "n");
    text += filling->second;
    pattern.remove_prefix(filling->first.size());
  }
  return text;
}

/// With its space; 0 if there is none.
std::size_t article_length(const std::string& words) {
  for (const std::string_view article : {"a ", "an ", "the ", "some ", "A ", "An ", "The "}) {
    if (words.starts_with(article)) return article.size();
  }
  return 0;
}

/// The words in which all the phrases end, provided that each has more.
std::string shared_ending(const std::vector<std::string>& phrases) {
  const std::string& first = phrases.front();
  for (auto space = first.find(' '); space != std::string::npos && phrases.size() > 1;
       space = first.find(' ', space + 1)) {
    const std::string_view ending = std::string_view(first).substr(space);
    if (std::ranges::all_of(phrases, [&](const std::string& phrase) { return phrase.ends_with(ending); })) {
      return std::string(ending.substr(1));
    }
  }
  return "";
}

/// "upper tail" could; "up", as in "standing up", and "on it" could not.
bool could_be_a_part(const std::string& ending) {
  return std::ranges::none_of(
      std::initializer_list<const char*>{" up ", " down ", " out ", " off ", " on ", " in ", " of ", " to ",
                                         " at ", " over ", " it ", " its ", " the ", " a "},
      [&](const char* word) { return (" " + ending + " ").find(word) != std::string::npos; });
}

}  // namespace

std::string_view name_of(MarkKind kind) { return kind == MarkKind::context ? "context" : "feature"; }

std::string Slot::text_for(const std::string& value) const { return filled(phrase, {{"{}", value}}); }

std::string Slot::prompt_for(const std::string& subject, const std::string& value) const {
  const std::size_t article = article_length(subject);
  return filled(prompt, {{"{}", text_for(value)},
                         {"{value}", value},
                         {"{subject}", subject},
                         {"{value subject}", (article > 0 ? filled("a {}", {{"{}", value}}) : value) + " " +
                                                 subject.substr(article)}});
}

std::string Slot::prompt_for_rival(const std::string& subject, const std::string& rival) const {
  return Slot{.prompt = prompt}.prompt_for(subject, rival);
}

std::vector<Slot> slots_from(const std::vector<UserPhrase>& phrases, bool has_subject) {
  std::vector<Slot> slots;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const auto& [text, name, rival] : phrases) {
    const auto [place, is_new] = places.try_emplace({name, name.empty() ? text : ""}, slots.size());
    if (is_new) slots.push_back({.name = name});
    auto& values = rival ? slots[place->second].rivals : slots[place->second].values;
    if (std::ranges::find(values, text) == values.end()) values.push_back(text);
  }
  std::erase_if(slots, [](const Slot& slot) { return slot.values.empty(); });
  for (Slot& slot : slots) {
    if (const std::string ending = shared_ending(slot.values); could_be_a_part(ending)) slot.part = ending;
    if (!has_subject) slot.prompt = "{}";
    if (slot.part.empty()) continue;
    slot.phrase = "{} " + slot.part;
    for (std::string& value : slot.values) value.resize(value.size() - slot.part.size() - 1);
  }
  return slots;
}

std::string with_article(const std::string& noun) {
  const bool plural = noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us");
  return plural || article_length(noun) > 0 ? noun : filled("a {}", {{"{}", noun}});
}

}  // namespace fieldmark
