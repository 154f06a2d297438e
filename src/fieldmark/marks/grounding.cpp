#include "fieldmark/marks/grounding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <utility>

namespace fieldmark {
namespace {

constexpr std::size_t most_values = 8;
constexpr const char* nothing_special = "an ordinary look";

struct ColourWords {
  std::string_view plain;
  std::string_view shades;
};

constexpr auto colours = std::to_array<ColourWords>(
    {{"black", "blackish ebony"},
     {"white", "whitish cream creamy ivory"},
     {"grey", "gray greyish grayish silver silvery slate charcoal"},
     {"brown", "brownish tan buff beige chestnut rufous rust rusty bronze cinnamon chocolate tawny"},
     {"red", "reddish crimson scarlet maroon ruby burgundy"},
     {"orange", "amber copper"},
     {"yellow", "yellowish gold golden ochre"},
     {"green", "greenish olive emerald lime"},
     {"blue", "bluish navy azure turquoise teal cyan indigo cobalt"},
     {"purple", "purplish violet lilac lavender magenta"},
     {"pink", "pinkish rosy"}});

struct NamedColour {
  std::size_t start = 0;
  std::size_t length = 0;
  std::string_view plain;
};

std::optional<NamedColour> find_colour(const std::string& phrase) {
  for (std::size_t start = 0, end = 0; start < phrase.size(); start = end + 1) {
    end = std::min(phrase.find_first_of(" ,/", start), phrase.size());
    const std::string_view word = std::string_view(phrase).substr(start, end - start);
    for (const auto& [plain, shades] : colours) {
      if (word == plain || mentions(std::string(shades), {word}))
        return NamedColour{start, word.size(), plain};
    }
  }
  return std::nullopt;
}

std::vector<std::string> in_other_colours(const std::string& phrase) {
  const auto named = find_colour(phrase);
  if (!named) return {};
  std::string before = phrase.substr(0, named->start);
  if (before == "an ") before = "a ";
  const Slot pattern{.phrase = before + "{}" + phrase.substr(named->start + named->length)};
  std::vector<std::string> others;
  for (const ColourWords& colour : colours) {
    if (colour.plain != named->plain) others.push_back(pattern.text_for(std::string(colour.plain)));
  }
  return others;
}

/// The longest of the subject's parts that `phrase` names, in the singular or the plural. "" if none.
std::string part_in(const std::string& phrase, int subject, const PhraseBank& bank) {
  std::string found;
  for (const BankSlot& slot : bank.slots()) {
    if (slot.subject != subject || slot.part.size() <= found.size()) continue;
    const std::string singular = slot.part.substr(0, slot.part.size() - (slot.part.ends_with('s') ? 1 : 0));
    if (mentions(phrase, {singular, singular + "s"})) found = slot.part;
  }
  return found;
}

/// A phrase that has had its trial gets no second one among other rivals.
bool has_been_tried(const std::string& phrase, int subject, const PhraseBank& bank) {
  return std::ranges::any_of(all_rows(bank.size()), [&](int known) {
    return bank[known].role != Phrase::Role::rival && bank.slot_of(known).subject == subject &&
           (bank[known].text == phrase || bank[known].text == with_article(phrase));
  });
}

}  // namespace

bool can_be_judged(const std::string& phrase) {
  return !mentions(phrase, {"no",       "not",    "non",        "none",    "without", "lack",    "lacks",
                            "lacking",  "absent", "absence",    "missing", "never",   "free",    "background",
                            "backdrop", "photo",  "photograph", "image",   "picture", "lighting"});
}

std::string colour_in(const std::string& phrase) {
  const auto named = find_colour(phrase);
  return named ? std::string(named->plain) : "";
}

std::vector<std::string> rivals_for(const std::vector<std::string>& values,
                                    std::vector<std::string> fellows) {
  for (const std::string& value : values)
    std::ranges::move(in_other_colours(value), std::back_inserter(fellows));
  fellows.emplace_back(nothing_special);
  std::vector<std::string> rivals;
  for (const std::string& rival : fellows) {
    if (std::ranges::count(values, rival) + std::ranges::count(rivals, rival) == 0) rivals.push_back(rival);
  }
  return rivals;
}

std::vector<Slot> ground(const PhraseGroup& proposal, int subject, const PhraseBank& bank) {
  std::vector<std::string> phrases = proposal.phrases;
  std::erase_if(phrases, std::not_fn(can_be_judged));
  phrases.resize(std::min(phrases.size(), most_values));
  // The user's phrases may be scored on their own, and then so are these.
  const bool bare = std::ranges::all_of(
      bank.slots(), [&](const BankSlot& slot) { return slot.subject != subject || slot.prompt == "{}"; });

  std::map<std::pair<std::string, bool>, std::vector<std::string>> by_part_and_colour;
  for (const std::string& phrase : phrases) {
    if (!has_been_tried(phrase, subject, bank))
      by_part_and_colour[{part_in(phrase, subject, bank), !colour_in(phrase).empty()}].push_back(phrase);
  }
  std::vector<Slot> slots;
  slots.reserve(by_part_and_colour.size());
  for (const auto& [key, values] : by_part_and_colour) {
    Slot& slot = slots.emplace_back(Slot{
        .name = proposal.name, .values = values, .part = key.first, .colour = key.second, .proposed = true});
    if (bare) slot.prompt = "{}";
    slot.rivals = rivals_for(values, phrases);
  }
  return slots;
}

}  // namespace fieldmark
