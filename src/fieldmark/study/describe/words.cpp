#include "fieldmark/study/describe/words.hpp"

#include <algorithm>

#include "fieldmark/data/table.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/marks/lexicon_files.hpp"
#include "fieldmark/marks/recognition.hpp"
#include "fieldmark/study/describe/paper_negatives.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t phrase_limit = 20'000;

std::vector<UserPhrase> read_phrases(const Path& file) {
  const Table table = read_table(file, {"phrase", "slot"});
  const auto texts = table.find_like({"phrase", "phrases"});
  const auto slots = table.find_like({"slot", "slots"});
  const auto roles = table.find_like({"role"});
  if (texts.size() != 1) throw Error("{} needs one column named \"phrase\"", file.string());
  std::vector<UserPhrase> phrases;
  for (const auto& row : table.rows) {
    UserPhrase phrase{composed(row[texts[0]]), slots.empty() ? "" : folded(row[slots[0]]),
                      !roles.empty() && folded(row[roles[0]]) == "rival"};
    if (!phrase.text.empty()) phrases.push_back(std::move(phrase));
  }
  if (phrases.size() < 2 || phrases.size() > phrase_limit) {
    throw Error("{} has {} phrases, but from 2 to {} are needed", file.string(), phrases.size(),
                phrase_limit);
  }
  if (std::ranges::all_of(phrases, &UserPhrase::rival))
    throw Error("every phrase of {} has the role \"rival\", so none could be a mark", file.string());
  return phrases;
}

PromptTemplates read_templates(const std::string& choice) {
  constexpr std::size_t most = 100;
  if (choice == "none") return {};
  if (choice == "photo") return photo_templates();
  if (!exists(Path(choice))) throw UsageError("--templates is {}, but must be none, photo or a file", choice);
  PromptTemplates templates;
  for (int number = 0; const std::string& line : read_lines(choice)) {
    ++number;
    if (line.empty()) continue;
    if (line.find("{}") == std::string::npos || line.find("{}") != line.rfind("{}"))
      throw Error("line {} of {} needs one {{}}, where the phrase goes", number, choice);
    templates.push_back(composed(line));
  }
  if (templates.empty() || templates.size() > most)
    throw Error("{} has {} templates, but from 1 to {} are needed", choice, templates.size(), most);
  return templates;
}

}  // namespace

Words::Words(const DescribeOptions& options)
    : lexicon_(std::async(std::launch::deferred, [] { return parse_lexicon(lexicon_files()); })),
      subject_(tidy_spaces(options.subject)),
      templates_(read_templates(options.paper.templates)) {
  if (!options.phrases.empty()) user_slots_ = slots_from(read_phrases(options.phrases), !subject_.empty());
  if (!options.paper.negatives.empty()) negatives_ = list_negatives(options.paper.negatives);
}

Vocabulary Words::vocabulary(const MatrixView& vectors, const Examples& examples,
                             const EmbedPhrases& embed) const {
  const std::vector<int> all_the_first(examples.class_count);
  Vocabulary vocabulary = subject_.empty() ? recognise_subjects(vectors, examples, lexicon(), embed)
                                           : Vocabulary{{lexicon().subject_called(subject_)},
                                                        all_the_first,
                                                        lexicon().context,
                                                        lexicon().small_parts};
  if (user_slots_.empty()) return vocabulary;
  // The subject is still needed, to find parts and to ask about the context.
  return {{{.name = vocabulary.common_subject(),
            .slots = user_slots_,
            .fills_frame = std::ranges::all_of(vocabulary.subjects, &Subject::fills_frame)}},
          all_the_first,
          lexicon().context,
          lexicon().small_parts,
          true};
}

bool Words::is_fallback(const Subject& subject) const {
  return user_slots_.empty() && subject_.empty() && subject.name == lexicon().general.name;
}

bool Words::subject_is_unknown() const {
  return user_slots_.empty() && !subject_.empty() && lexicon().subject_called(subject_).looks_like.empty();
}

}  // namespace fieldmark
