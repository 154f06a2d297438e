#include "fieldmark/subclass/confounds.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include <cmath>
#include <map>

#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr double significance = 0.05;

// Five in six right on each side, on average. A weaker link is real in most sets and explains no split.
constexpr double close_agreement = 2.0 / 3;

struct Counts {
  double inside = 0;
  double elsewhere = 0;

  [[nodiscard]] double total() const { return inside + elsewhere; }
};

// How many individuals in a subclass, and in its siblings, have each value.
struct Table {
  std::map<double, Counts> by_value;
  Counts all;
};

struct Association {
  double agreement = 0;  // Youden's index: the share of hits inside, less that of false hits elsewhere.
  double p_value = 1;
};

Table tabulate(const Subclasses& found, const Rows& rows, int subclass, const Covariate& covariate) {
  Table table;
  for (const int row : rows) {
    if (std::isnan(covariate.values[row])) continue;
    const auto side = found.rows[row].subclass == subclass ? &Counts::inside : &Counts::elsewhere;
    ++(table.by_value[covariate.values[row]].*side);
    ++(table.all.*side);
  }
  return table;
}

// The best threshold, with the Kolmogorov-Smirnov tail, which allows for its choice.
Association numeric_association(const Table& table) {
  double lead = 0;
  double greatest = 0;
  for (const auto& [value, counts] : table.by_value) {
    lead += counts.inside / table.all.inside - counts.elsewhere / table.all.elsewhere;
    greatest = std::max(greatest, std::abs(lead));
  }
  const double size = table.all.inside * table.all.elsewhere / table.all.total();
  return {greatest, 2 * std::exp(-2 * size * greatest * greatest)};
}

double log_beta(double first, double second) {
  using boost::math::lgamma;
  return lgamma(first) + lgamma(second) - lgamma(first + second);
}

// The chance of these assignments under shuffling, over their chance if each category had a rate of its own.
// By Markov's inequality this bounds the p-value, however sparse the table.
double categorical_p_value(const Table& table) {
  const double rate = table.all.inside / table.all.total();
  double log_ratio =
      std::log(table.all.total() + 1) + log_beta(table.all.inside + 1, table.all.elsewhere + 1);
  for (const auto& [value, counts] : table.by_value)
    log_ratio -= log_beta(counts.inside + rate, counts.elsewhere + 1 - rate) - log_beta(rate, 1 - rate);
  return std::exp(std::min(log_ratio, 0.0));
}

// Each individual is placed by the others of its category, so a column of unique values agrees with nothing.
double categorical_agreement(const Table& table) {
  const auto leans_inside = [&](double inside, double elsewhere) {
    return inside / table.all.inside > elsewhere / table.all.elsewhere;
  };
  double agreement = 0;
  for (const auto& [value, counts] : table.by_value) {
    if (leans_inside(counts.inside - 1, counts.elsewhere)) agreement += counts.inside / table.all.inside;
    if (leans_inside(counts.inside, std::max(counts.elsewhere - 1, 0.0)))
      agreement -= counts.elsewhere / table.all.elsewhere;
  }
  return std::max(agreement, 0.0);
}

Association associate(const Table& table, Covariate::Kind kind) {
  if (table.all.inside == 0 || table.all.elsewhere == 0) return {};
  if (kind == Covariate::Kind::numeric) return numeric_association(table);
  return {categorical_agreement(table), categorical_p_value(table)};
}

double usual_value(const Table& table, Covariate::Kind kind, double Counts::*side) {
  if (kind == Covariate::Kind::categorical) {
    const auto count = [&](const auto& entry) { return entry.second.*side; };
    return std::ranges::max_element(table.by_value, {}, count)->first;
  }
  double passed = 0;
  return std::ranges::find_if(table.by_value,
                              [&](const auto& entry) {
                                passed += entry.second.*side;
                                return 2 * passed >= table.all.*side;
                              })
      ->first;
}

// The subclass that the covariate sets apart best, of those for which it is significant in `tests` tests.
Confound closest(const Subclasses& found, int label, const Rows& rows, const Covariate& covariate,
                 double tests) {
  Confound best{.label = label};
  for (int subclass = 0; subclass < std::ssize(found.classes[label].subclasses); ++subclass) {
    const Table table = tabulate(found, rows, subclass, covariate);
    const auto [agreement, p_value] = associate(table, covariate.kind);
    best.overall_agreement += agreement * table.all.inside / std::max(table.all.total(), 1.0);
    if (p_value * tests > significance || agreement <= best.agreement) continue;
    best.subclass = subclass;
    best.agreement = agreement;
    best.p_value = p_value * tests;
    best.value_inside = usual_value(table, covariate.kind, &Counts::inside);
    best.value_elsewhere = usual_value(table, covariate.kind, &Counts::elsewhere);
  }
  return best;
}

}  // namespace

std::vector<Confound> find_confounds(const Subclasses& found, std::span<const Covariate> covariates,
                                     std::span<const int> individuals) {
  if (!individuals.empty()) check_length(individuals.size(), found.rows.size(), "individuals");
  for (const Covariate& covariate : covariates)
    check_length(covariate.values.size(), found.rows.size(), "values");
  std::size_t tests = 0;
  for (const ClassSubclasses& entry : found.classes) tests += entry.subclasses.size() * covariates.size();

  std::vector<Confound> confounds;
  for (int label = 0; label < std::ssize(found.classes); ++label) {
    if (found.classes[label].subclasses.empty()) continue;
    const Rows rows = one_row_each(found.classes[label].tree.front().rows, individuals);
    for (int index = 0; index < std::ssize(covariates); ++index) {
      Confound confound = closest(found, label, rows, covariates[index], static_cast<double>(tests));
      confound.covariate = index;
      if (confound.agreement >= close_agreement) confounds.push_back(confound);
    }
  }
  std::ranges::stable_sort(confounds, {},
                           [](const Confound& entry) { return std::pair(entry.label, -entry.agreement); });
  return confounds;
}

}  // namespace fieldmark
