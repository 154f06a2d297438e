#include "fieldmark/study/describe/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/study/describe/llm_access.hpp"

namespace fieldmark {
namespace {

using Notes = std::vector<std::string>;

// In the order of their enumerations.
constexpr std::array stage_names{"vocabulary", "mutation", "llm", "wording", "pre-training", "joint"};
constexpr std::array end_names{"complete", "converged", "generations", "budget"};

Json generation_json(const Generation& generation) {
  return {{"generation", generation.number},
          {"stage", stage_names.at(static_cast<std::size_t>(generation.stage))},
          {"phrases_tried", generation.phrases},
          {"loss", figure(generation.loss)},
          {"training_accuracy", figure(generation.accuracy)},
          {"marks", generation.marks}};
}

/// The first and the last of a stage, and others that are closer together early on, when most changes.
Rows thinned(int count) {
  constexpr int most = 20;
  if (count <= most) return all_rows(count);
  Rows kept = all_rows(most);
  for (int& place : kept) place += (count - most) * place * place / ((most - 1) * (most - 1));
  return kept;
}

void add_subject_notes(Notes& notes, const Words& words, const Description& description) {
  const Vocabulary& vocabulary = description.vocabulary;
  const bool has_llm = !description.options.llm.llm.empty();
  std::vector<std::string> unrecognised;
  for (std::size_t label = 0; label < description.plan.names.size(); ++label) {
    if (words.is_fallback(vocabulary.subjects[vocabulary.subject_of_class[label]]))
      unrecognised.push_back(description.plan.names[label]);
  }
  if (!unrecognised.empty()) {
    notes.push_back(fmt::format(
        "No subject of the lexicon fits {}, so general phrases were used. Say what the images show with "
        "--subject, {}.",
        vocabulary.subjects.size() == 1 ? "these images" : fmt::to_string(fmt::join(unrecognised, ", ")),
        has_llm ? "and the language model can write phrases for it" : "or bring your own --phrases"));
  }
  if (!description.phrases_name.empty()) {
    notes.push_back(
        fmt::format("The lexicon has no slots for \"{}\", so the language model wrote some. They are in the "
                    "run's {}, which "
                    "you can edit and give as --phrases, with the same --subject.",
                    vocabulary.common_subject(), description.phrases_name));
  } else if (words.subject_is_unknown()) {
    notes.push_back(
        fmt::format("The lexicon has no slots for \"{}\", so general phrases were used. Your own --phrases "
                    "may fit better.",
                    vocabulary.common_subject()));
  }
}

void add_llm_notes(Notes& notes, const Description& description) {
  const ChatUsage& usage = description.usage;
  notes.push_back(
      fmt::format("Requests to the language model {}: {} sent, {} of which failed, and {} found in the "
                  "cache. Tokens: {} in, "
                  "{} out.",
                  description.options.llm.llm_model, usage.requests, usage.failed, usage.cached,
                  usage.prompt_tokens, usage.completion_tokens));
  if (description.found.end == SearchEnd::budget) {
    notes.push_back(fmt::format("The search ran out of requests; raise --llm-budget from {} {}.",
                                description.options.llm.llm_budget,
                                description.options.follows_paper()
                                    ? "for a longer one, which reuses only the answers of its pre-training"
                                    : "to let it go on"));
  }
  if (2 * description.unusable_answers > description.answers) {
    notes.push_back(fmt::format(
        "{} of the language model's {} answers held no list of phrases. Try another model or, for one that "
        "reasons first, --llm-max-tokens 4000.",
        description.unusable_answers, description.answers));
  }
}

void add_sample_notes(Notes& notes, const TrialPlan& plan) {
  const auto is_training = [&](int row) { return plan.labels[row] >= 0 && plan.splits[row] != Split::test; };
  if (const auto training = std::ranges::count_if(all_rows(plan.labels.size()), is_training);
      training > std::ssize(plan.learning)) {
    notes.push_back(fmt::format(
        "The marks and their controls were learned from a sample of {} of the {} training images.",
        plan.learning.size(), training));
  }
  if (!plan.left_out.empty()) {
    notes.push_back(
        fmt::format("Left out of the classifier, since a class needs {} different training images: {}.",
                    fewest_to_learn, fmt::join(plan.left_out, ", ")));
  }
}

}  // namespace

Json history_json(const std::vector<Generation>& history) {
  Json json = Json::array();
  for (auto first = history.begin(); first != history.end();) {
    const auto end = std::find_if(
        first, history.end(), [&](const Generation& generation) { return generation.stage != first->stage; });
    for (const int place : thinned(static_cast<int>(end - first)))
      json.push_back(generation_json(first[place]));
    first = end;
  }
  return json;
}

Json search_json(const Words& words, const Description& description) {
  const DescribeOptions& options = description.options;
  Json json{{"method", options.search},
            {"mutator", options.llm.llm.empty() ? "lexicon" : "llm"},
            {"truth_rules", !options.follows_paper()},
            {"generations", description.found.history.size()},
            {"end", end_names.at(static_cast<std::size_t>(description.found.end))}};
  if (options.follows_paper()) {
    json["logit_scale"] = figure(logit_scale_of(description.found.classifier));
    json["templates"] = words.templates();
  }
  return json;
}

Json llm_json(const Description& description) {
  const LlmOptions& options = description.options.llm;
  Json json{
      {"address", options.public_address()}, {"model", options.llm_model}, {"budget", options.llm_budget}};
  json.update(usage_json(description.usage));
  json["answers"] = description.answers;
  json["unusable_answers"] = description.unusable_answers;
  json["phrases_file"] = description.phrases_name.empty() ? Json() : Json(description.phrases_name);
  return json;
}

std::vector<std::string> description_notes(const Words& words, const Description& description) {
  Notes notes;
  if (description.options.follows_paper()) {
    notes.emplace_back(untested_phrases_note);
  } else {
    add_subject_notes(notes, words, description);
  }
  if (!description.options.llm.llm.empty()) add_llm_notes(notes, description);
  add_sample_notes(notes, description.plan);
  return notes;
}

}  // namespace fieldmark
