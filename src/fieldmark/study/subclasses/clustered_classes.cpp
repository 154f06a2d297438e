#include "fieldmark/study/subclasses/clustered_classes.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/data/column_choice.hpp"
#include "fieldmark/study/models/join.hpp"
#include "fieldmark/study/subclasses/clustering.hpp"

namespace fieldmark {
namespace {

/// Their images are explained for whatever the model predicts, and would split by that alone.
void drop_unknown_classes(Classes& classes, const ModelSession& model, const Progress& progress) {
  std::set<std::string> unknown;
  for (std::size_t row = 0; row < classes.labels.size(); ++row) {
    if (model.labels()[row] >= 0) continue;
    unknown.insert(classes.names[classes.labels[row]]);
    classes.labels[row] = -1;
  }
  if (!unknown.empty())
    progress.note(fmt::format("The model has no output for {}, so no subclasses are sought there.",
                              quoted_names({unknown.begin(), unknown.end()})));
}

}  // namespace

Classes clustered_classes(const Inputs& inputs, const ViewOptions& options, const Progress& progress) {
  Classes classes = inputs.classes;
  if (options.groups_by_prediction()) {
    classes.labels = predicted_classes(*inputs.model, classes);
  } else if (inputs.subclass_view().name == "explanations") {
    drop_unknown_classes(classes, *inputs.model, progress);
  }
  if (std::ranges::max(classes.labels) < 0)
    throw Error(
        "the model gives none of the data's classes; --head fit teaches it those, and --class-order names "
        "its outputs");
  if (options.cluster != "paper") return classes;
  // The paper clusters only images that the model has not learned from.
  std::vector<int> labels(classes.labels.size(), -1);
  for (const int row : inputs.model ? inputs.model->held_out() : held_out_rows(inputs.dataset.items))
    labels[row] = classes.labels[row];
  return {classes.names, labels};
}

}  // namespace fieldmark
