#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/marks/plain_mean.hpp"

namespace fieldmark {

enum class ComparedKind : std::uint8_t {
  class_name,
  by_description,
  attributes,
  token_search,
  paper_1,
  paper_10,
  ours,
  ours_llm,
  nonsense,
  probe,
};

struct ComparedMethod {
  ComparedKind kind;
  const char* key;
  const char* title;
  bool uses_class_names;
  bool is_plain_mean;  ///< It scores by the paper's Equation 1, so templates apply.
};

/// In the order of the table.
inline constexpr auto compared_methods = std::to_array<ComparedMethod>({
    {ComparedKind::class_name, "class-name", "Class name", true, true},
    {ComparedKind::by_description, "by-description", "Classification by description", true, true},
    {ComparedKind::attributes, "attributes", "Zero-shot attributes", true, true},
    {ComparedKind::token_search, "token-search", "Gradient token search", false, true},
    {ComparedKind::paper_1, "paper-1", "The paper's search, 1 example", false, true},
    {ComparedKind::paper_10, "paper-10", "The paper's search, 10 examples", false, true},
    {ComparedKind::ours, "ours", "Ours", false, false},
    {ComparedKind::ours_llm, "ours-llm", "Ours, with an LLM", false, false},
    {ComparedKind::nonsense, "nonsense", "Nonsense words", false, false},
    {ComparedKind::probe, "probe", "Linear probe", false, false},
});

/// One row of the table, gathered over the trials.
struct ComparedRow {
  ComparedMethod method;
  std::optional<bool> templates;
  std::string reason;  ///< Why it was not run; "" if it was.
  std::string mutator;
  std::string model;
  double seconds = 0;
  int requests = 0;
  std::vector<PhraseList> phrases;  ///< Of the first trial.

  std::vector<int> predicted;  ///< For the judged rows of each trial in turn.
  // Sums over those rows, of the lead of the best class over the next.
  double score_leads = 0;
  double probability_leads = 0;

  /// `logits` has a row per class and a column per judged row, and is `scale` times the method's own scores.
  void judge(const Matrix& logits, float scale = 1);
};

}  // namespace fieldmark
