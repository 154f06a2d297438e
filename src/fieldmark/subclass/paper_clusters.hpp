#pragma once

#include <span>
#include <string>
#include <vector>

#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

// The recipe of the Class Introspection paper: five principal components of all classes together, then DBSCAN
// within each class. It has no error rate.

struct PaperPoints {
  Matrix scores;            ///< A row for each row of the vectors.
  std::vector<int> labels;  ///< As given, but -1 for the outliers.
  int outliers = 0;
  std::vector<double> explained_variance;  ///< The share along each component.
};

/// A negative label leaves its row out. With `drop_outliers`, so does a greatest value that is more than one
/// standard deviation from the mean of those, which is the paper's filter for explanations.
PaperPoints paper_points(const MatrixView& vectors, std::span<const int> labels, bool drop_outliers);

struct PaperClass {
  std::vector<int> clusters;  ///< Their sizes, the largest first.
  int noise = 0;
  double variance = 0;  ///< Within the components.
};

struct PaperClusters {
  double eps = 0;
  bool automatic = false;
  std::vector<int> clusters;  ///< For each row, its cluster within its class; -1 if noise or left out.
  std::vector<PaperClass> classes;

  /// A class splits where two or more clusters each hold a tenth of it. Those are its subclasses, and its
  /// other rows are outlying.
  Subclasses found;
};

/// An `eps` of 0 is chosen from the spacing of the points.
PaperClusters cluster_like_paper(const PaperPoints& points, int class_count, double eps);

/// Sentences on a solution that has collapsed or is mostly noise.
std::vector<std::string> paper_warnings(const PaperClusters& clusters, const std::vector<std::string>& names);

}  // namespace fieldmark
