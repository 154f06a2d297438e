#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/marks/baseline_wording.hpp"
#include "fieldmark/study/compare/compare.hpp"
#include "fieldmark/study/compare/descriptions.hpp"
#include "fieldmark/study/compare/row.hpp"
#include "fieldmark/study/describe/search.hpp"

namespace fieldmark {

/// What `compare` reads from files and the environment. Bad input is refused here, before any image is
/// encoded.
struct CompareSources {
  CompareSources(const CompareRequest& request, const Progress& progress);

  std::vector<ComparedMethod> methods;
  Words words;
  PromptTemplates templates;
  DescriptionFile descriptions;
  std::unique_ptr<ChatClient> llm;
};

/// Runs the methods of a comparison. None sees a judged image before its phrases and weights are settled.
class CompareRunner {
 public:
  /// All the arguments must outlive it.
  CompareRunner(const CompareRequest& request, const CompareSources& sources, const Inputs& inputs,
                const TrialPlan& plan, const Progress& progress);

  /// The method's row, then the same with templates where they apply. Methods come in the table's order.
  std::vector<ComparedRow> run(const ComparedMethod& method);

  /// What the reader of the table should know, in sentences.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Round;

  /// The attributes of the classes, from the file or the language model.
  struct Attributes {
    std::vector<PhraseList> lists;
    std::string reason;
    double seconds = 0;
    int requests = 0;
  };

  [[nodiscard]] ComparedRow begin_row(const ComparedMethod& method);
  [[nodiscard]] Attributes find_attributes() const;
  const Attributes& attributes();
  [[nodiscard]] bool searches_with_llm(ComparedKind kind) const;

  /// The lists that a plain-mean method may be scored by: one for a search, else several wordings.
  BaselineWordings find_lists(const Round& round, ComparedRow& row);
  std::vector<PhraseList> find_tokens(const Round& round);
  Classifier search(const Round& round, ComparedRow& row);
  void run_weighted(const Round& round, ComparedRow& row);
  void note(const std::string& sentence);

  const CompareRequest* request_;
  const CompareSources* sources_;
  const Inputs* inputs_;
  const TrialPlan* plan_;
  const Progress* progress_;
  std::optional<Attributes> attributes_;
  std::shared_ptr<TokenTower> token_tower_;
  int llm_searches_left_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace fieldmark
