#include "fieldmark/base/random.hpp"

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

namespace fieldmark {
namespace {

std::mt19937_64 seeded_engine(std::uint64_t seed, std::uint64_t stream) {
  std::seed_seq words{seed, seed >> 32, stream, stream >> 32};
  return std::mt19937_64(words);
}

}  // namespace

Random::Random(std::uint64_t seed, std::uint64_t stream) : engine_(seeded_engine(seed, stream)) {}

double Random::uniform(double low, double high) {
  return low + (high - low) * boost::random::uniform_01<double>()(engine_);
}

double Random::normal() { return boost::random::normal_distribution<double>()(engine_); }

int Random::below(std::size_t count) {
  return boost::random::uniform_int_distribution<int>(0, static_cast<int>(count) - 1)(engine_);
}

}  // namespace fieldmark
