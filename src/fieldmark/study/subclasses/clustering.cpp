#include "fieldmark/study/subclasses/clustering.hpp"

#include "fieldmark/study/subclasses/paper_json.hpp"
#include "fieldmark/subclass/evening.hpp"
#include "fieldmark/subclass/mixture.hpp"

namespace fieldmark {
namespace {

Clustering paper_clustering(const View& view, const Classes& classes, const ViewOptions& options) {
  PaperPoints points =
      paper_points(view.vectors, classes.labels, view.name == "explanations" && !options.keep_outliers);
  PaperClusters clusters = cluster_like_paper(points, static_cast<int>(classes.names.size()), options.eps);
  Json paper = paper_json(points, clusters, classes.names);
  return {.found = std::move(clusters.found),
          .labels = std::move(points.labels),
          .paper_clusters = std::move(clusters.clusters),
          .paper = std::move(paper)};
}

}  // namespace

Clustering cluster_view(const View& view, const Classes& classes, std::span<const int> individuals,
                        const ViewOptions& options, std::uint64_t seed, const Progress& progress) {
  if (options.cluster == "paper") return paper_clustering(view, classes, options);
  const int count = static_cast<int>(classes.names.size());
  if (options.cluster == "mixture") {
    auto [found, memberships] =
        find_mixtures(view.vectors, mixture_points(view.vectors, classes.labels, count, individuals));
    return {std::move(found), classes.labels, std::move(memberships)};
  }
  const auto search = [&](const MatrixView& vectors) {
    return Clustering{find_subclasses(vectors, classes.labels, count, individuals, {seed}, progress),
                      classes.labels};
  };
  return view.name == "explanations" ? search(with_even_columns(view.vectors, classes.labels, count))
                                     : search(view.vectors);
}

std::vector<int> predicted_classes(const ModelSession& model, const Classes& classes) {
  std::vector<int> class_of_output(model.class_names().size(), -1);
  for (std::size_t row = 0; row < classes.labels.size(); ++row) {
    if (model.labels()[row] >= 0) class_of_output[model.labels()[row]] = classes.labels[row];
  }
  return take(class_of_output, model.predicted());
}

}  // namespace fieldmark
