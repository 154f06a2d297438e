#include "fieldmark/explain/black_box.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/base/tally.hpp"

namespace fieldmark {
namespace {

constexpr int usual_segments = 50;
constexpr int fewest_pixels_in_segment = 4;
constexpr int samples_per_segment = 10;
constexpr int fewest_usual_samples = 200;
constexpr int most_lime_segments = 4096;
constexpr int most_samples = 100'000;
constexpr Eigen::Index values_per_batch = 2'000'000;
constexpr Eigen::Index most_batch_rows = 8192;

// The width of the kernel over cosine distance that the authors of LIME use for images.
constexpr double kernel_width = 0.25;

int segments_for(const PictureShape& shape, const BlackBoxOptions& options) {
  if (options.segments != 0) return options.segments;
  return std::clamp(shape.width * shape.height / fewest_pixels_in_segment, 1, usual_segments);
}

/// Leave-one-out's last copy hides nothing.
Eigen::Index copies_for(Eigen::Index segments, const BlackBoxOptions& options) {
  if (options.method == BlackBoxMethod::leave_one_out) return segments + 1;
  if (options.samples == 0)
    return std::max<Eigen::Index>(fewest_usual_samples, samples_per_segment * segments);
  if (options.samples < 2 || options.samples > most_samples)
    throw UsageError("--samples is {}, but must be from 2 to {}", options.samples, most_samples);
  return options.samples;
}

Eigen::Index batch_rows(const BlackBox& model) {
  return std::clamp<Eigen::Index>(values_per_batch / model.baseline.size(), 1, most_batch_rows);
}

/// 1 where a segment is shown, as each is in half the copies. The first copy is the input itself.
Matrix draw_masks(Eigen::Index samples, int segments, std::uint64_t seed) {
  if (segments > most_lime_segments)
    throw Error("lime takes at most {} segments or columns, not {}; loo takes any number", most_lime_segments,
                segments);
  constexpr int bits_per_draw = 30;
  Random random(seed);
  Matrix shown(samples, segments);
  unsigned bits = 0;
  for (Eigen::Index index = 0; index < shown.size(); ++index, bits >>= 1U) {
    if (index % bits_per_draw == 0) bits = random.below(std::size_t{1} << bits_per_draw);
    shown(index) = static_cast<float>(bits & 1U);
  }
  shown.row(0).setOnes();
  return shown;
}

/// Weighted least squares with an intercept. The faint ridge only settles what too few samples leave open. It
/// is relative, since the weights of copies that hide a lone segment are tiny.
Vector fit_slopes(Matrix shown, Vector scores) {
  constexpr double ridge = 1e-4;
  constexpr double least_ridge = 1e-12;
  const Eigen::ArrayXf distances = 1 - shown.rowwise().mean().array().sqrt();
  const Vector weights = (-distances.square() / static_cast<float>(2 * kernel_width * kernel_width)).exp();
  scores.array() -= scores[0];  // First, or a large common part would round the differences away.
  scores.array() -= weights.dot(scores) / weights.sum();
  shown.rowwise() -= (weights.transpose() * shown / weights.sum()).eval();
  shown.array().colwise() *= weights.array().sqrt();
  scores.array() *= weights.array().sqrt();
  Eigen::MatrixXd normal = column_products(shown, shown).cast<double>();
  normal.diagonal().array() += std::max(ridge * normal.diagonal().mean(), least_ridge);
  const Vector moments = shown.transpose() * scores;
  return normal.llt().solve(moments.cast<double>()).cast<float>();
}

/// The altered copies of one input, and their scores.
class Occlusions {
 public:
  Occlusions(const BlackBox& model, RowVector input, int target, std::uint64_t seed,
             const BlackBoxOptions& options)
      : baseline_(&model.baseline), input_(std::move(input)), target_(target) {
    const Segmentation parts =
        model.picture ? segment_picture(input_, *model.picture, segments_for(*model.picture, options))
                      : segment_columns(static_cast<int>(input_.size()));
    segments_ = rows_by_group(parts.segments, parts.count);
    // Hiding a segment that equals the baseline would change nothing.
    const auto differs = [&](int place) { return input_[place] != model.baseline[place]; };
    std::erase_if(segments_, [&](const Rows& places) { return std::ranges::none_of(places, differs); });
    if (segments_.empty()) return;
    scores_.resize(copies_for(count(), options));
    if (options.method == BlackBoxMethod::lime) shown_ = draw_masks(copies(), count(), seed);
  }

  [[nodiscard]] Eigen::Index copies() const { return scores_.size(); }

  void write(Eigen::Index copy, Eigen::Ref<RowVector> values) const {
    values = input_;
    for (int segment = 0; segment < count(); ++segment) {
      if (is_lime() ? shown_(copy, segment) != 0 : copy != segment) continue;
      for (const int place : segments_[segment]) values[place] = (*baseline_)[place];
    }
  }

  void record(Eigen::Index copy, const Eigen::Ref<const RowVector>& scores) {
    if (target_ < 0 || target_ >= scores.size())
      throw Error("the model gave {} scores, and score {} is to be explained", scores.size(), target_);
    if (!std::isfinite(scores[target_]))
      throw Error("the model gave a score that is not finite, for an input with some parts hidden");
    scores_[copy] = scores[target_];
  }

  [[nodiscard]] RowVector attributions() && {
    RowVector attributions = RowVector::Zero(input_.size());
    if (segments_.empty()) return attributions;
    const Vector effects = is_lime() ? fit_slopes(std::move(shown_), std::move(scores_))
                                     : Vector(scores_[count()] - scores_.head(count()).array());
    for (int segment = 0; segment < count(); ++segment) {
      const float share = effects[segment] / static_cast<float>(segments_[segment].size());
      for (const int place : segments_[segment]) attributions[place] = share;
    }
    return attributions;
  }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(segments_.size()); }
  [[nodiscard]] bool is_lime() const { return shown_.size() > 0; }

  const RowVector* baseline_;
  RowVector input_;
  int target_;
  std::vector<Rows> segments_;
  Matrix shown_;
  Vector scores_;
};

/// Has the model score every copy of each input, in full batches.
void score_copies(const BlackBox& model, std::vector<Occlusions>& inputs) {
  std::vector<std::pair<Occlusions*, Eigen::Index>> copies;
  for (Occlusions& input : inputs) {
    for (Eigen::Index copy = 0; copy < input.copies(); ++copy) copies.emplace_back(&input, copy);
  }
  Matrix batch;
  for (std::span rest(copies); !rest.empty(); rest = rest.subspan(batch.rows())) {
    batch.resize(std::min(batch_rows(model), std::ssize(rest)), model.baseline.size());
    for (int row = 0; row < batch.rows(); ++row) rest[row].first->write(rest[row].second, batch.row(row));
    const Matrix scores = model.predict(batch);
    if (scores.rows() != batch.rows())
      throw Error("the model gave {} rows of scores for {} inputs", scores.rows(), batch.rows());
    for (int row = 0; row < batch.rows(); ++row) rest[row].first->record(rest[row].second, scores.row(row));
  }
}

}  // namespace

int inputs_per_batch(const BlackBox& model, const BlackBoxOptions& options) {
  const Eigen::Index segments =
      model.picture ? std::max(1, segments_for(*model.picture, options)) : model.baseline.size();
  return std::max(1, static_cast<int>(batch_rows(model) / copies_for(segments, options)));
}

Matrix explain_black_box(const BlackBox& model, const MatrixView& inputs, std::span<const int> targets,
                         std::span<const std::uint64_t> seeds, const BlackBoxOptions& options,
                         const Progress& progress) {
  if (model.baseline.size() != inputs.cols())
    throw Error("an input has {} values, but the baseline has {}", inputs.cols(), model.baseline.size());
  const Rows rows = all_rows(inputs.rows());
  const auto groups = blocks_of(rows, inputs_per_batch(model, options));
  Matrix attributions(inputs.rows(), inputs.cols());
  Tally tally(progress, "Explaining", rows.size());
  parallel_for(groups.size(), [&](int number) {
    const std::span<const int> group = groups[number];
    std::vector<Occlusions> occlusions;
    occlusions.reserve(group.size());
    for (const int row : group)
      occlusions.emplace_back(model, inputs.row(row), targets[row], seeds[row], options);
    score_copies(model, occlusions);
    for (std::size_t index = 0; index < group.size(); ++index)
      attributions.row(group[index]) = std::move(occlusions[index]).attributions();
    tally.add(group.size());
  });
  return attributions;
}

}  // namespace fieldmark
