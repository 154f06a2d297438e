#include "fieldmark/study/compare/runner.hpp"

#include <algorithm>
#include <cctype>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/encoder/token_tower.hpp"
#include "fieldmark/marks/controls.hpp"
#include "fieldmark/marks/evolution.hpp"
#include "fieldmark/marks/token_search.hpp"
#include "fieldmark/study/describe/llm_access.hpp"

namespace fieldmark {
namespace {

using Kind = ComparedKind;

bool follows_paper(Kind kind) { return kind == Kind::paper_1 || kind == Kind::paper_10; }

std::string as_sentence(const std::string& clause) {
  return clause.empty() ? "" : static_cast<char>(std::toupper(clause.front())) + clause.substr(1) + ".";
}

std::vector<PhraseList> lists_of(const Classifier& classifier, std::string Mark::*wording) {
  std::vector<PhraseList> lists(classifier.size());
  for (std::size_t label = 0; label < lists.size(); ++label) {
    lists[label].resize(classifier[label].marks.size());
    std::ranges::transform(classifier[label].marks, lists[label].begin(), wording);
  }
  return lists;
}

}  // namespace

/// One trial, as the methods take it.
struct CompareRunner::Round : TrialLesson {
  Round(const Inputs& inputs, const TrialPlan& plan, const Trial& trial, const Words& words)
      : TrialLesson(plan.lesson(trial.learning, inputs)),
        learning(trial.learning),
        unseen(take_rows(inputs.embedded(), trial.judged)),
        subject(words.vocabulary(vectors, examples, senses.phrases).common_subject()) {}

  void judge_lists(const BaselineWordings& wordings, const PromptTemplates& templates,
                   ComparedRow& row) const {
    const Stopwatch stopwatch;
    const EmbedPhrases embed = averaged_over(templates, senses.phrases);
    const std::vector<PhraseList> lists = best_wording(wordings, embed, vectors, examples);
    const Classifier classifier = plain_mean_classifier(lists, embed, vectors, examples);
    row.judge(class_scores(classifier, unseen), logit_scale_of(classifier));
    if (row.phrases.empty()) row.phrases = lists;
    row.seconds += stopwatch.seconds();
  }

  Rows learning;
  Matrix unseen;
  std::string subject;
};

CompareRunner::CompareRunner(const CompareRequest& request, const CompareSources& sources,
                             const Inputs& inputs, const TrialPlan& plan, const Progress& progress)
    : request_(&request), sources_(&sources), inputs_(&inputs), plan_(&plan), progress_(&progress) {
  for (const ComparedMethod& method : sources.methods)
    llm_searches_left_ += searches_with_llm(method.kind) ? static_cast<int>(plan.trials.size()) : 0;
}

bool CompareRunner::searches_with_llm(ComparedKind kind) const {
  return sources_->llm != nullptr && (follows_paper(kind) || kind == Kind::ours_llm);
}

void CompareRunner::note(const std::string& sentence) {
  if (std::ranges::count(notes_, sentence) == 0) notes_.push_back(sentence);
}

CompareRunner::Attributes CompareRunner::find_attributes() const {
  if (auto lists = sources_->descriptions.descriptions(plan_->names); !lists.empty())
    return {std::move(lists)};
  if (!sources_->llm) return {.reason = "It needs --llm or --descriptions."};
  ChatClient& llm = *sources_->llm;
  if (llm.budget_left() < std::ssize(plan_->names))
    return {.reason = "--llm-budget is less than a request a class."};
  // All folds share the answers, so there the subject may come from the user, but from no image.
  const Words& words = sources_->words;
  const std::string subject = plan_->cross_validated() && words.subject().empty()
                                  ? Vocabulary().common_subject()
                                  : Round(*inputs_, *plan_, plan_->trials.front(), words).subject;
  const Stopwatch stopwatch;
  const ChatUsage before = llm.usage();
  Attributes found{zero_shot_attributes(llm, sources_->descriptions.names(plan_->names), subject,
                                        request_->describe_options.marks, inputs_->seed)};
  found.seconds = stopwatch.seconds();
  found.requests = llm.usage().since(before).spent();
  if (const auto empty = std::ranges::find(found.lists, PhraseList()); empty != found.lists.end())
    found.reason =
        fmt::format("The LLM gave no description of {}.", plan_->names[empty - found.lists.begin()]);
  return found;
}

const CompareRunner::Attributes& CompareRunner::attributes() {
  if (!attributes_) attributes_ = find_attributes();
  return *attributes_;
}

ComparedRow CompareRunner::begin_row(const ComparedMethod& method) {
  ComparedRow row{.method = method};
  const std::string& model = request_->describe_options.llm.llm_model;
  if (method.kind == Kind::by_description || method.kind == Kind::attributes) {
    const Attributes& found = attributes();
    const bool asked = found.requests > 0;
    return {.method = method,
            .reason = found.reason,
            .mutator = asked ? "LLM" : "file",
            .model = asked ? model : Path(request_->options.descriptions).filename().string(),
            .seconds = found.seconds,
            .requests = found.requests};
  }
  if (follows_paper(method.kind))
    row.reason = as_sentence(failure_of([&] { check_evolvable(plan_->names.size()); }));
  if (searches_with_llm(method.kind)) {
    row.mutator = "LLM";
    row.model = model;
    if (sources_->llm->budget_left() < llm_searches_left_) row.reason = "--llm-budget leaves it no request.";
    if (!row.reason.empty()) llm_searches_left_ -= static_cast<int>(plan_->trials.size());
  } else if (method.kind == Kind::ours_llm) {
    row.reason = "It needs --llm.";
  } else if (method.kind == Kind::ours || follows_paper(method.kind)) {
    row.model = Path(request_->describe_options.phrases).filename();
    row.mutator = row.model.empty() ? "lexicon" : "file";
  } else if (method.kind == Kind::token_search) {
    row.mutator = "gradient";
    token_tower_ = inputs_->embedder->encoder().load_token_tower(request_->options.token_length);
    if (!token_tower_) row.reason = "The encoder gives no gradients.";
  }
  return row;
}

/// Each search with the language model gets an equal share of the requests that are left.
Classifier CompareRunner::search(const Round& round, ComparedRow& row) {
  const Kind kind = row.method.kind;
  DescribeOptions options = request_->describe_options;
  options.search = follows_paper(kind) ? "paper" : "default";
  options.paper.prompt_length = kind == Kind::paper_1 ? 1 : 10;
  LlmShare share;
  if (searches_with_llm(kind))
    share = {sources_->llm.get(), sources_->llm->budget_left() / llm_searches_left_--};
  SearchOutcome outcome =
      search_rows(*inputs_, *plan_, round.learning, sources_->words, options, share, *progress_);
  row.requests += outcome.usage.spent();
  if (outcome.found.end == SearchEnd::budget)
    note(fmt::format("{}: stopped by its share of --llm-budget, before it had converged.", row.method.title));
  return std::move(outcome.found.classifier);
}

std::vector<PhraseList> CompareRunner::find_tokens(const Round& round) {
  TokenTower& tower = *token_tower_;
  const TokenSpace space{
      tower.words(), tower.embeddings(),
      [&](const Matrix& tokens, const Matrix& directions) { return tower.gradient(tokens, directions); }};
  const CompareOptions& given = request_->options;
  const TokenSearchOptions options{
      .marks = request_->describe_options.marks,
      .length = given.token_length,
      .passes = given.token_passes > 0 ? given.token_passes
                                       : usual_token_passes(round.examples.class_count, tower.positions()),
      .seed = inputs_->seed};
  FoundTokens found =
      search_tokens(round.vectors, round.examples, space, round.senses.phrases, options, *progress_);
  note(fmt::format("The token search took {} gradients of a phrase{}; --token-passes sets that.",
                   found.passes, plan_->cross_validated() ? " in each fold" : ""));
  return std::move(found.lists);
}

BaselineWordings CompareRunner::find_lists(const Round& round, ComparedRow& row) {
  const Kind kind = row.method.kind;
  if (kind == Kind::token_search) return {find_tokens(round)};
  if (follows_paper(kind)) return {lists_of(search(round, row), &Mark::prompt)};
  const std::vector<std::string> names = sources_->descriptions.names(plan_->names);
  if (kind == Kind::class_name) return name_wordings(names, round.subject);
  return kind == Kind::attributes ? attribute_wordings(attributes().lists, round.subject)
                                  : description_wordings(names, attributes().lists, round.subject);
}

void CompareRunner::run_weighted(const Round& round, ComparedRow& row) {
  if (row.method.kind == Kind::probe) {
    row.judge(learn_probe(round.vectors, round.examples, inputs_->seed, *progress_)(round.unseen));
  } else if (row.method.kind == Kind::nonsense) {
    row.judge(learn_nonsense(round.vectors, round.examples, round.subject, request_->describe_options.marks,
                             round.senses.phrases, *progress_)(round.unseen));
  } else {
    const Classifier classifier = search(round, row);
    row.judge(class_scores(classifier, round.unseen));
    if (std::ranges::all_of(classifier, [](const MarkedClass& marked) { return marked.marks.empty(); }))
      note(fmt::format("{}: no phrase both passed the truth rules and helped, so it only guesses.",
                       row.method.title));
    if (row.phrases.empty()) row.phrases = lists_of(classifier, &Mark::text);
  }
}

std::vector<ComparedRow> CompareRunner::run(const ComparedMethod& method) {
  const Stopwatch setting_up;
  ComparedRow row = begin_row(method);
  row.seconds = std::max(row.seconds, setting_up.seconds());
  if (method.is_plain_mean) row.templates = false;
  if (!row.reason.empty()) return {row};

  const bool has_twin = method.is_plain_mean && !sources_->templates.empty();
  ComparedRow twin = row;
  twin.templates = true;
  for (const Trial& trial : plan_->trials) {
    const Round round(*inputs_, *plan_, trial, sources_->words);
    const Stopwatch stopwatch;
    if (!method.is_plain_mean) {
      run_weighted(round, row);
      row.seconds += stopwatch.seconds();
      continue;
    }
    const BaselineWordings lists = find_lists(round, row);
    row.seconds += stopwatch.seconds();
    twin.seconds += stopwatch.seconds();
    twin.requests = row.requests;
    round.judge_lists(lists, {}, row);
    if (has_twin) round.judge_lists(lists, sources_->templates, twin);
  }
  token_tower_.reset();
  return has_twin ? std::vector{row, twin} : std::vector{row};
}

}  // namespace fieldmark
