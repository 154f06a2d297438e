#include "fieldmark/runtime/avx2_product.hpp"

#include "fieldmark/base/error.hpp"

#ifdef __x86_64__

#include <cpuid.h>
#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "fieldmark/base/parallel.hpp"

// Vector types lose their alignment in std::array, and intrinsics are this file's purpose.
// NOLINTBEGIN(modernize-avoid-c-arrays, portability-simd-intrinsics)
namespace fieldmark {
namespace {

using Block = Avx2Product::Block;
constexpr int group_size = Avx2Product::group_size;
constexpr int panel_width = Avx2Product::panel_width;
constexpr int pairs = group_size / 2;
constexpr int vectors = group_size / 8;  // Vectors of floats in a group.
constexpr int tile_rows = 4;    // With two vectors of sums a row, this leaves registers for the operands.
constexpr int strip_rows = 64;  // Quantised rows that stay in the L2 cache while the weights stream past.

// Rounding adds at most sqrt(64) / 2 to a length, and (177 + 4)² is under 2^15.
constexpr float length_limit = 177;
constexpr float byte_limit = 127;
constexpr float smallest_scale = 1e-20F;

/// One group of one row. Each pair of bytes stands twice, since only a 32-bit broadcast is a plain load.
struct QuantisedGroup {
  std::array<std::int32_t, pairs> doubled_pairs;
  float scale;
};

[[gnu::target("avx2,fma")]] float sum_lanes(__m256 lanes) {
  __m128 half = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
  half = _mm_add_ps(half, _mm_movehl_ps(half, half));
  return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}

[[gnu::target("avx2,fma")]] float largest_lane(__m256 lanes) {
  __m128 half = _mm_max_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
  half = _mm_max_ps(half, _mm_movehl_ps(half, half));
  return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}

/// Scales one group to signed bytes, eight to a vector of 32-bit lanes, and returns the scale. With
/// `limit_pairs`, neighbours also sum to at most 128, so that their products with unsigned bytes cannot
/// saturate.
[[gnu::target("avx2,fma"), gnu::always_inline]] inline float round_group(const float* values,
                                                                         bool limit_pairs,
                                                                         __m256i (&rounded)[vectors]) {
  const __m256 sign = _mm256_set1_ps(-0.0F);
  __m256 squares = _mm256_setzero_ps();
  __m256 peaks = _mm256_setzero_ps();
#pragma GCC unroll 8
  for (int start = 0; start < group_size; start += 8) {
    const __m256 eight = _mm256_loadu_ps(values + start);
    squares = _mm256_fmadd_ps(eight, eight, squares);
    peaks = _mm256_max_ps(peaks, _mm256_andnot_ps(sign, eight));
    if (limit_pairs) peaks = _mm256_max_ps(peaks, _mm256_andnot_ps(sign, _mm256_hadd_ps(eight, eight)));
  }
  const float scale = std::max({std::sqrt(sum_lanes(squares)) * (1 / length_limit),
                                largest_lane(peaks) * (1 / byte_limit), smallest_scale});
  const __m256 inverse = _mm256_set1_ps(1 / scale);
#pragma GCC unroll 8
  for (int part = 0; part < vectors; ++part) {
    rounded[part] = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(values + part * 8), inverse));
  }
  return scale;
}

[[gnu::target("avx2,fma")]] void quantise_row(const float* values, Eigen::Index groups,
                                              QuantisedGroup* target) {
  const __m256i twice = _mm256_setr_epi8(0, 1, 0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 6, 7,  //
                                         0, 1, 0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 6, 7);
  for (; groups > 0; --groups, values += group_size, target += tile_rows) {
    __m256i rounded[vectors];
    target->scale = round_group(values, false, rounded);
#pragma GCC unroll 4
    for (int part = 0; part < vectors / 2; ++part) {
      // Packing works within 128-bit halves; the permutation restores the order.
      const __m256i words =
          _mm256_permute4x64_epi64(_mm256_packs_epi32(rounded[2 * part], rounded[2 * part + 1]), 0b11011000);
      const __m256i bytes = _mm256_xor_si256(_mm256_packs_epi16(words, words), _mm256_set1_epi8(-128));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(&target->doubled_pairs[part * 8]),
                          _mm256_shuffle_epi8(bytes, twice));
    }
  }
}

/// Puts one group of the weights of output `column` into `block`.
[[gnu::target("avx2,fma")]] void pack_group(const float* values, int column, Block& block) {
  __m256i rounded[vectors];
  // Sums are widened by standing in the upper half of 32 bits, which multiplies them by 2^16.
  block.scales[column] = round_group(values, true, rounded) / 65536;
  std::array<std::int32_t, group_size> weights{};
  std::memcpy(weights.data(), rounded, sizeof(rounded));
  // Of each 16 outputs, the first eight take the even 16-bit lanes and the others the odd ones.
  const int lane = column / 16 * 16 + column % 8 * 2 + column % 16 / 8;
  int sum = 0;
#pragma GCC unroll 64
  for (int input = 0; input < group_size; ++input) {
    block.weights[(input / 2 * panel_width + lane) * 2 + input % 2] =
        static_cast<std::int8_t>(weights[input]);
    sum += weights[input];
  }
  block.offsets[lane] = static_cast<std::int16_t>(-128 * sum);  // Wraps around, as the sums do.
}

/// Adds the products of `inputs` and two vectors of weights to two of sums. In assembly because GCC reorders
/// the intrinsics until the sums spill, which halves the speed.
[[gnu::target("avx2,fma"), gnu::always_inline]] inline void multiply_add(__m256i* sums, __m256i inputs,
                                                                         const __m256i* weights) {
  __m256i first;
  __m256i second;
  asm("vpmaddubsw %5, %4, %2\n\tvpmaddubsw %6, %4, %3\n\tvpaddw %2, %0, %0\n\tvpaddw %3, %1, %1"
      : "+x"(sums[0]), "+x"(sums[1]), "=&x"(first), "=&x"(second)
      : "x"(inputs), "x"(weights[0]), "x"(weights[1]));
}

[[gnu::target("avx2,fma"), gnu::always_inline]] inline void add_widened(__m256i sums,
                                                                        const float* weight_scales,
                                                                        __m256 input_scale, float* totals) {
  const __m256 scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(sums), _mm256_load_ps(weight_scales));
  _mm256_store_ps(totals, _mm256_fmadd_ps(scaled, input_scale, _mm256_load_ps(totals)));
}

/// Adds the product of one tile of rows and one panel to `totals`.
[[gnu::target("avx2,fma"), gnu::noinline]] void multiply_tile(const QuantisedGroup* inputs,
                                                              std::span<const Block> panel, float* totals) {
  for (const Block& block : panel) {
    const auto* offsets = reinterpret_cast<const __m256i*>(block.offsets.data());
    const auto* weights = reinterpret_cast<const __m256i*>(block.weights.data());
    __m256i sums[tile_rows * 2];
#pragma GCC unroll 8
    for (int index = 0; index < tile_rows * 2; ++index) sums[index] = offsets[index % 2];
#pragma GCC unroll 32
    for (int pair = 0; pair < pairs; ++pair) {
#pragma GCC unroll 4
      for (int row = 0; row < tile_rows; ++row) {
        multiply_add(&sums[row * 2], _mm256_set1_epi32(inputs[row].doubled_pairs[pair]), &weights[pair * 2]);
      }
    }
#pragma GCC unroll 8
    for (int index = 0; index < tile_rows * 2; ++index) {
      const __m256 scale = _mm256_set1_ps(inputs[index / 2].scale);
      const float* scales = &block.scales[index % 2 * 16];
      add_widened(_mm256_slli_epi32(sums[index], 16), scales, scale, totals + index * 16);
      // The even lane beneath adds less than one unit to the odd one, which is not worth a mask.
      add_widened(sums[index], scales + 8, scale, totals + index * 16 + 8);
    }
    // Leaves the totals in memory. GCC would carry them in registers, and spill the sums to make room.
    asm volatile("" ::: "memory");
    inputs += tile_rows;
  }
}

}  // namespace

bool has_avx2() { return __builtin_cpu_supports("avx2") != 0 && __builtin_cpu_supports("fma") != 0; }

bool has_vnni() {
  std::array<unsigned, 4> registers{};
  __get_cpuid_count(7, 1, registers.data(), &registers[1], &registers[2], &registers[3]);
  return (registers[0] & bit_AVXVNNI) != 0 || __builtin_cpu_supports("avx512vnni") != 0;
}

Avx2Product::Avx2Product(const Matrix& weights, const Matrix& bias)
    : input_width_(weights.cols()), bias_(bias), blocks_(weights.size() / group_size / panel_width) {
  const Eigen::Index groups = input_width_ / group_size;
  parallel_for(weights.rows() / panel_width, [&](int panel) {
    for (int column = 0; column < panel_width; ++column) {
      for (Eigen::Index group = 0; group < groups; ++group) {
        pack_group(&weights(panel * panel_width + column, group * group_size), column,
                   blocks_[panel * groups + group]);
      }
    }
  });
}

void Avx2Product::apply(const float* inputs, Eigen::Index rows, float* outputs) const {
  using Tile = Eigen::Matrix<float, tile_rows, panel_width, Eigen::RowMajor>;
  const Eigen::Index groups = input_width_ / group_size;
  Eigen::Map<Matrix> result(outputs, rows, output_width());
  std::vector<QuantisedGroup> strip(strip_rows * groups);  // Tile by tile, then group by group.
  for (Eigen::Index first = 0; first < rows; first += strip_rows) {
    const Eigen::Index height = std::min<Eigen::Index>(strip_rows, rows - first);
    for (Eigen::Index row = 0; row < height; ++row) {
      quantise_row(inputs + (first + row) * input_width_, groups,
                   &strip[row / tile_rows * tile_rows * groups + row % tile_rows]);
    }
    for (Eigen::Index column = 0; column < output_width(); column += panel_width) {
      const auto panel = std::span(blocks_).subspan(column / panel_width * groups, groups);
      for (Eigen::Index row = 0; row < height; row += tile_rows) {
        alignas(32) Tile totals;
        for (int line = 0; line < tile_rows; ++line) totals.row(line) = bias_.segment<panel_width>(column);
        multiply_tile(&strip[row * groups], panel, totals.data());
        for (int line = 0; line < tile_rows && row + line < height; ++line) {
          result.row(first + row + line).segment<panel_width>(column) = totals.row(line);
        }
      }
    }
  }
}

}  // namespace fieldmark
// NOLINTEND(modernize-avoid-c-arrays, portability-simd-intrinsics)

#else

namespace fieldmark {

bool has_avx2() { return false; }
bool has_vnni() { return false; }

Avx2Product::Avx2Product(const Matrix& weights, const Matrix& bias)
    : input_width_(weights.cols()), bias_(bias) {}

void Avx2Product::apply(const float* /*inputs*/, Eigen::Index /*rows*/, float* /*outputs*/) const {
  throw Error("the AVX2 product needs an x86 CPU");
}

}  // namespace fieldmark

#endif
