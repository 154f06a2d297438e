#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {

struct Neighbour {
  int row = -1;
  float squared_distance = 0;
};

/// Each row's nearest other rows, the nearest first. Exact up to `exact_limit` rows. Beyond that the search
/// takes n log n time and finds nearly all very close rows, but only some of the more distant ones.
class Neighbours {
 public:
  static constexpr int exact_limit = 4096;

  /// Finds `count` for each row, or all the other rows if they are fewer.
  Neighbours(const MatrixView& points, int count);

  /// The same for a search that may be long. It reports as `stage`.
  Neighbours(const PointSource& points, int count, const Progress& progress, std::string_view stage);

  /// The same with neighbours drawn only from `candidates`, and always exact.
  Neighbours(const MatrixView& points, int count, const Rows& candidates);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] std::span<const Neighbour> of(int row) const {
    return std::span(lists_).subspan(static_cast<std::size_t>(row) * count_, count_);
  }

 private:
  Neighbours(Eigen::Index rows, int count, Eigen::Index candidates);

  void search_tree(const PointSource& points, const Rows& rows, std::uint64_t node, Tally& tally);
  void search(const PointSource& points, std::span<const int> rows, const Rows& candidates);

  int count_;
  std::vector<Neighbour> lists_;
};

}  // namespace fieldmark
