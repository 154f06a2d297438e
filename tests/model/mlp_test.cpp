#include "fieldmark/model/mlp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fieldmark/base/parallel.hpp"
#include "support/matrices.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

struct Task {
  Matrix inputs;
  std::vector<int> labels;
  int classes = 0;

  [[nodiscard]] Mlp train(const MlpOptions& options, std::size_t first_rows, std::uint64_t seed = 0) const {
    return train_mlp(inputs, {labels, all_rows(first_rows), classes, false, seed}, options);
  }
};

/// The class is whether the first two columns have the same sign, which no line can tell.
Task crossed(int rows, int columns) {
  Random random(1);
  Task task{normal_matrix(rows, columns, random), std::vector<int>(rows), 2};
  for (int row = 0; row < rows; ++row)
    task.labels[row] = task.inputs(row, 0) * task.inputs(row, 1) > 0 ? 1 : 0;
  return task;
}

/// Full-batch Adam with an L2 penalty in float64, from the textbook. A layer is a row of weights for each
/// input, then the bias.
class PlainTrainer {
 public:
  using Values = std::vector<double>;

  explicit PlainTrainer(const Mlp& start) : start_(&start) {
    layers_.reserve(start.layers.size());
    for (const MlpLayer& layer : start.layers) {
      const Values weights = flat(layer);
      layers_.push_back({static_cast<std::size_t>(layer.bias.size()), weights, Values(weights.size()),
                         Values(weights.size()), Values(weights.size())});
    }
  }

  static Values flat(const MlpLayer& layer) {
    Values values(layer.weights.data(), layer.weights.data() + layer.weights.size());
    values.insert(values.end(), layer.bias.data(), layer.bias.data() + layer.bias.size());
    return values;
  }

  [[nodiscard]] const Values& weights(std::size_t layer) const { return layers_[layer].weights; }

  void step(const Task& task, double rate, int number) {
    for (int row = 0; row < task.inputs.rows(); ++row) add_gradient(task, row);
    for (Layer& layer : layers_) {
      for (std::size_t place = 0; place < layer.weights.size(); ++place) {
        const double gradient = (std::exchange(layer.gradient[place], 0) + layer.weights[place]) /
                                static_cast<double>(task.labels.size());
        layer.mean[place] = 0.9 * layer.mean[place] + 0.1 * gradient;
        layer.square[place] = 0.999 * layer.square[place] + 0.001 * gradient * gradient;
        layer.weights[place] -= rate * layer.mean[place] / (1 - std::pow(0.9, number)) /
                                (std::sqrt(layer.square[place] / (1 - std::pow(0.999, number))) + 1e-8);
      }
    }
  }

 private:
  struct Layer {
    std::size_t units;
    Values weights, gradient, mean, square;
  };

  void add_gradient(const Task& task, int row) {
    std::vector<Values> seen(layers_.size() + 1);
    for (int column = 0; column < task.inputs.cols(); ++column)
      seen[0].push_back((task.inputs(row, column) - start_->centre[column]) * start_->scale[column]);
    for (std::size_t index = 0; index < layers_.size(); ++index) {
      const Layer& layer = layers_[index];
      if (index > 0)
        std::ranges::replace_if(
            seen[index], [](double sum) { return sum < 0; }, 0.0);
      seen[index].push_back(1);
      seen[index + 1].resize(layer.units);
      for (std::size_t place = 0; place < layer.weights.size(); ++place)
        seen[index + 1][place % layer.units] += seen[index][place / layer.units] * layer.weights[place];
    }
    Values errors = seen.back();
    for (double& error : errors) error = std::exp(error);
    const double total = std::accumulate(errors.begin(), errors.end(), 0.0);
    for (double& error : errors) error /= total;
    errors[task.labels[row]] -= 1;
    for (std::size_t index = layers_.size(); index-- > 0;)
      errors = pass_back(layers_[index], seen[index], errors);
  }

  static Values pass_back(Layer& layer, const Values& inputs, const Values& errors) {
    Values earlier(inputs.size());
    for (std::size_t place = 0; place < layer.weights.size(); ++place) {
      const std::size_t input = place / layer.units;
      layer.gradient[place] += inputs[input] * errors[place % layer.units];
      if (inputs[input] > 0) earlier[input] += layer.weights[place] * errors[place % layer.units];
    }
    return earlier;
  }

  const Mlp* start_;
  std::vector<Layer> layers_;
};

TEST(Mlp, TakesTheStepsOfPlainAdam) {
  constexpr int steps = 6;
  Task task = crossed(70, 5);
  task.classes = 67;  // As the sizes below, this ends inside a second strip of units.
  for (int row = 0; row < 70; ++row) task.labels[row] = row % task.classes;
  task.inputs.col(4).tail(50).setZero();
  for (const char* hidden : {"70,65,3", "9", "none"}) {
    const Mlp start = task.train({hidden, 1, 70, 1e-30}, 70);
    PlainTrainer plain(start);
    for (int step = 0; step < steps; ++step) plain.step(task, 0.01 * (1 - 1.0 * step / steps), step + 1);
    const Mlp trained = task.train({hidden, steps, 70, 0.01}, 70);
    for (std::size_t layer = 0; layer < trained.layers.size(); ++layer)
      EXPECT_THAT(PlainTrainer::flat(trained.layers[layer]),
                  testing::Pointwise(testing::DoubleNear(2e-4), plain.weights(layer)))
          << hidden;
  }
}

TEST(Mlp, LearnsFromColumnsOfAnyScale) {
  Task task = crossed(600, 3);
  task.inputs.col(0) = task.inputs.col(0).array() * 5 + 2000;
  task.inputs.col(1) *= 1e-6F;
  task.inputs.col(2).setConstant(7);
  const Mlp mlp = task.train({}, 400);
  const std::vector<int> predicted = mlp.classify(task.inputs);
  EXPECT_GT(std::ranges::count_if(all_rows(200),
                                  [&](int row) { return predicted[400 + row] == task.labels[400 + row]; }),
            188);
  EXPECT_TRUE(mlp.layers[0].weights.row(2).isZero(0));
}

TEST(Mlp, FoldingGivesTheSameLogits) {
  Task task = crossed(40, 4);
  task.inputs.array() = task.inputs.array() * 3 + 10;
  const Mlp mlp = task.train({.hidden = "none"}, 40);
  EXPECT_TRUE((Mlp{.layers = {mlp.folded_first_layer()}})
                  .logits(task.inputs)
                  .isApprox(mlp.logits(task.inputs), 1e-4F));
}

TEST(Mlp, DependsOnTheSeedAndTheTrainingRowsAlone) {
  Task task = crossed(300, 200);
  const MlpOptions options{.epochs = 3, .batch_size = 50};
  const Matrix probes = task.inputs.topRows(5);
  const Matrix expected = task.train(options, 230).logits(probes);
  EXPECT_FALSE(task.train(options, 230, 1).logits(probes) == expected);
  task.inputs.bottomRows(70).setConstant(1e9F);
  task.labels.back() = -1;
  with_threads(1, [&] { EXPECT_TRUE(task.train(options, 230).logits(probes) == expected); });
}

TEST(Mlp, RefusesWhatCannotBeLearnt) {
  Task task = crossed(8, 2);
  const auto training = [&](const MlpOptions& options) {
    return [&task, options] { return task.train(options, 8); };
  };
  for (const char* hidden : {"", "0", "8,", "8,,8", "8x8", "-1", "99999999999"})
    EXPECT_THAT(training({hidden}), fails_with("--hidden")) << hidden;
  EXPECT_THAT(training({"16000,16000"}), fails_with("the limit is 100 million"));
  EXPECT_THAT(training({.epochs = -1}), fails_with("--epochs"));
  EXPECT_THAT(training({.batch_size = 0}), fails_with("--batch-size"));
  EXPECT_THAT(training({.learning_rate = std::nan("")}), fails_with("--learning-rate"));
  task.inputs(3, 1) = INFINITY;
  EXPECT_THAT(training({.epochs = 1}), fails_with("must be finite"));
  task.inputs.setOnes();
  EXPECT_THAT(training({}), fails_with("nothing to learn from"));
}

}  // namespace
}  // namespace fieldmark
