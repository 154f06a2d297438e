#include "fieldmark/model/mlp_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

// Compiled twice, and chosen as the program loads.
#ifdef __x86_64__
#define FIELDMARK_WITH_AVX2 __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FIELDMARK_WITH_AVX2
#endif

namespace fieldmark {
namespace {

constexpr std::size_t lane_count = 8;
constexpr std::size_t vector_count = strip_width / lane_count;
using Lanes = float __attribute__((vector_size(lane_count * sizeof(float))));
using HalfLanes = float __attribute__((vector_size(lane_count / 2 * sizeof(float))));
using Registers = std::array<Lanes, vector_count>;

// The values of Kingma and Ba.
constexpr float gradient_decay = 0.9F;
constexpr float square_decay = 0.999F;
constexpr double adam_epsilon = 1e-8;

// Without these a silent weight and its means would decay into denormal numbers, which many CPUs handle
// slowly.
constexpr float floor_of_means = 1e-25F;
constexpr float smallest_weight = 1e-8F;

[[gnu::always_inline]] inline void load(Lanes& lanes, const UnitStrip& strip, std::size_t index) {
  std::memcpy(&lanes, &strip.values[index * lane_count], sizeof(Lanes));
}

[[gnu::always_inline]] inline void sum_strips(SparseRow row, const UnitStrip* strips, UnitStrip& result) {
  Registers sums{};
  for (const SparseValue& entry : row) {
#pragma GCC unroll 8
    for (std::size_t index = 0; index < vector_count; ++index) {
      Lanes lanes;
      load(lanes, strips[entry.place], index);
      sums[index] += lanes * entry.value;
    }
  }
#pragma GCC unroll 8
  for (std::size_t index = 0; index < vector_count; ++index) {
    const Lanes sum = sums[index];
    std::memcpy(&result.values[index * lane_count], &sum, sizeof(Lanes));
  }
}

[[gnu::always_inline]] inline float dot(const Registers& left, const UnitStrip& right) {
  std::array<Lanes, 2> sums{};  // Two chains, as each addition waits for the one before.
#pragma GCC unroll 8
  for (std::size_t index = 0; index < vector_count; ++index) {
    Lanes lanes;
    load(lanes, right, index);
    sums[index % 2] += lanes * left[index];
  }
  const Lanes sum = sums[0] + sums[1];
  HalfLanes half =
      __builtin_shufflevector(sum, sum, 0, 1, 2, 3) + __builtin_shufflevector(sum, sum, 4, 5, 6, 7);
  half += __builtin_shufflevector(half, half, 2, 3, 2, 3);
  return half[0] + half[1];
}

}  // namespace

void SparseBatch::set_to_relu(std::size_t row, const UnitStrip* sums, std::size_t step, int width) {
  SparseValue* const start = &values_[row * stride_];
  SparseValue* next = start;
  for (int first = 0; first < width; first += strip_width, sums += step) {
    for (int place = first; place < std::min(width, first + strip_width); ++place) {
      // Written either way and kept or not, as no CPU could predict a branch here.
      const float sum = sums->values[place - first];
      *next = {place, sum};
      next += static_cast<int>(sum > 0);
    }
  }
  *next++ = {width, 1};
  rows_[row] = {start, next};
}

void SparseBatch::set_to_columns_of(std::span<const SparseRow> rows) {
  std::vector<SparseValue*> ends(rows_.size());
  for (std::size_t column = 0; column < ends.size(); ++column) ends[column] = &values_[column * stride_];
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (const SparseValue& entry : rows[row]) *ends[entry.place]++ = {row, entry.value};
  }
  for (std::size_t column = 0; column < ends.size(); ++column)
    rows_[column] = {&values_[column * stride_], ends[column]};
}

FIELDMARK_WITH_AVX2 void sum_forward(std::span<const SparseRow> rows, const UnitStrip* weights,
                                     UnitStrip* sums) {
  constexpr std::size_t values_per_line = 64 / sizeof(SparseValue);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // Shuffled inputs come from all over the memory.
    const SparseRow next = rows[std::min(row + 1, rows.size() - 1)];
    for (std::size_t index = 0; index < next.size(); index += values_per_line)
      __builtin_prefetch(&next[index]);
    sum_strips(rows[row], weights, sums[row]);
  }
}

FIELDMARK_WITH_AVX2 void add_backward(std::span<const SparseRow> rows, const UnitStrip* weights,
                                      const UnitStrip* errors, UnitStrip* earlier, std::size_t step) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Registers error;
#pragma GCC unroll 8
    for (std::size_t index = 0; index < vector_count; ++index) load(error[index], errors[row], index);
    for (const SparseValue& entry : rows[row].first(rows[row].size() - 1)) {
      const auto place = static_cast<std::size_t>(entry.place);
      earlier[place / strip_width * step + row].values[place % strip_width] += dot(error, weights[place]);
    }
  }
}

AdamStep::AdamStep(double learning_rate, double number, double weight_penalty)
    : penalty(static_cast<float>(weight_penalty)) {
  const double correction = std::sqrt(1 - std::pow(square_decay, number));
  rate = static_cast<float>(learning_rate * correction / (1 - std::pow(gradient_decay, number)));
  epsilon = static_cast<float>(adam_epsilon * correction);
}

FIELDMARK_WITH_AVX2 void descend(std::span<const SparseRow> columns, const UnitStrip* errors, AdamStep step,
                                 UnitStrip* __restrict weights, AdamMoments* __restrict moments) {
  UnitStrip gradients;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    sum_strips(columns[place], errors, gradients);
    for (int unit = 0; unit < strip_width; ++unit) {
      float& weight = weights[place].values[unit];
      const float gradient = gradients.values[unit] + step.penalty * weight;
      float& mean = moments[place].gradient.values[unit];
      float& square = moments[place].square.values[unit];
      mean = gradient_decay * mean + ((1 - gradient_decay) * gradient + floor_of_means);
      square = square_decay * square + ((1 - square_decay) * gradient * gradient + floor_of_means);
      const float moved = weight - step.rate * mean / (std::sqrt(square) + step.epsilon);
      weight = std::abs(moved) < smallest_weight ? 0 : moved;
    }
  }
}

}  // namespace fieldmark
