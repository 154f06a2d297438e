#include "fieldmark/subclass/duplicates.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr int largest_burst = 32;

// The usual spacing of distinct images is read at this neighbour, so that it survives a set in which every
// image has a few copies.
constexpr int spacing_rank = 5;

// All distances here are squared. These are shares of the usual spacing.
constexpr float burst_width = 0.7F * 0.7F;
constexpr float copy_distance = 0.6F * 0.6F;
constexpr float nearly_exact = 0.05F * 0.05F;

// These compare a row's neighbours with each other.
constexpr float thinnest_shell = 1.2F * 1.2F;
constexpr float well_apart = 2 * 2;
constexpr float remote = 10 * 10;

// What distinct rows would do with a chance below e to the minus this is put down to copying.
constexpr float least_surprise = 9;

// Among scattered points in m dimensions, m times each of these gaps is a unit exponential draw.
float gap_after(std::span<const Neighbour> list, int rank) {
  const float inner = list[rank - 1].squared_distance;
  return static_cast<float>(rank) * std::log(list[rank].squared_distance / inner) / 2;
}

// From the median gap, which a burst's edge does not move.
float local_dimension(std::span<const Neighbour> list) {
  std::vector<float> gaps;
  gaps.reserve(list.size());
  for (int rank = 1; rank < std::ssize(list); ++rank) {
    if (const float gap = gap_after(list, rank); std::isfinite(gap) && gap > 0) gaps.push_back(gap);
  }
  return gaps.empty() ? 1 : std::numbers::ln2_v<float> / median(gaps);
}

// A burst has an empty shell around it, which a dense class lacks. It is also tight, unless the shell is
// vast.
int burst_size(std::span<const Neighbour> list, float dimension, float spacing) {
  for (int rank = static_cast<int>(list.size()) - 1; rank > 0; --rank) {
    const float widest = std::max(burst_width * spacing, list[rank].squared_distance / remote);
    const float inner = list[rank - 1].squared_distance;
    if (inner < widest && inner * thinnest_shell < list[rank].squared_distance &&
        dimension * gap_after(list, rank) > least_surprise + std::log(static_cast<float>(rank)))
      return rank;
  }
  return 0;
}

// A copy is much nearer than the usual spacing, and than the row's wider neighbourhood: in a dense class, all
// are near.
float copy_reach(std::span<const Neighbour> list, float spacing) {
  return std::clamp(list.back().squared_distance / well_apart, nearly_exact * spacing,
                    copy_distance * spacing);
}

void join_duplicates(const PointSource& points, boost::disjoint_sets_with_storage<>& sets,
                     const Progress& progress) {
  const Neighbours neighbours(points, largest_burst, progress, "Looking for near-copies");
  std::vector<float> spacings(points.count);
  std::vector<float> dimensions(points.count);
  parallel_for(points.count, [&](int row) {
    spacings[row] = neighbours.of(row)[std::min(spacing_rank, neighbours.count()) - 1].squared_distance;
    dimensions[row] = local_dimension(neighbours.of(row));
  });
  const float spacing = median(spacings);
  const float dimension = median(dimensions);
  // In few dimensions, distinct rows come very close by chance.
  const float by_chance = spacing * std::exp(-2 * least_surprise / dimension);
  for (int row = 0; row < points.count; ++row) {
    const auto list = neighbours.of(row);
    const int burst = burst_size(list, std::min(dimensions[row], dimension), spacing);
    const float reach = std::min(by_chance, copy_reach(list, spacing));
    for (int rank = 0; rank < std::ssize(list); ++rank) {
      if (rank < burst || list[rank].squared_distance <= reach) sets.union_set(row, list[rank].row);
    }
  }
}

std::vector<int> individuals_among(const PointSource& points, std::span<const int> given,
                                   const Progress& progress) {
  const Rows rows = all_rows(points.count);
  boost::disjoint_sets_with_storage<> sets(rows.size());
  if (rows.size() > 1) join_duplicates(points, sets, progress);
  if (!given.empty()) {
    check_length(given.size(), rows.size(), "individuals");
    for (const Rows& individual : rows_by_individual(rows, given)) {
      for (const int row : individual) sets.union_set(row, individual.front());
    }
  }
  std::vector<int> numbers_of_roots(rows.size(), -1);
  std::vector<int> numbers(rows.size());
  for (int count = 0; const int row : rows) {
    int& number = numbers_of_roots[sets.find_set(row)];
    if (number < 0) number = count++;
    numbers[row] = number;
  }
  return numbers;
}

}  // namespace

std::vector<int> find_individuals(const MatrixView& vectors, std::span<const int> given,
                                  const Progress& progress) {
  check_measurable(vectors);
  return individuals_among(PointSource::of(vectors), given, progress);
}

std::vector<int> find_individuals(const MatrixView& vectors, std::span<const int> given,
                                  std::span<const int> labels, std::span<const int> originals,
                                  const Progress& progress) {
  check_length(labels.size(), vectors.rows(), "labels");
  check_length(originals.size(), vectors.rows(), "originals");
  const auto members = rows_by_group(labels, labels.empty() ? 0 : std::ranges::max(labels) + 1);
  const auto is_tiny = [&](int label) { return members[label].size() <= spacing_rank; };
  if (2 * std::ranges::count_if(labels, is_tiny) < vectors.rows())
    return find_individuals(vectors, given, progress);

  check_measurable(vectors);
  std::vector<RowVector> means(members.size());
  for (std::size_t label = 0; label < members.size(); ++label) {
    if (members[label].size() > 1) means[label] = take_rows(vectors, members[label]).colwise().mean();
  }
  const auto take_centred = [&](std::span<const int> rows) {
    Rows taken(rows.size());
    std::ranges::transform(rows, taken.begin(), [&](int row) { return originals[row]; });
    Matrix points = take_rows(vectors, taken);
    for (int index = 0; index < points.rows(); ++index) {
      if (const RowVector& mean = means[labels[taken[index]]]; mean.size() > 0) points.row(index) -= mean;
    }
    return points;
  };
  return individuals_among({vectors.rows(), take_centred}, given, progress);
}

}  // namespace fieldmark
