#include "fieldmark/study/describe/paper_negatives.hpp"

#include <algorithm>
#include <utility>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/demo/drawn_set.hpp"
#include "fieldmark/demo/picture.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {
namespace {

/// Five kinds, as the paper has five unrelated species, each on a backdrop of its own. They are the same on
/// every run, so that they are encoded once.
std::vector<std::string> drawn_negatives() {
  constexpr int kinds = 5;
  constexpr std::size_t count = 30;
  constexpr int quality = 90;
  const std::vector<DrawnClass> classes = plan_set({.classes = kinds});
  std::vector<std::string> files(count);
  parallel_for(count, [&](int index) {
    Random random(0, index);
    const int kind = index % kinds;
    files[index] =
        encode_jpeg(draw_picture(classes[kind].kinds.front(), static_cast<Backdrop>(kind), random), quality);
  });
  return files;
}

}  // namespace

Dataset list_negatives(const Path& folder) {
  constexpr std::size_t most = 500;
  if (!is_directory(folder)) throw Error("--negatives names {}, which is not a folder", folder.string());
  Dataset negatives = list_images({folder});
  if (negatives.items.empty()) throw Error("--negatives names {}, which has no images", folder.string());
  Rows sample(std::min(most, negatives.items.size()));
  for (std::size_t index = 0; index < sample.size(); ++index)
    sample[index] = static_cast<int>(index * negatives.items.size() / sample.size());
  negatives.items = take(negatives.items, sample);
  return negatives;
}

Matrix embed_negatives(Dataset negatives, Embedder& embedder, const Progress& progress) {
  if (negatives.items.empty()) return embedder.embed_pictures(drawn_negatives());
  Matrix vectors = embedder.embed_images(negatives);
  if (negatives.items.empty()) {
    throw Error("no image of --negatives could be read; the last, {}: {}", negatives.skipped.back().path,
                negatives.skipped.back().reason);
  }
  report_skipped(negatives, progress);
  return vectors;
}

}  // namespace fieldmark
