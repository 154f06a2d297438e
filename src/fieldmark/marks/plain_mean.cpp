#include "fieldmark/marks/plain_mean.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

/// Logits from one weight that all classes share. It has no use for the bias beside that weight.
class ScaleModel : public LinearModel {
 public:
  explicit ScaleModel(const Matrix& scores) : scores_(&scores) {}

  [[nodiscard]] Matrix logits(const Matrix& parameters, ExampleBatch batch) const override {
    return parameters(0, 1) * scores_->middleCols(batch.first, batch.count);
  }

  [[nodiscard]] Matrix pull_back(const Matrix& gradient, ExampleBatch batch) const override {
    const Matrix scores = scores_->middleCols(batch.first, batch.count);
    return Matrix{{0.0F, gradient.cwiseProduct(scores).sum()}};
  }

  [[nodiscard]] Matrix hessian_parts(const Matrix& /*curvature*/, ExampleBatch /*batch*/) const override {
    return {};
  }

  [[nodiscard]] std::function<Matrix(const Matrix&)> preconditioner(const Matrix& /*parts*/,
                                                                    float /*ridge*/) const override {
    return [](const Matrix& residual) { return residual; };
  }

 private:
  const Matrix* scores_;
};

std::string filled_in(std::string sentence, const std::string& phrase) {
  return sentence.replace(sentence.find("{}"), 2, phrase);
}

std::vector<std::string> prompts_for(std::span<const std::string> phrases, const PromptTemplates& templates) {
  std::vector<std::string> prompts;
  prompts.reserve(phrases.size() * templates.size());
  for (const std::string& phrase : phrases) {
    for (const std::string& sentence : templates) prompts.push_back(filled_in(sentence, phrase));
  }
  return prompts;
}

}  // namespace

PromptTemplates photo_templates() {
  return {"a photo of {}.", "a close up photo of {}.", "a cropped photo of {}.", "a blurry photo of {}.",
          "a picture of something with {}."};
}

EmbedPhrases averaged_over(PromptTemplates templates, EmbedPhrases embed) {
  if (templates.empty()) return embed;
  return [templates = std::move(templates), embed = std::move(embed)](std::span<const std::string> phrases) {
    const Matrix each = embed(prompts_for(phrases, templates));
    Matrix means(std::ssize(phrases), each.cols());
    for (Eigen::Index row = 0; row < means.rows(); ++row)
      means.row(row) = each.middleRows(row * std::ssize(templates), std::ssize(templates)).colwise().mean();
    return means;
  };
}

float fit_logit_scale(const Matrix& scores, const Examples& examples) {
  // Both are in units of the scores' spread. The ridge keeps the scale finite where the classes are apart,
  // and the floor keeps it positive where the scores are no better than chance.
  constexpr float ridge = 0.2F;
  constexpr float least_scale = 0.05F;
  Matrix centred = scores.rowwise() - scores.colwise().mean();
  const float spread = std::max(std::sqrt(centred.cwiseAbs2().mean()), 1e-4F);
  centred /= spread;
  return std::max(fit_softmax(ScaleModel(centred), examples, ridge, Matrix::Zero(1, 2))(0, 1), least_scale) /
         spread;
}

Classifier plain_mean_classifier(const std::vector<PhraseList>& lists, const EmbedPhrases& embed,
                                 const MatrixView& vectors, const Examples& examples, float scale) {
  PhraseList phrases;
  for (const PhraseList& list : lists) phrases.insert(phrases.end(), list.begin(), list.end());
  const Matrix embedded = embed(phrases);
  const RowVector average_phrase = embedded.colwise().mean();
  const RowVector average_image = examples.weights * vectors / examples.weights.sum();
  Classifier classifier(lists.size());
  int row = 0;
  for (std::size_t label = 0; label < lists.size(); ++label) {
    for (const std::string& phrase : lists[label]) {
      const RowVector vector = embedded.row(row++);
      classifier[label].marks.push_back({.text = phrase,
                                         .prompt = phrase,
                                         .weight = 1 / static_cast<float>(lists[label].size()),
                                         .average = vector.dot(average_image),
                                         .vector = vector,
                                         .contrast = vector - average_phrase});
    }
  }
  if (scale == 0) scale = fit_logit_scale(class_scores(classifier, vectors), examples);
  for (MarkedClass& marked : classifier) {
    for (Mark& mark : marked.marks) mark.weight *= scale;
  }
  return classifier;
}

float logit_scale_of(const Classifier& classifier) {
  for (const MarkedClass& marked : classifier) {
    if (!marked.marks.empty()) return marked.marks.front().weight * static_cast<float>(marked.marks.size());
  }
  return 1;
}

// Each prompt keeps the phrase's average, since only their sum is ever used.
Classifier spelled_out(const Classifier& classifier, const PromptTemplates& templates,
                       const EmbedPhrases& embed) {
  if (templates.empty()) return classifier;
  Classifier spelled = classifier;
  for (MarkedClass& marked : spelled) {
    for (const Mark& mark : std::exchange(marked.marks, {})) {
      const std::vector<std::string> prompts = prompts_for({&mark.text, 1}, templates);
      const Matrix vectors = embed(prompts);
      for (int row = 0; row < vectors.rows(); ++row) {
        Mark& piece = marked.marks.emplace_back(mark);
        piece.prompt = prompts[row];
        piece.weight /= static_cast<float>(templates.size());
        piece.vector = vectors.row(row);
      }
    }
  }
  return spelled;
}

}  // namespace fieldmark
