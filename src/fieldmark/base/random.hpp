#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace fieldmark {

/// Seeded draws that are the same with every standard library, which the std distributions are not.
class Random {
 public:
  /// Each `stream` of a seed is independent: give each parallel task its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0);

  double uniform(double low = 0, double high = 1);
  double normal();

  /// One of 0 ... count - 1.
  int below(std::size_t count);

  template <typename Value>
  void shuffle(std::vector<Value>& values) {
    for (std::size_t count = values.size(); count > 1; --count)
      std::swap(values[count - 1], values[below(count)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace fieldmark
