#include "fieldmark/model/mlp.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

constexpr int most_units = 16'384;
constexpr std::size_t most_hidden_layers = 16;
constexpr int largest_batch = 1024;
constexpr int most_epochs = 100'000;

Matrix apply_layers(const Mlp& mlp, const MatrixView& inputs, std::size_t depth) {
  Matrix values = inputs;
  if (mlp.scale.size() > 0) values = (values.rowwise() - mlp.centre).array().rowwise() * mlp.scale.array();
  for (std::size_t index = 0; index < depth; ++index) {
    values = product(values, mlp.layers[index].weights).rowwise() + mlp.layers[index].bias;
    if (index + 1 < mlp.layers.size()) values = values.cwiseMax(0);
  }
  return values;
}

/// Calls `take`, on every thread, with the first row of each short run of `inputs` and its activations.
void apply_in_blocks(const Mlp& mlp, const MatrixView& inputs, std::size_t depth,
                     const std::function<void(Eigen::Index, const Matrix&)>& take) {
  constexpr Eigen::Index block_rows = 256;
  if (inputs.cols() != mlp.layers[0].weights.rows())
    throw Error("a model of {} inputs cannot take rows of {} values", mlp.layers[0].weights.rows(),
                inputs.cols());
  parallel_for((inputs.rows() + block_rows - 1) / block_rows, [&](int block) {
    const Eigen::Index first = block * block_rows;
    take(first,
         apply_layers(mlp, inputs.middleRows(first, std::min(block_rows, inputs.rows() - first)), depth));
  });
}

}  // namespace

void MlpOptions::check() const {
  if (hidden_sizes().size() > most_hidden_layers)
    throw UsageError("--hidden lists more than {} layers, the limit", most_hidden_layers);
  if (epochs < 0 || epochs > most_epochs)
    throw UsageError("--epochs is {}, but must be from 0 to {}", epochs, most_epochs);
  if (batch_size < 1 || batch_size > largest_batch)
    throw UsageError("--batch-size is {}, but must be from 1 to {}", batch_size, largest_batch);
  if (std::isnan(learning_rate) || learning_rate < 0 || learning_rate > 1)
    throw UsageError("--learning-rate is {}, but must be from 0 to 1", learning_rate);
  if (!std::isfinite(l2) || l2 < 0) throw UsageError("--l2 is {}, but must be 0 or more", l2);
}

std::vector<int> MlpOptions::hidden_sizes() const {
  std::vector<int> sizes;
  if (hidden == "none") return sizes;
  for (std::size_t start = 0, end = 0; end < hidden.size() || sizes.empty(); start = end + 1) {
    end = std::min(hidden.find(',', start), hidden.size());
    const std::string text = tidy_spaces(hidden.substr(start, end - start));
    const char* stop = std::from_chars(text.data(), text.data() + text.size(), sizes.emplace_back()).ptr;
    if (stop != text.data() + text.size() || sizes.back() < 1 || sizes.back() > most_units)
      throw UsageError(R"(--hidden is "{}", but must be none, or sizes from 1 to {}, as in 128,128,64)",
                       hidden, most_units);
  }
  return sizes;
}

double MlpOptions::first_rate() const {
  if (learning_rate > 0) return learning_rate;
  // A linear model's weights have further to go, with no other layer to multiply them.
  return hidden_sizes().empty() ? 0.02 : 0.002;
}

int MlpOptions::epochs_for(std::size_t rows) const {
  // Few rows need many passes for Adam to get anywhere, and many rows need few.
  constexpr double steps_per_root = 18;
  constexpr double fewest_steps = 500;
  constexpr int fewest_epochs = 3;
  if (epochs > 0) return epochs;
  const auto count = static_cast<double>(std::max<std::size_t>(rows, 1));
  const double steps = std::max(fewest_steps, steps_per_root * std::sqrt(count));
  return std::max(fewest_epochs, static_cast<int>(std::ceil(steps / std::ceil(count / batch_size))));
}

Matrix Mlp::activations(const MatrixView& inputs, std::size_t depth) const {
  if (depth < 1 || depth > layers.size())
    throw Error("a model of {} layers cannot give layer {}", layers.size(), depth);
  Matrix result(inputs.rows(), layers[depth - 1].weights.cols());
  apply_in_blocks(*this, inputs, depth, [&](Eigen::Index first, const Matrix& values) {
    result.middleRows(first, values.rows()) = values;
  });
  return result;
}

MlpLayer Mlp::folded_first_layer() const {
  MlpLayer folded = layers.front();
  if (scale.size() == 0) return folded;
  folded.weights.array().colwise() *= scale.transpose().array();
  folded.bias -= product(centre, folded.weights);
  return folded;
}

std::vector<int> Mlp::classify(const MatrixView& inputs) const {
  std::vector<int> classes(inputs.rows());
  apply_in_blocks(*this, inputs, layers.size(), [&](Eigen::Index first, const Matrix& scores) {
    for (Eigen::Index row = 0; row < scores.rows(); ++row) scores.row(row).maxCoeff(&classes[first + row]);
  });
  return classes;
}

}  // namespace fieldmark
