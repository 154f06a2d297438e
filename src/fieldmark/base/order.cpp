#include "fieldmark/base/order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

namespace fieldmark {
namespace {

struct Keyed {
  std::uint32_t key;
  int position;
};

/// An integer that sorts as the float does. Adding zero makes the two zeros one.
std::uint32_t key_of(float value) {
  constexpr std::uint32_t sign = 1U << 31U;
  const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);
  return (bits & sign) == 0 ? bits | sign : ~bits;
}

}  // namespace

// A radix sort, from the lowest byte up.
Rows ascending_order(std::span<const float> values) {
  std::vector<Keyed> entries(values.size());
  for (int position = 0; position < std::ssize(values); ++position)
    entries[position] = {key_of(values[position]), position};
  std::vector<Keyed> dealt(values.size());
  for (unsigned shift = 0; shift < 32; shift += 8) {
    std::array<int, 256> starts{};
    for (const Keyed& entry : entries) ++starts[(entry.key >> shift) & 255U];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const Keyed& entry : entries) dealt[starts[(entry.key >> shift) & 255U]++] = entry;
    entries.swap(dealt);
  }
  Rows order(values.size());
  std::ranges::transform(entries, order.begin(), &Keyed::position);
  return order;
}

}  // namespace fieldmark
