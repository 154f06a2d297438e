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

}  // namespace

std::string_view name_of(MarkKind kind) { return kind == MarkKind::context ? "context" : "feature"; }

std::string Slot::text_for(const std::string& value) const {
  const auto gap = phrase.find("{}");
  std::string before = phrase.substr(0, gap);
  if ((before == "a " || before.ends_with(" a ")) && begins_with_vowel_sound(value))
    before.insert(before.size() - 1, "n");
  return before + value + phrase.substr(gap + 2);
}

// In one pass, so that braces in a user's words stay as they are.
std::string Slot::prompt_for(const std::string& subject, const std::string& text) const {
  constexpr std::string_view subject_gap = "{subject}";
  std::string filled;
  for (std::string_view rest = prompt; !rest.empty();) {
    if (rest.starts_with(subject_gap)) {
      filled += subject;
      rest.remove_prefix(subject_gap.size());
    } else if (rest.starts_with("{}")) {
      filled += text;
      rest.remove_prefix(2);
    } else {
      filled += rest.front();
      rest.remove_prefix(1);
    }
  }
  return filled;
}

std::vector<Slot> slots_from(const std::vector<UserPhrase>& phrases, bool has_subject) {
  std::vector<Slot> slots;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const auto& [text, name] : phrases) {
    const auto [place, is_new] = places.try_emplace({name, name.empty() ? text : ""}, slots.size());
    if (is_new) slots.push_back({.name = name});
    auto& values = slots[place->second].values;
    if (std::ranges::find(values, text) == values.end()) values.push_back(text);
  }
  for (Slot& slot : slots) {
    slot.part = shared_ending(slot.values);
    if (!has_subject) slot.prompt = "{}";
  }
  return slots;
}

std::string with_article(const std::string& noun) {
  for (const char* article : {"a ", "an ", "the ", "some ", "A ", "An ", "The "}) {
    if (noun.starts_with(article)) return noun;
  }
  const bool plural = noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us");
  return plural ? noun : Slot{.phrase = "a {}"}.text_for(noun);
}

}  // namespace fieldmark
