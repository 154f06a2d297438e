#include "fieldmark/subclass/split.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "fieldmark/subclass/projection.hpp"
#include "fieldmark/subclass/valley.hpp"

namespace fieldmark {
namespace {

// No real class is exactly a blob, so with enough images every p-value is small. Size of effect decides too.
constexpr double clean_contact = 1.0 / 3;
constexpr double suggestive_contact = 2.0 / 3;

// Real classes are full of small clumps, such as the photos of one day, so a minor group must stand well
// clear.
constexpr double minor_share = 0.1;
constexpr double minor_contact = 0.1;

// More twins are drawn only while they could change the answer.
constexpr int twins_per_round = 5;
constexpr int most_twins = 25;
constexpr double decisive_p_value = false_alarm_rate / 50;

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

Twins twins_for(const Cut& cut, const MatrixView& scores, double tests, Random& random) {
  Twins twins;
  const auto is_settled = [&] {
    const double contact = twins.contact(cut);
    if (twins.count() >= most_twins || contact > suggestive_contact) return true;
    if (contact > 1.25 * clean_contact) return twins.count() > twins_per_round;
    return contact < clean_contact / 1.25 && twins.p_value(cut) * tests < decisive_p_value;
  };
  do {
    twins.draw(scores, random);
  } while (!is_settled());
  return twins;
}

int count_below(const Sides& sides) { return static_cast<int>(std::ranges::count(sides, 0)); }

double smaller_share(const Sides& sides) {
  const double share = count_below(sides) / static_cast<double>(sides.size());
  return std::min(share, 1 - share);
}

// A tail of a blob can hang by few edges, but its density falls steadily. A small side can lie in more
// places.
double chance_of_valley(const MatrixView& scores, const Sides& sides) {
  const Valley valley = find_valley(positions_between(scores, sides), count_below(sides));
  return std::min(std::exp(-valley.surprise) / smaller_share(sides), 1.0);
}

// The cut must be too clean for a Gaussian and for a thread alike, so the greater p-value counts.
Bisection graph_split(const MatrixView& scores, const Cut& cut, const Twins& twins, const Thread& thread) {
  return {cut.sides, twins.contact(cut), std::max(twins.p_value(cut), thread.chance_of_neck),
          chance_of_valley(scores, cut.sides)};
}

// A curve piles up at the ends of any straight axis, so its density may sag in between.
double sag_allowance(const MatrixView& scores, double thickness, const Thread& thread) {
  const double straightness = scores.col(0).squaredNorm() / scores.squaredNorm();
  return std::min(thickness * thickness, thread.is_plausible ? straightness * straightness : 1);
}

// Groups that lie far apart along one line make twins so long that they, too, break into pieces. Such a gap
// shows on the first principal axis, which was not chosen for its valleys.
Bisection axis_split(const MatrixView& scores, double allowance) {
  const std::vector<float> positions(scores.col(0).begin(), scores.col(0).end());
  const Sides sides = divide_line(positions);
  const Valley valley = find_valley(positions, count_below(sides), allowance);
  return {sides, valley.depth, static_cast<double>(positions.size()) * std::exp(-valley.surprise), 0};
}

}  // namespace

Bisection best_split(const MatrixView& scores, double tests, Random& random) {
  constexpr double kinds_of_split = 2;
  const Cut cut = best_cut(scores);
  const Twins twins = twins_for(cut, scores, kinds_of_split * tests, random);
  const Thread thread = judge_as_thread(scores, cut.sides);
  std::array splits{graph_split(scores, cut, twins, thread),
                    axis_split(scores, sag_allowance(scores, twins.thickness(cut), thread))};
  for (Bisection& split : splits) split.p_value = std::min(1.0, kinds_of_split * split.p_value);
  const auto merit = [&](const Bisection& split) {
    const bool is_sure = is_clean(split) && split.p_value * tests < false_alarm_rate;
    return std::pair(is_sure, is_suggestive(split, 1));
  };
  return std::ranges::max(splits, {}, merit);
}

bool is_clean(const Bisection& split, double share_of_class, bool recurs) {
  if (split.chance_of_valley >= false_alarm_rate) return false;
  const bool is_minor = smaller_share(split.sides) * share_of_class < minor_share;
  // The smaller the part of its class, the cleaner a split must be: the default level stays coarse.
  const double limit = is_minor ? 0 : clean_contact * (recurs ? 1 : std::sqrt(share_of_class));
  return split.contact < std::max(limit, minor_contact);
}

bool is_suggestive(const Bisection& split, double tests) {
  return split.contact < suggestive_contact &&
         std::max(split.p_value * tests, split.chance_of_valley) < false_alarm_rate;
}

}  // namespace fieldmark
