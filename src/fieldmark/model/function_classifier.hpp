#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "fieldmark/model/predictor.hpp"

namespace fieldmark {

/// The caller's own way from inputs to scores.
class PredictionFunction : public Portable {
 public:
  /// A row of scores for each row of `inputs`, which holds `shape` in C order. `columns` names a table's
  /// values, and is otherwise empty.
  [[nodiscard]] virtual Matrix scores(const MatrixView& inputs, const std::vector<std::int64_t>& shape,
                                      const std::vector<std::string>& columns) const = 0;

  /// The class of each score, where that is known.
  [[nodiscard]] virtual std::vector<std::string> class_names() const = 0;
};

/// Makes a `PredictionFunction` again from its packed bytes.
using FunctionReviver = std::function<std::shared_ptr<const PredictionFunction>(std::string_view)>;

/// A function as a classifier, whose scores stand for logits. It has no layers. The function is never called
/// twice at once, nor again once it has failed.
class FunctionClassifier : public Predictor {
 public:
  /// Calls the function on `sample`, to learn how many scores it gives.
  FunctionClassifier(std::shared_ptr<const PredictionFunction> function, InputForm input,
                     std::vector<std::string> columns, const MatrixView& sample);

  /// From what `packed` gave. This one is called after a failure too, since it may serve several jobs.
  FunctionClassifier(std::string_view packed, const FunctionReviver& revive);

  [[nodiscard]] const InputForm& input() const override { return input_; }
  [[nodiscard]] int class_count() const override { return class_count_; }

  /// A lone score is called "score".
  [[nodiscard]] const std::vector<std::string>& class_names() const override { return class_names_; }

  [[nodiscard]] ForwardPass forward(const MatrixView& inputs,
                                    const std::vector<ModelLayer>& layers) const override;
  [[nodiscard]] std::string packed() const override;

 private:
  [[nodiscard]] Matrix checked_scores(const MatrixView& inputs) const;

  std::shared_ptr<const PredictionFunction> function_;
  InputForm input_;
  std::vector<std::string> columns_;
  int class_count_ = 0;
  std::vector<std::string> class_names_;
  bool outlives_failures_ = false;
  mutable std::mutex turn_;
  mutable std::exception_ptr failure_;
};

}  // namespace fieldmark
