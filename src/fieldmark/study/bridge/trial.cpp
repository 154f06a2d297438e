#include "fieldmark/study/bridge/trial.hpp"

#include <algorithm>
#include <map>

#include "fieldmark/store/format.hpp"
#include "fieldmark/study/subclasses/clustering.hpp"
#include "fieldmark/subclass/agreement.hpp"
#include "fieldmark/subclass/summary.hpp"

namespace fieldmark {
namespace {

/// One merged pair, its model and that model's views.
class MergedTrial {
 public:
  MergedTrial(const BridgeStudy& study, ClassPair pair)
      : study_(&study),
        pair_(pair),
        merged_(merged_classes(study.inputs->classes, pair)),
        model_(study.ground->trained(merged_, {})) {}

  Json score(const BridgeRecipe& recipe) {
    const Inputs& inputs = *study_->inputs;
    ViewOptions options;
    options.cluster = recipe.cluster;
    options.eps = recipe.eps(study_->eps);
    const Clustering clustering = cluster_view(
        view(recipe), classes(recipe), take(inputs.individuals, study_->rows), options, inputs.seed, {});
    const ClassSubclasses& found = clustering.found.classes[pair_.first];
    return {{"a", inputs.classes.names[pair_.first]},
            {"b", inputs.classes.names[pair_.second]},
            {"recipe", recipe.name},
            {"eps", options.eps},
            {"ari", figure(agreement(clustering))},
            {"rank", rank(clustering.found)},
            {"verdict", name_of(found.verdict)},
            {"groups", found.subclasses.size()},
            {"others_split", others_split(clustering.found)},
            {"model_accuracy", figure(model_.summary().accuracy)}};
  }

 private:
  /// The paper's baseline on pixels has no model.
  static bool is_by_prediction(const BridgeRecipe& recipe) {
    return recipe.cluster == "paper" && recipe.view != "pixels";
  }

  [[nodiscard]] Classes classes(const BridgeRecipe& recipe) const {
    const Rows& rows = study_->rows;
    Classes classes{
        merged_.names,
        take(is_by_prediction(recipe) ? predicted_classes(model_, merged_) : merged_.labels, rows)};
    for (std::size_t index = 0; index < rows.size() && recipe.cluster == "paper"; ++index) {
      if (!std::ranges::binary_search(model_.held_out(), rows[index])) classes.labels[index] = -1;
    }
    return classes;
  }

  const View& view(const BridgeRecipe& recipe) {
    if (recipe.view == "pixels") return study_->pixels;
    const auto [entry, is_new] = views_.try_emplace(recipe.view);
    if (is_new) {
      entry->second = recipe.view == "activations" ? model_.activations(study_->rows)
                                                   : model_.explanations(study_->rows, model_.labels());
    }
    if (recipe.view == "activations" || !is_by_prediction(recipe)) return entry->second;
    return for_predictions_ = with_predicted_targets(entry->second);
  }

  /// Only the model's mistakes need explaining again.
  View with_predicted_targets(View view) {
    Rows places = all_rows(study_->rows.size());
    std::erase_if(places, [&](int place) {
      return model_.predicted()[study_->rows[place]] == model_.labels()[study_->rows[place]];
    });
    if (places.empty()) return view;
    Matrix vectors = std::move(view.vectors).release();
    vectors(places, Eigen::all) =
        model_.explanations(take(study_->rows, places), model_.predicted()).vectors.values();
    view.vectors = std::move(vectors);
    return view;
  }

  /// Over the images of the two classes that were clustered in the merged one. DBSCAN's noise is one more
  /// group.
  [[nodiscard]] double agreement(const Clustering& clustering) const {
    std::vector<int> truth;
    std::vector<int> groups;
    for (std::size_t index = 0; index < study_->rows.size(); ++index) {
      const int row = study_->rows[index];
      if (merged_.labels[row] != pair_.first || clustering.labels[index] != pair_.first) continue;
      truth.push_back(study_->inputs->classes.labels[row]);
      groups.push_back(clustering.paper_clusters.empty() ? clustering.found.rows[index].subclass
                                                         : clustering.paper_clusters[index]);
    }
    return adjusted_rand_index(truth, groups);
  }

  /// Ties count against the merged class, or a recipe that finds nothing would rank it by its name.
  [[nodiscard]] int rank(const Subclasses& found) const {
    return static_cast<int>(std::ranges::count_if(found.classes, [&](const ClassSubclasses& entry) {
      return standing(entry) <= standing(found.classes[pair_.first]);
    }));
  }

  [[nodiscard]] int others_split(const Subclasses& found) const {
    const auto splits = std::ranges::count(found.classes, Verdict::splits, &ClassSubclasses::verdict);
    return static_cast<int>(splits) - (found.classes[pair_.first].verdict == Verdict::splits ? 1 : 0);
  }

  const BridgeStudy* study_;
  ClassPair pair_;
  Classes merged_;
  ModelSession model_;
  std::map<std::string, View> views_;
  View for_predictions_;
};

}  // namespace

Json try_pair(const BridgeStudy& study, ClassPair pair, const std::vector<BridgeRecipe>& recipes) {
  MergedTrial trial(study, pair);
  Json entries = Json::array();
  for (const BridgeRecipe& recipe : recipes) entries.push_back(trial.score(recipe));
  return entries;
}

}  // namespace fieldmark
