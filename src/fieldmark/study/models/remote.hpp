#pragma once

#include "fieldmark/base/workers.hpp"
#include "fieldmark/model/function_classifier.hpp"
#include "fieldmark/study/models/engine.hpp"

namespace fieldmark {

/// The `kind` of the work that a `RemoteExplainer` shares out.
inline constexpr std::string_view explaining_kind = "explain";

/// Sends the model and the recipe to workers once, and then ready inputs.
class RemoteExplainer : public ExplainerEngine {
 public:
  RemoteExplainer(const Predictor& model, const ExplainerRecipe& recipe, std::shared_ptr<Workers> workers,
                  Progress progress);

  void explain(std::span<const int> rows, const TaskFlow& flow, Tally& tally) override;

 private:
  [[nodiscard]] std::size_t task_size(std::size_t left, int threads) const;

  std::size_t group_;
  std::string setup_;
  std::shared_ptr<Workers> workers_;
  Progress progress_;
  std::size_t longest_;  ///< The most inputs in a task, for its bytes.
  std::size_t wanted_;   ///< The inputs in a task, by the pace of the last.
};

/// The workers' side of it.
std::unique_ptr<Performer> explaining_performer(std::string_view setup, const FunctionReviver& revive);

}  // namespace fieldmark
