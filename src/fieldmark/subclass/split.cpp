#include "fieldmark/subclass/split.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>

#include "fieldmark/subclass/projection.hpp"
#include "fieldmark/subclass/valley.hpp"

namespace fieldmark {
namespace {

// No real class is exactly a blob, so with enough images every p-value is small. Size of effect decides too.
constexpr double clean_contact = 1.0 / 3;
constexpr double suggestive_contact = 2.0 / 3;
constexpr double significance = 0.05;

// More twins are drawn only while they could change the answer.
constexpr int twins_per_round = 5;
constexpr int most_twins = 40;
constexpr double decisive_p_value = 1e-7;

// The best cuts of Gaussian twins of the data: what one blob of this size and shape gives.
class Twins {
 public:
  void draw(const MatrixView& scores, Random& random) {
    for (int twin = 0; twin < twins_per_round; ++twin) {
      const Cut cut = best_cut(gaussian_twin(scores, random));
      log_leaks_.push_back(std::log(cut.leak));
      usual_crossings_ += cut.usual_crossing;
    }
  }

  [[nodiscard]] int count() const { return static_cast<int>(log_leaks_.size()); }

  // A curved blob is thinner everywhere than its covariance suggests, and not only at its best cut.
  [[nodiscard]] double thickness(const Cut& cut) const {
    return std::min(1.0, cut.usual_crossing * count() / usual_crossings_);
  }

  [[nodiscard]] double contact(const Cut& cut) const {
    return cut.leak / (thickness(cut) * std::exp(log_leaks().mean()));
  }

  // Student's prediction interval for one more log leak. Fewer edges cross a thin blob, so its leak varies
  // more.
  [[nodiscard]] double p_value(const Cut& cut) const {
    constexpr double least_variance = 1e-4;
    const double variance = (log_leaks() - log_leaks().mean()).square().sum() / (count() - 1);
    const double spread =
        std::sqrt(std::max(variance, least_variance) * (1 + 1.0 / count())) / thickness(cut);
    return boost::math::cdf(boost::math::students_t(count() - 1), std::log(contact(cut)) / spread);
  }

 private:
  [[nodiscard]] Eigen::Map<const Eigen::ArrayXd> log_leaks() const { return {log_leaks_.data(), count()}; }

  std::vector<double> log_leaks_;
  double usual_crossings_ = 0;
};

Twins twins_for(const Cut& cut, const MatrixView& scores, Random& random) {
  Twins twins;
  do {
    twins.draw(scores, random);
  } while (twins.count() < most_twins && twins.p_value(cut) > decisive_p_value &&
           twins.contact(cut) <
               (twins.count() < 2 * twins_per_round ? suggestive_contact : 1.25 * clean_contact));
  return twins;
}

int count_below(const Sides& sides) { return static_cast<int>(std::ranges::count(sides, 0)); }

Split graph_split(const MatrixView& scores, const Cut& cut, const Twins& twins) {
  const Valley valley = find_valley(positions_between(scores, cut.sides), count_below(cut.sides));
  return {cut.sides, twins.contact(cut), twins.p_value(cut), std::exp(-valley.surprise) < significance};
}

// Groups that lie far apart along one line make twins so long that they, too, break into pieces. Such a gap
// shows on the first principal axis, which was not chosen for its valleys. A curve piles up at the ends of
// that axis, which the allowance for its thickness makes up for.
Split axis_split(const MatrixView& scores, double thickness) {
  const std::vector<float> positions(scores.col(0).begin(), scores.col(0).end());
  const Sides sides = divide_line(positions);
  const Valley valley = find_valley(positions, count_below(sides), thickness * thickness);
  return {sides, valley.depth, static_cast<double>(positions.size()) * std::exp(-valley.surprise), true};
}

}  // namespace

Split best_split(const MatrixView& scores, Random& random) {
  const Cut cut = best_cut(scores);
  const Twins twins = twins_for(cut, scores, random);
  Split split = graph_split(scores, cut, twins);
  const Split along_axis = axis_split(scores, twins.thickness(cut));
  const bool graph_suffices =
      is_clean(split) && split.p_value < std::max(along_axis.p_value, 1e3 * decisive_p_value);
  if (!graph_suffices && is_clean(along_axis) && along_axis.p_value < significance) split = along_axis;
  split.p_value = std::min(1.0, 2 * split.p_value);
  return split;
}

bool is_clean(const Split& split) { return split.has_valley && split.contact < clean_contact; }

bool is_suggestive(const Split& split) {
  return split.contact < suggestive_contact && split.p_value < significance;
}

}  // namespace fieldmark
