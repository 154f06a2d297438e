#pragma once

#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

struct ViewOptions : ModelOptions {
  std::string view = "auto";
  std::string cluster = "default";
  std::string group_by = "auto";
  double eps = 0;
  bool keep_outliers = false;

  static void fields(auto& self, auto&& visit) {
    visit("view", self.view,
          "What to look for subclasses in; auto is explanations with --model, the data's own numbers for "
          "tables and IDX files, and else the embedding",
          Choices{"auto", "embedding", "pixels", "activations", "explanations"});
    visit("cluster", self.cluster,
          "paper is PCA and DBSCAN; mixture gives soft memberships. Neither has an error rate",
          Choices{"default", "paper", "mixture"});
    visit("group-by", self.group_by, "What makes a class; auto is predicted for a model with --cluster paper",
          Choices{"auto", "label", "predicted"});
    visit("eps", self.eps, "DBSCAN's radius, for --cluster paper; 0 chooses");
    visit("keep-outliers", self.keep_outliers,
          "With --cluster paper, keep explanations with an unusual peak");
    ModelOptions::fields(self, visit);
  }

  /// Whether a model is given or must be trained.
  [[nodiscard]] bool needs_model() const {
    return !model.empty() || view == "activations" || view == "explanations";
  }

  [[nodiscard]] bool groups_by_prediction() const {
    return group_by == "auto" ? needs_model() && cluster == "paper" : group_by == "predicted";
  }

  void check() const;
};

}  // namespace fieldmark
