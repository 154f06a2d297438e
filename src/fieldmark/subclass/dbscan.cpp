#include "fieldmark/subclass/dbscan.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <limits>

#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

/// Calls `visit` with each pair of rows within `eps`, and their squared distance. The first column ascends,
/// so each row is compared with a window of the others.
void each_close_pair(const Eigen::ArrayXXf& sorted, float eps, const auto& visit) {
  Eigen::ArrayXf distances(sorted.rows());
  int end = 0;
  for (int row = 0; row < sorted.rows(); ++row) {
    while (end < sorted.rows() && sorted(end, 0) - sorted(row, 0) <= eps) ++end;
    auto window = distances.head(end - row - 1).setZero();
    for (const auto& column : sorted.colwise())
      window += (column.segment(row + 1, window.size()) - column[row]).square();
    for (int step = 0; step < window.size(); ++step) {
      if (window[step] <= eps * eps) visit(row, row + 1 + step, window[step]);
    }
  }
}

/// The same number for the rows of one cluster, and -1 for noise.
std::vector<int> cluster_roots(const Eigen::ArrayXXf& sorted, float eps, int least_points) {
  std::vector<int> counts(sorted.rows(), 1);
  each_close_pair(sorted, eps, [&](int one, int other, float /*distance*/) {
    ++counts[one];
    ++counts[other];
  });
  const auto is_core = [&](int row) { return counts[row] >= least_points; };
  boost::disjoint_sets_with_storage<> sets(sorted.rows());
  std::vector<std::pair<float, int>> nearest_core(sorted.rows(), {std::numeric_limits<float>::max(), -1});
  each_close_pair(sorted, eps, [&](int one, int other, float distance) {
    if (is_core(one) && is_core(other)) return sets.union_set(one, other);
    if (is_core(other)) nearest_core[one] = std::min(nearest_core[one], {distance, other});
    if (is_core(one)) nearest_core[other] = std::min(nearest_core[other], {distance, one});
  });
  std::vector<int> roots(sorted.rows(), -1);
  for (int row = 0; row < sorted.rows(); ++row) {
    const int core = is_core(row) ? row : nearest_core[row].second;
    if (core >= 0) roots[row] = static_cast<int>(sets.find_set(core));
  }
  return roots;
}

}  // namespace

std::vector<int> dbscan(const MatrixView& points, double eps, int least_points) {
  std::vector<int> clusters(points.rows(), -1);
  if (points.size() == 0) return clusters;
  const Rows order = ascending_order(std::vector<float>(points.col(0).begin(), points.col(0).end()));
  const auto roots = cluster_roots(take_rows(points, order).array(), static_cast<float>(eps), least_points);
  std::vector<Rows> groups = rows_by_group(roots, static_cast<int>(points.rows()));
  std::ranges::stable_sort(groups, std::greater(), &Rows::size);
  for (int number = 0; number < std::ssize(groups); ++number) {
    for (const int place : groups[number]) clusters[order[place]] = number;
  }
  return clusters;
}

}  // namespace fieldmark
