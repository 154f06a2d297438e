#include "fieldmark/marks/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fieldmark/base/order.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"

namespace fieldmark {
namespace {

constexpr int resamples = 1000;

struct Figures {
  double plain = 0;
  double balanced = 0;
};

/// `right` and `wrong` are the weights of imagined individuals of average size, spread over the classes.
Figures weigh(const std::vector<int>& predicted, const Examples& examples, const std::vector<double>& weights,
              double right, double wrong) {
  Eigen::ArrayXd hits = Eigen::ArrayXd::Zero(examples.class_count);
  Eigen::ArrayXd totals = hits;
  for (int row = 0; row < examples.size(); ++row) {
    totals[examples.labels[row]] += weights[row];
    if (predicted[row] == examples.labels[row]) hits[examples.labels[row]] += weights[row];
  }
  const double individuals = examples.weights.sum();
  const auto tempered = [&](double share) {
    return (share * individuals + right) / (individuals + right + wrong);
  };
  return {tempered(hits.sum() / totals.sum()),
          tempered((hits / totals.max(1e-300)).sum() / static_cast<double>((totals > 0).count()))};
}

Estimate estimate(double value, std::vector<double> draws) {
  std::ranges::sort(draws);
  return {value, std::min(value, draws[resamples / 40]),
          std::max(value, draws[resamples - 1 - resamples / 40])};
}

/// Each row's individual, numbered from 0, and how many there are.
std::pair<std::vector<int>, std::size_t> renumbered(std::vector<int> individuals) {
  std::map<int, int> numbers;
  for (int& individual : individuals)
    individual = numbers.try_emplace(individual, numbers.size()).first->second;
  return {std::move(individuals), numbers.size()};
}

}  // namespace

// A Bayesian bootstrap with Jeffreys's half a success and half a failure, so that a perfect score on few
// images still gets an honest interval.
std::vector<Accuracy> measure_accuracy(const std::vector<std::vector<int>>& predictions,
                                       const Examples& examples, std::uint64_t seed) {
  const auto numbered = renumbered(examples.individuals);
  std::vector<std::vector<Figures>> draws(resamples);
  parallel_for(resamples, [&](int resample) {
    Random random(seed, resample);
    std::vector<double> of_individuals(numbered.second);
    for (double& weight : of_individuals) weight = -std::log1p(-random.uniform());
    const std::vector<double> weights = take(of_individuals, numbered.first);
    const double right = std::pow(random.normal(), 2) / 2;
    const double wrong = std::pow(random.normal(), 2) / 2;
    for (const auto& predicted : predictions)
      draws[resample].push_back(weigh(predicted, examples, weights, right, wrong));
  });

  std::vector<Figures> seen;
  seen.reserve(predictions.size());
  for (const auto& predicted : predictions)
    seen.push_back(weigh(predicted, examples, std::vector(examples.size(), 1.0), 0, 0));
  const auto summarise = [&](const auto& figure) {
    std::vector<double> values(resamples);
    std::ranges::transform(draws, values.begin(), figure);
    return estimate(figure(seen), values);
  };
  std::vector<Accuracy> accuracies;
  accuracies.reserve(predictions.size());
  for (std::size_t index = 0; index < predictions.size(); ++index) {
    accuracies.push_back({summarise([&](const auto& all) { return all[index].plain; }),
                          summarise([&](const auto& all) { return all[index].balanced; }),
                          summarise([&](const auto& all) { return all[0].plain - all[index].plain; })});
  }
  return accuracies;
}

// By the Mann-Whitney sum of ranks, in which equal scores share their mean rank.
std::vector<double> class_separations(std::span<const float> scores, std::span<const int> labels,
                                      int class_count) {
  const Rows order = ascending_order(scores);
  std::vector<double> ranks(class_count);
  std::vector<double> sizes(class_count);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    do {
      ++end;
    } while (end < order.size() && scores[order[end]] == scores[order[first]]);
    for (const int row : std::span(order).subspan(first, end - first)) {
      ranks[labels[row]] += static_cast<double>(first + 1 + end) / 2;
      ++sizes[labels[row]];
    }
  }
  std::vector<double> separations(class_count);
  for (int label = 0; label < class_count; ++label) {
    const double size = sizes[label];
    separations[label] =
        (ranks[label] - size * (size + 1) / 2) / size / (static_cast<double>(order.size()) - size);
  }
  return separations;
}

}  // namespace fieldmark
