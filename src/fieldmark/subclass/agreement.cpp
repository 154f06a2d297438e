#include "fieldmark/subclass/agreement.hpp"

#include <map>

namespace fieldmark {
namespace {

double pairs_among(double count) { return count * (count - 1) / 2; }

double pairs_within(const auto& sizes) {
  double pairs = 0;
  for (const auto& [group, size] : sizes) pairs += pairs_among(size);
  return pairs;
}

}  // namespace

double adjusted_rand_index(std::span<const int> one, std::span<const int> other) {
  std::map<int, int> first_sizes;
  std::map<int, int> second_sizes;
  std::map<std::pair<int, int>, int> shared_sizes;
  for (std::size_t row = 0; row < one.size(); ++row) {
    ++first_sizes[one[row]];
    ++second_sizes[other[row]];
    ++shared_sizes[{one[row], other[row]}];
  }
  if (first_sizes.size() < 2 || second_sizes.size() < 2) return 0;
  const double first = pairs_within(first_sizes);
  const double second = pairs_within(second_sizes);
  const double expected = first * second / pairs_among(static_cast<double>(one.size()));
  const double best = (first + second) / 2;
  return best > expected ? (pairs_within(shared_sizes) - expected) / (best - expected) : 1;
}

}  // namespace fieldmark
