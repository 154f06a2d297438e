#include "fieldmark/model/function_classifier.hpp"

#include <utility>

#include "fieldmark/base/parcel.hpp"
#include "fieldmark/base/stopping.hpp"

namespace fieldmark {

FunctionClassifier::FunctionClassifier(std::shared_ptr<const PredictionFunction> function, InputForm input,
                                       std::vector<std::string> columns, const MatrixView& sample)
    : function_(std::move(function)),
      input_(std::move(input)),
      columns_(std::move(columns)),
      class_names_(function_->class_names()) {
  class_count_ = static_cast<int>(checked_scores(sample).cols());
  if (std::ssize(class_names_) != class_count_) class_names_.clear();
  if (class_count_ == 1) class_names_ = {"score"};
}

FunctionClassifier::FunctionClassifier(std::string_view packed, const FunctionReviver& revive)
    : outlives_failures_(true) {
  ParcelReader parcel(packed);
  function_ = revive(parcel.text());
  input_ = unpacked_form(parcel.text());
  class_count_ = parcel.value<int>();
  while (!parcel.at_end()) columns_.emplace_back(parcel.text());
}

std::string FunctionClassifier::packed() const {
  ParcelWriter parcel;
  parcel.text(function_->packed()).text(packed_form(input_)).value(class_count_);
  for (const std::string& column : columns_) parcel.text(column);
  return parcel.finish();
}

Matrix FunctionClassifier::checked_scores(const MatrixView& inputs) const {
  Matrix scores = function_->scores(inputs, input_.shape, columns_);
  if (scores.rows() != inputs.rows() || scores.cols() == 0) {
    throw Error("the function gave {} x {} scores for {} inputs, but must give a row for each", scores.rows(),
                scores.cols(), inputs.rows());
  }
  if (class_count_ > 0 && scores.cols() != class_count_)
    throw Error("the function gave {} scores for each input, and then {}", class_count_, scores.cols());
  return scores;
}

ForwardPass FunctionClassifier::forward(const MatrixView& inputs,
                                        const std::vector<ModelLayer>& /*layers*/) const {
  const std::scoped_lock lock(turn_);
  if (failure_) std::rethrow_exception(failure_);
  throw_if_stopped();
  try {
    return {checked_scores(inputs)};
  } catch (...) {
    if (!outlives_failures_) failure_ = std::current_exception();
    throw;
  }
}

}  // namespace fieldmark
