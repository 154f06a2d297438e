#include "fieldmark/subclass/paper_clusters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/dbscan.hpp"
#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/summary.hpp"

namespace fieldmark {
namespace {

constexpr int component_count = 5;
constexpr int least_points = 5;
constexpr std::size_t largest_sample = 10000;  // For the components.
constexpr std::size_t largest_class = 50000;   // DBSCAN's time grows faster than the class.

// The paper reads its histograms by eye, for "two main bars".
constexpr double major_share = 0.1;

// The automatic eps makes this share of the points core points.
constexpr double core_share = 0.75;

Rows labelled_rows(std::span<const int> labels) {
  Rows rows = all_rows(labels.size());
  std::erase_if(rows, [&](int row) { return labels[row] < 0; });
  return rows;
}

Rows unusual_peaks(const MatrixView& vectors, Rows rows) {
  const Eigen::ArrayXd all_peaks = vectors.rowwise().maxCoeff().cast<double>();
  const Eigen::ArrayXd peaks = all_peaks(rows);
  const double mean = peaks.mean();
  const double deviation = std::sqrt((peaks - mean).square().mean());
  std::erase_if(rows, [&](int row) { return std::abs(all_peaks[row] - mean) <= deviation; });
  return rows;
}

double automatic_eps(const Matrix& scores, const std::vector<Rows>& classes) {
  std::vector<float> reaches;
  for (const Rows& rows : classes) {
    if (rows.size() < least_points) continue;
    const Neighbours neighbours(take_rows(scores, rows), least_points - 1);
    for (int row = 0; row < std::ssize(rows); ++row)
      reaches.push_back(neighbours.of(row).back().squared_distance);
  }
  if (reaches.empty()) return 0;
  const auto chosen = reaches.begin() + std::lround(core_share * static_cast<double>(reaches.size() - 1));
  std::ranges::nth_element(reaches, chosen);
  return std::sqrt(*chosen);
}

std::vector<Rows> each_alone(const Rows& rows) { return rows_by_individual(rows, {}); }

void cluster_class(const Matrix& scores, const Rows& rows, int label, PaperClusters& result) {
  const Matrix points = take_rows(scores, rows);
  const std::vector<int> clusters = dbscan(points, result.eps, least_points);
  const auto size = static_cast<double>(rows.size());
  PaperClass& entry = result.classes[label];
  entry.noise = static_cast<int>(std::ranges::count(clusters, -1));
  entry.variance = centred(points).squaredNorm() / size;
  std::vector<Rows> major;
  for (const Rows& cluster : rows_by_group(clusters, std::ranges::max(clusters) + 1)) {
    entry.clusters.push_back(static_cast<int>(cluster.size()));
    if (entry.clusters.back() >= major_share * size) major.push_back(take(rows, cluster));
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    result.clusters[rows[index]] = clusters[index];
    result.found.rows[rows[index]].role = Role::outlying;  // Until a subclass claims it.
  }
  const double strength = entry.clusters.size() < 2 ? 0 : 2 * entry.clusters[1] / size;
  ClassSubclasses& found = result.found.classes[label];
  found = summarise(scores, flat_tree(rows, std::move(major), true, strength), each_alone(rows),
                    result.found.rows);
  if (found.verdict != Verdict::too_few)
    found.smallest_visible = std::max(least_points, static_cast<int>(std::ceil(major_share * size)));
}

bool is_mostly_noise(const PaperClass& entry) {
  int size = entry.noise;
  for (const int cluster : entry.clusters) size += cluster;
  int in_major = 0;
  for (const int cluster : entry.clusters) in_major += cluster >= major_share * size ? cluster : 0;
  return 2 * in_major < size;
}

}  // namespace

PaperPoints paper_points(const MatrixView& vectors, std::span<const int> labels, bool drop_outliers) {
  check_length(labels.size(), vectors.rows(), "labels");
  check_measurable(vectors);
  PaperPoints points{.labels = {labels.begin(), labels.end()}};
  if (const Rows rows = labelled_rows(labels); drop_outliers && !rows.empty()) {
    const Rows outliers = unusual_peaks(vectors, rows);
    for (const int row : outliers) points.labels[row] = -1;
    points.outliers = static_cast<int>(outliers.size());
  }
  Random random(0);
  const Rows sample = sample_of(labelled_rows(points.labels), largest_sample, random);
  points.scores = Projection(vectors, sample, {}, component_count).scores(vectors, all_rows(labels.size()));
  const double total = centred(take_rows(vectors, sample)).squaredNorm();
  const Matrix sampled = take_rows(points.scores, sample);
  points.explained_variance.reserve(sampled.cols());
  for (const auto& column : sampled.colwise())
    points.explained_variance.push_back(column.squaredNorm() / total);
  return points;
}

PaperClusters cluster_like_paper(const PaperPoints& points, int class_count, double eps) {
  const std::vector<Rows> classes = rows_by_group(points.labels, class_count);
  for (const Rows& rows : classes) {
    if (rows.size() > largest_class) {
      throw Error(
          "the paper's clustering takes at most {} images a class, but one has {}; use --max-per-class",
          largest_class, rows.size());
    }
  }
  PaperClusters result{.eps = eps > 0 ? eps : automatic_eps(points.scores, classes),
                       .automatic = eps <= 0,
                       .clusters = std::vector<int>(points.labels.size(), -1),
                       .classes = std::vector<PaperClass>(class_count),
                       .found = {.classes = std::vector<ClassSubclasses>(class_count),
                                 .rows = std::vector<Membership>(points.labels.size())}};
  parallel_for(class_count, [&](int label) {
    if (!classes[label].empty()) cluster_class(points.scores, classes[label], label, result);
  });
  rank_classes(result.found.classes);
  return result;
}

std::vector<std::string> paper_warnings(const PaperClusters& clusters,
                                        const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> noisy;
  for (std::size_t label = 0; label < names.size(); ++label) {
    if (clusters.found.classes[label].verdict != Verdict::too_few && is_mostly_noise(clusters.classes[label]))
      noisy.push_back(names[label]);
  }
  if (!noisy.empty()) {
    return {
        fmt::format("At eps {:.3g}, most images are noise or in tiny clusters in {}, so subclasses there "
                    "would go unseen. "
                    "A greater eps joins them.",
                    clusters.eps,
                    noisy.size() > most_named ? fmt::format("{} classes", noisy.size())
                                              : fmt::to_string(fmt::join(noisy, ", ")))};
  }
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(clusters.found.classes, verdict, &ClassSubclasses::verdict);
  };
  if (count(Verdict::splits) > 0 || count(Verdict::no_evidence) == 0) return {};
  return {
      fmt::format("At eps {:.3g}, every class has collapsed into one main cluster. Either nothing is hidden, "
                  "or a smaller "
                  "eps is needed.",
                  clusters.eps)};
}

}  // namespace fieldmark
