#include "fieldmark/study/subclasses/paper_json.hpp"

#include "fieldmark/store/format.hpp"

namespace fieldmark {

Json paper_json(const PaperPoints& points, const PaperClusters& clusters,
                const std::vector<std::string>& names) {
  Json shares = Json::array();
  for (const double share : points.explained_variance) shares.push_back(figure(share));
  Json classes = Json::array();
  for (std::size_t label = 0; label < names.size(); ++label) {
    const auto& [sizes, noise, variance] = clusters.classes[label];
    classes.push_back(
        {{"name", names[label]}, {"clusters", sizes}, {"noise", noise}, {"variance", figure(variance)}});
  }
  return {{"eps", figure(clusters.eps)}, {"automatic", clusters.automatic},
          {"outliers", points.outliers}, {"explained_variance", shares},
          {"classes", classes},          {"warnings", paper_warnings(clusters, names)}};
}

}  // namespace fieldmark
