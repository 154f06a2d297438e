#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fieldmark {

/// Whether a phrase is about the subject or about the photo of it.
enum class MarkKind : std::uint8_t { feature, context };

/// "feature" or "context".
std::string_view name_of(MarkKind kind);

/// One question about a subject, and the answers that compete for it. docs/lexicon.md explains the fields.
struct Slot {
  std::string name;
  MarkKind kind = MarkKind::feature;
  std::string phrase = "{}";
  std::string prompt = "{subject} with {}";
  std::vector<std::string> values;
  std::vector<std::string> rivals;
  std::vector<std::string> qualifiers;
  std::string part;
  bool colour = false;
  bool absence = false;   ///< The first rival may be a mark, as in "a clean, even surface".
  bool proposed = false;  ///< A language model wrote it.

  /// Whether it is about something that may not be there at all, such as a crest.
  [[nodiscard]] bool is_optional() const { return !rivals.empty(); }

  /// The mark as it is printed: "an orange breast".
  [[nodiscard]] std::string text_for(const std::string& value) const;

  /// What the encoder scores: "a bird with an orange breast".
  [[nodiscard]] std::string prompt_for(const std::string& subject, const std::string& value) const;

  /// The same for a rival, which is a whole phrase.
  [[nodiscard]] std::string prompt_for_rival(const std::string& subject, const std::string& rival) const;
};

struct Subject {
  std::string name;  ///< With its article: "a bird". Empty for phrases that stand alone.
  std::vector<std::string> aliases;
  std::vector<std::string> looks_like;
  std::vector<Slot> slots;
  bool fills_frame = false;  ///< It has no backdrop.
};

/// A phrase of the user's, and the name of its slot or "".
struct UserPhrase {
  std::string text;
  std::string slot;
  bool rival = false;  ///< It competes in its slot, but is never a mark.
};

/// Slots whose values are the user's phrases, as written. The words in which all of a slot's phrases end are
/// taken for the part that it is about.
std::vector<Slot> slots_from(const std::vector<UserPhrase>& phrases, bool has_subject);

/// `noun` with "a" or "an" in front, unless it has an article or is a plural.
std::string with_article(const std::string& noun);

}  // namespace fieldmark
