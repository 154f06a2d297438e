#include "fieldmark/study/inputs/leaks.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

/// A tiny picture with zero mean and unit length: a row of pixels for each of its rows.
Matrix sketch(const Item& item) {
  constexpr int side = 16;
  const Image image = decode_square(open_picture(item).view(), side);
  Matrix grey = Matrix::Zero(side, side);
  for (int index = 0; index < std::ssize(image.pixels); ++index) grey(index / 3) += image.pixels[index];
  grey.array() -= grey.mean();
  return grey.normalized();
}

/// To an encoder, two sketches of a giraffe can be as alike as two copies of a photo. Counting them once does
/// no harm, but calling them copies would be false, so the pixels must agree too, as they are or mirrored.
bool pixels_agree(const Item& first, const Item& second) {
  float correlation = 1;  // With no pixels to ask, the vectors are believed.
  failure_of([&] {
    const Matrix one = sketch(first);
    const Matrix other = sketch(second);
    correlation = std::max(one.cwiseProduct(other).sum(), one.cwiseProduct(other.rowwise().reverse()).sum());
  });
  return correlation > 0.8F;
}

/// Vectors that were made from the pixels or a table's columns are no second witness, and two people's 1s
/// can be very alike.
bool is_nearly_identical(const Item& first, const Item& second) {
  float correlation = 0;
  failure_of([&] { correlation = sketch(first).cwiseProduct(sketch(second)).sum(); });
  return correlation > 0.998F;
}

bool is_copy(const Item& first, const Item& second, const Inputs& inputs) {
  if (first.hash == second.hash) return true;
  const bool has_encoded_vectors = inputs.embedding || inputs.subclass_view().name == "features";
  return has_encoded_vectors ? pixels_agree(first, second) : is_nearly_identical(first, second);
}

/// A long video can be one individual. Its frames are listed in order, so among many candidates an even
/// sample shows where to look.
int nearest_to(int row, const Rows& candidates, const MatrixView& vectors) {
  constexpr std::ptrdiff_t most_sampled = 1000;
  const auto nearest_place = [&](std::ptrdiff_t first, std::ptrdiff_t end, std::ptrdiff_t stride) {
    std::pair best(std::numeric_limits<float>::infinity(), first);
    for (std::ptrdiff_t place = first; place < std::min(end, std::ssize(candidates)); place += stride)
      best = std::min(best, {(vectors.row(candidates[place]) - vectors.row(row)).squaredNorm(), place});
    return best.second;
  };
  const std::ptrdiff_t stride = 1 + std::ssize(candidates) / most_sampled;
  const std::ptrdiff_t rough = nearest_place(0, std::ssize(candidates), stride);
  return candidates[nearest_place(std::max<std::ptrdiff_t>(rough - stride + 1, 0), rough + stride, 1)];
}

/// The one of `candidates` that is the same individual as `row`, or a near-copy of it; -1 if none is.
int twin_of(int row, const Rows& candidates, const Inputs& inputs) {
  const std::vector<int>& given = inputs.given_individuals;
  if (!given.empty() && given[row] >= 0) {
    const auto same = std::ranges::find(candidates, given[row], [&](int other) { return given[other]; });
    if (same != candidates.end()) return *same;
  }
  const MatrixView vectors = inputs.copy_vectors();
  const auto& items = inputs.dataset.items;
  const auto equal =
      std::ranges::find_if(candidates, [&](int other) { return items[other].hash == items[row].hash; });
  if (equal != candidates.end()) return *equal;
  const int nearest = nearest_to(row, candidates, vectors);
  return is_copy(inputs.dataset.items[row], inputs.dataset.items[nearest], inputs) ? nearest : -1;
}

}  // namespace

Json find_leaks(const Inputs& inputs) {
  const auto& items = inputs.dataset.items;
  const Split judged = std::ranges::count(items, Split::test, &Item::split) > 0 ? Split::test : Split::val;
  if (std::ranges::count(items, judged, &Item::split) == 0) return Json::array();
  std::map<int, Rows> learned;
  for (const int row : all_rows(items.size())) {
    if (items[row].split != judged) learned[inputs.individuals[row]].push_back(row);
  }
  std::vector<int> twins(items.size(), -1);
  parallel_for(items.size(), [&](int row) {
    const auto others = learned.find(inputs.individuals[row]);
    if (items[row].split == judged && others != learned.end())
      twins[row] = twin_of(row, others->second, inputs);
  });
  const auto image = [&](int row) {
    return Json{{"path", valid_utf8(items[row].path)}, {"hash", items[row].hash}};
  };
  Json json = Json::array();
  for (const int row : all_rows(items.size())) {
    if (twins[row] >= 0) json.push_back({{"test", image(row)}, {"train", image(twins[row])}});
  }
  return json;
}

}  // namespace fieldmark
