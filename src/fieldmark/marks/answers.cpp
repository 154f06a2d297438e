#include "fieldmark/marks/answers.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>
#include <utility>

namespace fieldmark {
namespace {

constexpr std::size_t most_letters = 100;
constexpr int most_words = 12;
constexpr int most_words_unmarked = 6;  // With no quotes or bullet, a longer run of words is prose.
constexpr std::size_t most_phrases = 64;
constexpr std::string_view blank = " \t\r\n";

std::string_view trimmed(std::string_view text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

auto word_count(const std::string& phrase) { return std::ranges::count(phrase, ' ') + 1; }

void add_phrase(PhraseGroup& group, std::string_view text) {
  std::string phrase = tidy_phrase(text);
  if (!phrase.empty() && group.phrases.size() < most_phrases &&
      std::ranges::count(group.phrases, phrase) == 0)
    group.phrases.push_back(std::move(phrase));
}

std::string_view after_reasoning(std::string_view text) {
  constexpr std::string_view end = "</think>";
  if (const auto place = text.rfind(end); place != std::string_view::npos)
    return text.substr(place + end.size());
  return text.substr(0, text.find("<think>"));
}

/// Takes a string in either kind of quotes from the front of `rest`. Nothing if its line ends first.
std::optional<std::string> take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != quote && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
  const bool closed = end < rest.size() && rest[end] == quote;
  const std::string inside(rest.substr(1, end - 1));
  rest.remove_prefix(std::min(end + 1, rest.size()));
  if (!closed) return std::nullopt;
  const Json decoded = Json::parse('"' + inside + '"', nullptr, false);
  return decoded.is_string() ? decoded.get<std::string>() : inside;
}

bool starts_with_quote(std::string_view& rest, std::string_view after) {
  rest.remove_prefix(std::min(rest.find_first_not_of(after), rest.size()));
  return rest.starts_with('"') || rest.starts_with('\'');
}

/// Finds arrays of strings without parsing the whole, which may be cut off or set in prose. An array's name
/// is the "name" of its object, else its key.
class ArrayFinder {
 public:
  PhraseGroups find(std::string_view rest) {
    while (!rest.empty()) {
      if (rest.front() == '"') {
        see_string(take_quoted(rest).value_or(""));
        continue;
      }
      if (rest.front() == '{') {
        first_of_object_ = groups_.size();
        name_.clear();
      }
      const bool opens = rest.front() == '[';
      rest.remove_prefix(1);
      if (opens && starts_with_quote(rest, blank)) take_array(rest);
    }
    return groups_;
  }

 private:
  void see_string(const std::string& text) {
    if (std::exchange(key_, text) != "name") return;
    name_ = tidy_phrase(text);
    if (first_of_object_ < groups_.size()) groups_.back().name = name_;
  }

  void take_array(std::string_view& rest) {
    PhraseGroup group{.name = name_.empty() ? tidy_phrase(key_) : name_};
    while (starts_with_quote(rest, " \t\r\n,")) add_phrase(group, take_quoted(rest).value_or(""));
    groups_.push_back(std::move(group));
  }

  PhraseGroups groups_;
  std::size_t first_of_object_ = 0;
  std::string key_;  ///< The last string outside an array.
  std::string name_;
};

/// Removes "- ", "2. " or the like. False if the line has none.
bool take_bullet(std::string_view& line) {
  const std::string_view mark = line.substr(0, line.find(' '));
  const bool numbered = mark.size() > 1 && mark.find_first_not_of("0123456789") == mark.size() - 1 &&
                        (mark.back() == '.' || mark.back() == ')');
  if (!numbered && mark != "-" && mark != "*" && mark != "\u2022") return false;
  line.remove_prefix(mark.size());
  return true;
}

/// The items of "one, two, three". None if one of them reads as prose.
PhraseGroup items_of(std::string_view line) {
  PhraseGroup group;
  std::istringstream stream{std::string(trimmed(line, " []"))};
  for (std::string item; std::getline(stream, item, line.find(';') == std::string_view::npos ? ',' : ';');) {
    std::string phrase = tidy_phrase(item);
    if (phrase.empty() || word_count(phrase) > most_words_unmarked) return {};
    add_phrase(group, phrase.starts_with("and ") ? phrase.substr(4) : phrase);
  }
  return group;
}

PhraseGroups read_lines(std::string_view text) {
  PhraseGroups groups;
  PhraseGroup bullets;
  PhraseGroup bare;
  std::istringstream stream{std::string(text)};
  for (std::string whole; std::getline(stream, whole);) {
    std::string_view line = trimmed(whole, blank);
    const bool has_bullet = take_bullet(line);
    const auto colon = line.find(':');
    const std::string name = colon == std::string_view::npos ? "" : tidy_phrase(line.substr(0, colon));
    line = trimmed(line.substr(colon + 1), " *");
    PhraseGroup items = items_of(line);
    if (colon != std::string_view::npos && line.empty()) {
      groups.push_back(std::exchange(bullets, {.name = name}));
    } else if (items.phrases.size() >= (name.empty() || has_bullet ? 3 : 2)) {
      groups.push_back({name, items.phrases});
    } else if (has_bullet) {
      add_phrase(bullets, line);
    } else if (items.phrases.size() == 1 && !line.ends_with('.')) {
      add_phrase(bare, line);
    }
  }
  groups.push_back(bullets);
  std::erase_if(groups, [](const PhraseGroup& group) { return group.phrases.empty(); });
  if (groups.empty() && bare.phrases.size() >= 3) groups.push_back(bare);
  return groups;
}

}  // namespace

bool mentions(const std::string& phrase, std::initializer_list<std::string_view> words) {
  std::string spaced = " " + phrase + " ";
  std::ranges::replace(spaced, ',', ' ');
  return std::ranges::any_of(words, [&](std::string_view word) {
    return spaced.find(fmt::format(" {} ", word)) != std::string::npos;
  });
}

// Hyphens go because SigLIP's tokenizer would fuse the words around them.
std::string tidy_phrase(std::string_view text) {
  std::string phrase;
  for (const unsigned char letter : trimmed(text, " \t\r\n.*`\"',")) {
    if (std::isspace(letter) != 0 || letter == '-' || letter == '_' || letter == '*') {
      if (!phrase.empty() && !phrase.ends_with(' ')) phrase += ' ';
    } else if (std::isalnum(letter) != 0 || letter > 127 ||
               std::string_view(",'/()&%").find(static_cast<char>(letter)) != std::string_view::npos) {
      phrase += static_cast<char>(std::tolower(letter));
    } else {
      return "";
    }
  }
  if (phrase.ends_with(' ')) phrase.pop_back();
  const bool has_letters =
      std::ranges::count_if(phrase, [](unsigned char letter) { return std::isalpha(letter) != 0; }) >= 2;
  const bool is_chatter = mentions(phrase, {"i", "i'm", "you", "sorry", "sure", "here", "json"});
  return has_letters && !is_chatter && phrase.size() <= most_letters && word_count(phrase) <= most_words
             ? phrase
             : "";
}

PhraseGroups read_answer(const ChatAnswer& answer) {
  const std::string_view text = after_reasoning(answer.text);
  PhraseGroups groups = ArrayFinder().find(text);
  if (groups.empty())
    return read_lines(answer.cut_off ? text.substr(0, text.find_last_of("\n,;") + 1) : text);
  std::erase_if(groups, [](const PhraseGroup& group) { return group.phrases.empty(); });
  return groups;
}

}  // namespace fieldmark
