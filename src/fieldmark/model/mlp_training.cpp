#include <algorithm>
#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/model/mlp_inputs.hpp"

// A step has two phases. The first is split by rows of the batch: all but the first layer's sums, and the
// errors. The second is split by strips of units: Adam, and the first layer's sums for the next batch while
// its weights are in the cache. Each number is summed by one task in one order, so threads change no bit.

namespace fieldmark {
namespace {

constexpr std::size_t shard_rows = 16;
constexpr std::size_t most_weights = 100'000'000;
constexpr std::size_t fewest_weights_for_threads = 40'000;

/// A layer as it learns. Each array runs strip by strip, and a strip's last weights are its biases.
struct LearningLayer {
  LearningLayer(int input_count, int unit_count, std::size_t batch_size)
      : inputs(input_count),
        units(unit_count),
        strips((units + strip_width - 1) / strip_width),
        batch(batch_size),
        weights(strips * (inputs + 1)),
        moments(weights.size()),
        sums(strips * batch),
        errors(sums.size()),
        active(batch, units + 1),
        columns(inputs + 1, batch) {}

  [[nodiscard]] std::size_t start(std::size_t strip) const { return strip * (inputs + 1); }
  float& weight(int input, int unit) {
    return weights[start(unit / strip_width) + input].values[unit % strip_width];
  }

  void forward(std::size_t strip, std::span<const SparseRow> rows, std::size_t first) {
    sum_forward(rows, &weights[start(strip)], &sums[strip * batch + first]);
  }

  void descend_strip(std::size_t strip, const AdamStep& step) {
    descend(columns.rows(), &errors[strip * batch], step, &weights[start(strip)], &moments[start(strip)]);
  }

  int inputs;
  int units;
  std::size_t strips;
  std::size_t batch;
  std::vector<UnitStrip> weights;
  std::vector<AdamMoments> moments;
  std::vector<UnitStrip> sums;
  std::vector<UnitStrip> errors;  ///< The loss's gradient at `sums`.
  SparseBatch active;             ///< The ReLU of `sums`.
  SparseBatch columns;            ///< Of the layer's inputs.
};

struct Batch {
  std::vector<SparseRow> rows;
  std::vector<int> labels;
};

/// Softmax less the truth. Odds under 1 in 500 million count as 0, which keeps denormal numbers out.
void set_output_errors(LearningLayer& layer, std::size_t row, int label, float share) {
  constexpr float least_exponent = -20;
  const auto at = [&](std::vector<UnitStrip>& strips, int unit) -> float& {
    return strips[unit / strip_width * layer.batch + row].values[unit % strip_width];
  };
  float highest = at(layer.sums, 0);
  for (int unit = 1; unit < layer.units; ++unit) highest = std::max(highest, at(layer.sums, unit));
  float total = 0;
  for (int unit = 0; unit < layer.units; ++unit) {
    const float exponent = at(layer.sums, unit) - highest;
    total += at(layer.errors, unit) = exponent < least_exponent ? 0 : std::exp(exponent);
  }
  at(layer.errors, label) -= total;
  for (int unit = 0; unit < layer.units; ++unit) at(layer.errors, unit) *= share / total;
}

class Learner {
 public:
  Learner(const std::vector<int>& sizes, std::size_t batch_size, Random& random) {
    layers_.reserve(sizes.size() - 1);
    std::size_t weights = 0;
    for (std::size_t index = 1; index < sizes.size(); ++index) {
      LearningLayer& layer = layers_.emplace_back(sizes[index - 1], sizes[index], batch_size);
      weights += layer.weights.size() * strip_width;
      // A linear model has no symmetry to break, and random weights would stay in it as noise.
      if (sizes.size() > 2) randomise(layer, random);
    }
    uses_threads_ = weights >= fewest_weights_for_threads && thread_count() > 1;
  }

  void start(const Batch& batch) {
    run(layers_[0].strips, [&](int strip) { layers_[0].forward(strip, batch.rows, 0); });
  }

  /// `batch` is what `start` was given, or the `next` of the step before.
  void step(const Batch& batch, const Batch& next, const AdamStep& adam) {
    const std::size_t size = batch.rows.size();
    run(1 + (size + shard_rows - 1) / shard_rows, [&](int task) {
      if (task == 0) return layers_[0].columns.set_to_columns_of(batch.rows);
      const std::size_t first = (task - 1) * shard_rows;
      find_errors(batch, first, std::min(shard_rows, size - first));
    });
    // Alternating, so that each half of the tasks has half of the first layer, which is most of the work.
    run(2 * std::max<std::size_t>(layers_[0].strips, 2), [&](std::size_t task) {
      if (task % 2 == 0) return descend_first(task / 2, next, adam);
      if (task == 1) descend_upper(1, 2, size, adam);
      if (task == 3) descend_upper(2, layers_.size(), size, adam);
    });
  }

  /// The weights of the constant columns, which `varying` leaves out, are 0.
  std::vector<MlpLayer> result(const Rows& varying, Eigen::Index input_count) {
    std::vector<MlpLayer> learnt(layers_.size());
    for (std::size_t index = 0; index < layers_.size(); ++index) {
      LearningLayer& layer = layers_[index];
      learnt[index] = {Matrix::Zero(index == 0 ? input_count : layer.inputs, layer.units),
                       RowVector(layer.units)};
      for (int unit = 0; unit < layer.units; ++unit) {
        for (int input = 0; input < layer.inputs; ++input)
          learnt[index].weights(index == 0 ? varying[input] : input, unit) = layer.weight(input, unit);
        learnt[index].bias[unit] = layer.weight(layer.inputs, unit);
      }
    }
    return learnt;
  }

 private:
  /// Glorot's uniform weights.
  static void randomise(LearningLayer& layer, Random& random) {
    const double limit = std::sqrt(6.0 / (layer.inputs + layer.units));
    for (int input = 0; input < layer.inputs; ++input) {
      for (int unit = 0; unit < layer.units; ++unit)
        layer.weight(input, unit) = static_cast<float>(random.uniform(-limit, limit));
    }
  }

  void run(std::size_t count, const std::function<void(int)>& task) const {
    if (uses_threads_) return parallel_for(count, task);
    for (std::size_t index = 0; index < count; ++index) task(static_cast<int>(index));
  }

  void find_errors(const Batch& batch, std::size_t first, std::size_t count) {
    for (std::size_t index = 1; index < layers_.size(); ++index) {
      LearningLayer& below = layers_[index - 1];
      for (std::size_t row = first; row < first + count; ++row)
        below.active.set_to_relu(row, &below.sums[row], below.batch, below.units);
      for (std::size_t strip = 0; strip < layers_[index].strips; ++strip)
        layers_[index].forward(strip, below.active.rows().subspan(first, count), first);
    }
    for (std::size_t row = first; row < first + count; ++row)
      set_output_errors(layers_.back(), row, batch.labels[row], 1 / static_cast<float>(batch.rows.size()));
    for (std::size_t index = layers_.size() - 1; index > 0; --index)
      pass_back(layers_[index], layers_[index - 1], first, count);
  }

  static void pass_back(const LearningLayer& layer, LearningLayer& below, std::size_t first,
                        std::size_t count) {
    for (std::size_t strip = 0; strip < below.strips; ++strip)
      std::fill_n(&below.errors[strip * below.batch + first], count, UnitStrip());
    for (std::size_t strip = 0; strip < layer.strips; ++strip)
      add_backward(below.active.rows().subspan(first, count), &layer.weights[layer.start(strip)],
                   &layer.errors[strip * layer.batch + first], &below.errors[first], below.batch);
  }

  void descend_first(std::size_t strip, const Batch& next, const AdamStep& adam) {
    if (strip >= layers_[0].strips) return;
    layers_[0].descend_strip(strip, adam);
    layers_[0].forward(strip, next.rows, 0);
  }

  void descend_upper(std::size_t first, std::size_t end, std::size_t rows, const AdamStep& adam) {
    for (std::size_t index = first; index < std::min(end, layers_.size()); ++index) {
      LearningLayer& layer = layers_[index];
      layer.columns.set_to_columns_of(layers_[index - 1].active.rows().first(rows));
      for (std::size_t strip = 0; strip < layer.strips; ++strip) layer.descend_strip(strip, adam);
    }
  }

  std::vector<LearningLayer> layers_;
  bool uses_threads_ = false;
};

/// Deals each epoch's shuffled rows into batches of nearly one size, so that none is a noisy remainder.
class Dealer {
 public:
  Dealer(const ScaledInputs& inputs, const MlpLesson& lesson, std::size_t batch_size)
      : inputs_(&inputs),
        lesson_(&lesson),
        order_(all_rows(lesson.rows.size())),
        random_(lesson.seed, 1),
        batches_((order_.size() + batch_size - 1) / batch_size) {}

  [[nodiscard]] std::size_t batches() const { return batches_; }

  void deal(Batch& batch) {
    const std::size_t number = dealt_++ % batches_;
    if (number == 0) random_.shuffle(order_);
    batch.rows.clear();
    batch.labels.clear();
    for (std::size_t place = number * order_.size() / batches_;
         place < (number + 1) * order_.size() / batches_; ++place) {
      batch.rows.push_back(inputs_->rows[order_[place]]);
      batch.labels.push_back(lesson_->labels[lesson_->rows[order_[place]]]);
    }
  }

 private:
  const ScaledInputs* inputs_;
  const MlpLesson* lesson_;
  Rows order_;
  Random random_;
  std::size_t batches_;
  std::size_t dealt_ = 0;
};

void check_lesson(const MatrixView& inputs, const MlpLesson& lesson) {
  if (lesson.classes < 2) throw Error("training needs two classes or more, and there is {}", lesson.classes);
  if (lesson.rows.empty()) throw Error("there are no rows to train on");
  if (std::ssize(lesson.labels) != inputs.rows())
    throw Error("{} labels were given for {} rows", lesson.labels.size(), inputs.rows());
  for (const int row : lesson.rows) {
    if (row < 0 || row >= inputs.rows() || lesson.labels[row] < 0 || lesson.labels[row] >= lesson.classes)
      throw Error("row {} is to be trained on, but has none of the {} classes", row, lesson.classes);
  }
}

std::vector<int> layer_sizes(Eigen::Index inputs, const MlpOptions& options, int classes) {
  std::vector<int> sizes = options.hidden_sizes();
  sizes.insert(sizes.begin(), static_cast<int>(inputs));
  sizes.push_back(classes);
  std::size_t weights = 0;
  for (std::size_t index = 1; index < sizes.size(); ++index)
    weights += std::size_t{1} * sizes[index - 1] * sizes[index];
  if (weights > most_weights)
    throw Error(
        "the model would have {} weights, and the limit is 100 million; use fewer inputs, or a smaller "
        "--hidden",
        weights);
  return sizes;
}

}  // namespace

Mlp train_mlp(const MatrixView& inputs, const MlpLesson& lesson, const MlpOptions& options,
              const Progress& progress) {
  options.check();
  check_lesson(inputs, lesson);
  std::vector<int> sizes = layer_sizes(inputs.cols(), options, lesson.classes);
  const ScaledInputs scaled = scale_inputs(inputs, lesson);
  sizes[0] = static_cast<int>(scaled.varying.size());
  const std::size_t batch_size = std::min<std::size_t>(options.batch_size, lesson.rows.size());
  Random random(lesson.seed);
  Learner learner(sizes, batch_size, random);
  Dealer dealer(scaled, lesson, batch_size);

  const std::size_t epochs = options.epochs_for(lesson.rows.size());
  const std::size_t steps = epochs * dealer.batches();
  const double first_rate = options.first_rate();
  const double penalty = options.l2 / static_cast<double>(lesson.rows.size());
  Tally tally(progress, "Training", epochs);
  Batch batch;
  Batch next;
  dealer.deal(batch);
  learner.start(batch);
  for (std::size_t step = 0; step < steps; ++step) {
    dealer.deal(next);
    const auto done = static_cast<double>(step);
    learner.step(batch, next, {first_rate * (1 - done / static_cast<double>(steps)), done + 1, penalty});
    std::swap(batch, next);
    if ((step + 1) % dealer.batches() == 0) tally.add(1);
  }
  Mlp mlp{scaled.centre, scaled.scale, learner.result(scaled.varying, inputs.cols())};
  if (!std::ranges::all_of(mlp.layers, [](const MlpLayer& layer) {
        return layer.weights.allFinite() && layer.bias.allFinite();
      }))
    throw Error("training overflowed; the inputs must be finite, and a lower --learning-rate may help");
  return mlp;
}

}  // namespace fieldmark
