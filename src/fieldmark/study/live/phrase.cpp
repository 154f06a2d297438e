#include "fieldmark/study/live/phrase.hpp"

#include <algorithm>

#include "fieldmark/data/text.hpp"
#include "fieldmark/marks/support.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/study/describe/evaluation.hpp"
#include "fieldmark/study/describe/words.hpp"
#include "fieldmark/study/live/refit.hpp"

namespace fieldmark {
namespace {

constexpr std::string_view passes = "passes";

std::string checked_text(std::string_view typed) {
  constexpr std::size_t longest = 300;
  std::string text = tidy_spaces(typed);
  if (text.empty()) throw UsageError("type a phrase, such as \"a yellow breast\"");
  if (text.size() > longest) throw UsageError("a phrase may be {} bytes long at most", longest);
  return text;
}

TypedPhrase checked(TypedPhrase typed) {
  constexpr std::size_t most = 30;
  if (typed.alternatives.size() > most) throw UsageError("give at most {} alternatives", most);
  typed.text = checked_text(typed.text);
  for (std::string& text : typed.alternatives) text = checked_text(text);
  return typed;
}

/// The first of the search's rules that the phrase fails in the class.
std::string_view verdict_of(const PhraseBank& bank, const Support& support,
                            const std::vector<ContextFinding>& context, int label, int phrase) {
  if (bank[phrase].role == Phrase::Role::rival) return "unjudged";
  if (!support.wins_enough(label, phrase)) return "rare";
  if (support.share(label, phrase) - support.share_elsewhere(label, phrase) <= SearchOptions().least_contrast)
    return "common";
  const auto is_it = [&](const ContextFinding& found) {
    return found.label == label && found.phrase == phrase;
  };
  const bool is_open = bank.slot_of(phrase).kind == MarkKind::feature || std::ranges::any_of(context, is_it);
  return is_open && support.holds(label, phrase) ? passes : "faint";
}

std::vector<std::string> rivals_of(const PhraseBank& bank, int phrase) {
  std::vector<std::string> texts;
  for (const int other : bank.slot_of(phrase).phrases) {
    if (other != phrase) texts.push_back(bank[other].text);
  }
  return texts;
}

EmbedPhrases phrases_by(Embedder& embedder) {
  return [&embedder](std::span<const std::string> texts) { return embedder.embed_phrases(texts); };
}

/// For a search whose row n is row `rows`[n] of images.csv.
EmbedRegions regions_by(Embedder& embedder, PictureFinder& pictures, Rows rows) {
  return [&embedder, &pictures, rows = std::move(rows)](std::span<const int> sample) {
    std::vector<Item> items;
    items.reserve(sample.size());
    for (const int row : take(rows, sample)) items.push_back(pictures.find(row).value_or(Item()));
    return embedder.embed_regions(items);
  };
}

}  // namespace

PhraseTrials::PhraseTrials(const StoredRun& run, PictureFinder& pictures, const Classifier& classifier,
                           Embedder& embedder)
    : run_(&run), stored_(describe_inputs(run)) {
  const Json& settings = run.settings("describe");
  Inputs& inputs = stored_.inputs;
  if (embedder.embed_phrases(std::vector<std::string>{"a photo"}).cols() != inputs.embedded().cols())
    throw Error("the vectors of {} are not from its encoder", run.folder.string());
  inputs.identify_individuals(settings.value("individual", ""));
  plan_ = plan_trials(inputs);
  Witness whole{plan_.examples(plan_.learning, inputs), take_rows(inputs.embedded(), plan_.learning)};
  const Senses senses{phrases_by(embedder),
                      regions_by(embedder, pictures, take(stored_.rows, plan_.learning))};
  // A file of phrases that the run names is not read, since the run may be someone else's.
  DescribeOptions options;
  options.subject = settings.value("subject", "");
  vocabulary_ = Words(options).vocabulary(whole.vectors, whole.examples, senses.phrases);
  const PhraseBank bank(vocabulary_, senses.phrases);
  context_ = audit_context(bank, witnesses_.emplace(std::move(whole), bank, vocabulary_, senses));
  if (!pictures.names_files() || pictures.has_lost_data())
    stored_.notes.emplace_back(
        "The image files are not at hand, so no part is looked at on its own: a weaker test.");
  marks_.reserve(plan_.names.size());
  for (const auto& name : plan_.names) {
    const auto marked = std::ranges::find(classifier, name, &MarkedClass::name);
    marks_.push_back(marked == classifier.end() ? std::vector<Mark>() : marked->marks);
  }
}

std::vector<PhraseTrials::Standing> PhraseTrials::standings(const PhraseBank& bank,
                                                            const std::vector<int>& phrases) const {
  Witnesses witnesses = *witnesses_;
  witnesses.follow(bank);
  const Support support(
      bank, witnesses, vocabulary_.subject_of_class,
      static_cast<float>(run_->settings("describe").value("strictness", SearchOptions().strictness)));
  std::vector<Standing> standings;
  for (int label = 0; label < std::ssize(plan_.names); ++label) {
    const int phrase = phrases[vocabulary_.subject_of_class[label]];
    if (phrase < 0) continue;
    standings.push_back({label, phrase, support.share(label, phrase), support.share_elsewhere(label, phrase),
                         verdict_of(bank, support, context_, label, phrase),
                         std::ranges::count(marks_[label], bank[phrase].text, &Mark::text) > 0});
  }
  std::ranges::stable_sort(standings, std::greater(), [](const Standing& standing) {
    return std::pair(standing.verdict == passes, standing.support - standing.support_elsewhere);
  });
  return standings;
}

Json PhraseTrials::ranking(const RowVector& direction) const {
  constexpr std::size_t shown = 16;
  const Inputs& inputs = stored_.inputs;
  const Matrix scores = row_products(direction, inputs.embedded());
  Rows order = all_rows(scores.size());
  std::ranges::stable_sort(order, std::greater(), [&](int row) { return scores(0, row); });
  const auto first_few = [&] {
    Json images = Json::array();
    std::set<int> individuals;
    for (const int row : order) {
      if (images.size() == std::min(shown, order.size() / 2)) break;
      if (!individuals.insert(inputs.individuals[row]).second) continue;
      images.push_back({{"hash", run_->short_hashes({stored_.rows[row]}, 1)[0]},
                        {"label", inputs.dataset.items[row].label}});
    }
    return images;
  };
  Json json{{"images", order.size()}, {"strongest", first_few()}};
  std::ranges::reverse(order);
  json["weakest"] = first_few();
  return json;
}

// A phrase that passes nowhere is still offered to the class that it suits best, to show what the rules cost.
Json PhraseTrials::effect(const PhraseBank& bank, const std::vector<Standing>& standings) const {
  std::vector<OfferedMark> offers;
  std::vector<int> labels;
  for (const Standing& standing : standings) {
    if (standing.is_mark || (standing.verdict != passes && &standing != &standings.front())) continue;
    offers.push_back(
        {standing.label, bank.slot_of(standing.phrase).name, bank.vectors().row(standing.phrase)});
    labels.push_back(standing.label);
  }
  if (offers.empty()) return {};
  const RefitEffect refit = refit_with(offers, marks_, stored_.inputs, plan_);
  std::size_t judged = 0;
  for (const Trial& trial : plan_.trials) judged += trial.judged.size();
  return {{"offered_to", take(plan_.names, labels)},
          {"taken_by", take(plan_.names, refit.takers)},
          {"before", estimate_json(refit.before)},
          {"after", estimate_json(refit.after)},
          {"gain", estimate_json(refit.gain)},
          {"judged_images", judged},
          {"held_out",
           run_->result["describe"].at("evaluation").at("method") == "held-out" && !plan_.cross_validated()}};
}

Json PhraseTrials::attempt(const TypedPhrase& typed, Embedder& embedder) {
  PhraseBank bank(vocabulary_, phrases_by(embedder));
  const int listed = bank.size();
  const std::vector<int> phrases =
      place_phrase(checked(typed), bank, static_cast<int>(vocabulary_.subjects.size()));
  const std::vector<Standing> found = standings(bank, phrases);
  const int leading = found.at(0).phrase;
  Json classes = Json::array();
  for (const Standing& standing : found) {
    classes.push_back({{"name", plan_.names[standing.label]},
                       {"support", figure(standing.support)},
                       {"support_elsewhere", figure(standing.support_elsewhere)},
                       {"verdict", standing.verdict},
                       {"is_mark", standing.is_mark}});
  }
  std::vector<std::string> notes = stored_.notes;
  if (run_->settings("describe").value("search", "") == "paper") {
    notes.emplace_back(
        "This run's classifier is the paper's plain mean. Both accuracies here are for its phrases with "
        "weights fitted afresh, and may be far above the run's.");
  }
  if (leading < listed && !typed.alternatives.empty())
    notes.emplace_back("The lexicon has this phrase, so its own alternatives were used in place of yours.");
  Json json{{"text", bank[leading].text},
            {"prompt", bank[leading].prompt},
            {"kind", name_of(bank.slot_of(leading).kind)},
            {"slot", bank.slot_of(leading).name},
            {"rivals", rivals_of(bank, leading)},
            {"classes", classes},
            {"ranking", ranking(bank.contrast(leading))},
            {"effect", effect(bank, found)},
            {"notes", notes}};
  tried_.insert(bank[leading].prompt);
  json["tries"] = tried_.size();
  return json;
}

}  // namespace fieldmark
