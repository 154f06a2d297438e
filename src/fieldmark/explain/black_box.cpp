#include "fieldmark/explain/black_box.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/random.hpp"

namespace fieldmark {
namespace {

constexpr int usual_segments = 50;
constexpr int fewest_pixels_in_segment = 4;
constexpr int samples_per_segment = 10;
constexpr int fewest_usual_samples = 200;
constexpr int most_lime_segments = 4096;
constexpr int most_samples = 100'000;
constexpr Eigen::Index values_per_batch = 2'000'000;

// The width of the kernel over cosine distance that the authors of LIME use for images.
constexpr double kernel_width = 0.25;

/// The segments of one input that differ from the baseline. Hiding any other would change nothing.
class Occluder {
 public:
  Occluder(const BlackBox& model, const RowVector& input, int target, const BlackBoxOptions& options)
      : model_(&model), input_(&input), target_(target) {
    if (model.baseline.size() != input.size())
      throw Error("an input has {} values, but the baseline has {}", input.size(), model.baseline.size());
    const Segmentation parts =
        model.picture ? segment_picture(input, *model.picture, segments_for(*model.picture, options))
                      : segment_columns(static_cast<int>(input.size()));
    segments_ = rows_by_group(parts.segments, parts.count);
    const auto differs = [&](int place) { return input[place] != model.baseline[place]; };
    std::erase_if(segments_, [&](const Rows& places) { return std::ranges::none_of(places, differs); });
  }

  [[nodiscard]] int count() const { return static_cast<int>(segments_.size()); }

  /// The score of each of `copies` copies, in which the segments that `is_hidden(copy, segment)` picks are
  /// hidden.
  [[nodiscard]] Vector scores(int copies, const auto& is_hidden) const {
    const auto batch =
        static_cast<int>(std::clamp<Eigen::Index>(values_per_batch / input_->size(), 1, copies));
    Vector scores(copies);
    Matrix inputs;
    for (int first = 0; first < copies; first += batch) {
      inputs = input_->replicate(std::min(batch, copies - first), 1);
      for (int row = 0; row < inputs.rows(); ++row) {
        for (int segment = 0; segment < count(); ++segment) {
          if (is_hidden(first + row, segment)) hide(segment, inputs.row(row));
        }
      }
      scores.segment(first, inputs.rows()) = predict(inputs);
    }
    return scores;
  }

  [[nodiscard]] RowVector spread(const Vector& effects) const {
    RowVector attributions = RowVector::Zero(input_->size());
    for (int segment = 0; segment < count(); ++segment) {
      const float share = effects[segment] / static_cast<float>(segments_[segment].size());
      for (const int place : segments_[segment]) attributions[place] = share;
    }
    return attributions;
  }

 private:
  static int segments_for(const PictureShape& shape, const BlackBoxOptions& options) {
    if (options.segments != 0) return options.segments;
    return std::clamp(shape.width * shape.height / fewest_pixels_in_segment, 1, usual_segments);
  }

  void hide(int segment, Eigen::Ref<RowVector> copy) const {
    for (const int place : segments_[segment]) copy[place] = model_->baseline[place];
  }

  [[nodiscard]] Vector predict(const Matrix& inputs) const {
    const Matrix scores = model_->predict(inputs);
    if (scores.rows() != inputs.rows() || target_ < 0 || target_ >= scores.cols())
      throw Error("the model gave {} x {} scores for {} inputs, and score {} of each is to be explained",
                  scores.rows(), scores.cols(), inputs.rows(), target_);
    if (!scores.col(target_).allFinite()) throw Error("the model gave a score that is not finite");
    return scores.col(target_);
  }

  const BlackBox* model_;
  const RowVector* input_;
  int target_;
  std::vector<Rows> segments_;
};

int lime_samples(int segments, const BlackBoxOptions& options) {
  if (segments > most_lime_segments)
    throw Error("lime takes at most {} segments or columns, not {}; loo takes any number", most_lime_segments,
                segments);
  if (options.samples == 0) return std::max(fewest_usual_samples, samples_per_segment * segments);
  if (options.samples < 2 || options.samples > most_samples)
    throw UsageError("--samples is {}, but must be from 2 to {}", options.samples, most_samples);
  return options.samples;
}

/// 1 where a segment is shown, as each is in half the copies. The first copy is the input itself.
Matrix draw_masks(int samples, int segments, std::uint64_t seed) {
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

/// Weighted least squares with an intercept. The faint ridge only settles what too few samples leave open.
Vector fit_slopes(Matrix shown, Vector scores) {
  constexpr double ridge = 1e-3;
  const Eigen::ArrayXf distances = 1 - shown.rowwise().mean().array().sqrt();
  const Vector weights = (-distances.square() / static_cast<float>(2 * kernel_width * kernel_width)).exp();
  scores.array() -= scores[0];  // First, or a large common part would round the differences away.
  scores.array() -= weights.dot(scores) / weights.sum();
  shown.rowwise() -= (weights.transpose() * shown / weights.sum()).eval();
  shown.array().colwise() *= weights.array().sqrt();
  scores.array() *= weights.array().sqrt();
  Eigen::MatrixXd normal = column_products(shown, shown).cast<double>();
  normal.diagonal().array() += ridge;
  const Vector moments = shown.transpose() * scores;
  return normal.llt().solve(moments.cast<double>()).cast<float>();
}

}  // namespace

RowVector explain_by_lime(const BlackBox& model, const RowVector& input, int target,
                          const BlackBoxOptions& options, std::uint64_t seed) {
  const Occluder occluder(model, input, target, options);
  if (occluder.count() == 0) return RowVector::Zero(input.size());
  Matrix shown = draw_masks(lime_samples(occluder.count(), options), occluder.count(), seed);
  Vector scores = occluder.scores(static_cast<int>(shown.rows()),
                                  [&](int copy, int segment) { return shown(copy, segment) == 0; });
  return occluder.spread(fit_slopes(std::move(shown), std::move(scores)));
}

RowVector explain_by_leaving_out(const BlackBox& model, const RowVector& input, int target,
                                 const BlackBoxOptions& options) {
  const Occluder occluder(model, input, target, options);
  const int count = occluder.count();
  const Vector scores = occluder.scores(count + 1, std::equal_to<>());  // The last copy hides nothing.
  return occluder.spread(scores[count] - scores.head(count).array());
}

}  // namespace fieldmark
