#include "fieldmark/encoder/token_tower.hpp"

#include <openvino/op/parameter.hpp>

#include <algorithm>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/encoder/text_network.hpp"
#include "fieldmark/explain/backward.hpp"

namespace fieldmark {
namespace {

std::shared_ptr<ov::Model> float_graph(const TextModel& model, Eigen::Index positions) {
  const auto words =
      std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::PartialShape{-1, positions, model.width});
  return std::make_shared<ov::Model>(ov::OutputVector{model.graph(words, Arithmetic::float32)},
                                     ov::ParameterVector{words});
}

/// The gradient of `directions` · unit(outputs) at `outputs`, row by row. Spare outputs get zeros.
Matrix through_unit_length(const Matrix& outputs, const MatrixView& directions) {
  Matrix seed = Matrix::Zero(outputs.rows(), outputs.cols());
  for (int row = 0; row < directions.rows(); ++row) {
    const RowVector unit = outputs.row(row).normalized();
    seed.row(row) = (directions.row(row) - unit.dot(directions.row(row)) * unit) / outputs.row(row).norm();
  }
  return seed;
}

class TokenNetwork : public TokenTower {
 public:
  TokenNetwork(const TextModel& model, int length)
      : length_(length),
        lead_(model.tokenizer->lead()),
        // Short phrases share a pass, or reading the weights would take longer than multiplying by them.
        batch_(model.padded ? 1 : 4),
        frame_(model.embeddings(model.tokenizer->framed(std::vector(length, 0), model.positions))),
        jacobian_(*float_graph(model, frame_.rows()), batch_) {
    std::vector<std::string> words(model.vocabulary);
    parallel_for(words.size(), [&](int id) { words[id] = model.tokenizer->word(id); });
    Rows ids = all_rows(words.size());
    std::erase_if(ids, [&](int id) { return words[id].empty(); });
    if (ids.empty()) throw Error("none of the encoder's tokens is a word by itself");
    words_ = take(words, ids);
    embeddings_ = model.embeddings(ids);
  }

  [[nodiscard]] const std::vector<std::string>& words() const override { return words_; }
  [[nodiscard]] const Matrix& embeddings() const override { return embeddings_; }
  [[nodiscard]] int positions() const override { return static_cast<int>(frame_.rows()); }

  Matrix gradient(const Matrix& tokens, const Matrix& directions) override {
    const Eigen::Index size = length_ * tokens.cols();
    const Eigen::Map<const Matrix> phrases(tokens.data(), directions.rows(), size);
    Matrix gradients(tokens.rows(), tokens.cols());
    Eigen::Map<Matrix> by_phrase(gradients.data(), directions.rows(), size);
    parallel_for((phrases.rows() + batch_ - 1) / batch_, [&](int pass) {
      const Eigen::Index first = Eigen::Index{pass} * batch_;
      const Eigen::Index count = std::min<Eigen::Index>(batch_, phrases.rows() - first);
      Matrix inputs = Eigen::Map<const RowVector>(frame_.data(), frame_.size()).replicate(batch_, 1);
      inputs.block(0, lead_ * tokens.cols(), count, size) = phrases.middleRows(first, count);
      const Matrix found = jacobian_.gradient(inputs, [&](const Matrix& outputs) {
        return through_unit_length(outputs, directions.middleRows(first, count));
      });
      by_phrase.middleRows(first, count) = found.block(0, lead_ * tokens.cols(), count, size);
    });
    return gradients;
  }

 private:
  int length_;
  int lead_;
  int batch_;
  Matrix frame_;  ///< The embeddings of a phrase with its start, end and padding.
  VectorJacobian jacobian_;
  std::vector<std::string> words_;
  Matrix embeddings_;
};

}  // namespace

std::shared_ptr<TokenTower> compile_token_tower(const TextModel& model, int length) {
  if (const int room = model.tokenizer->room(model.positions); length > room)
    throw Error("the encoder reads {} tokens of a phrase, so phrases of {} cannot be sought", room, length);
  return std::make_shared<TokenNetwork>(model, length);
}

}  // namespace fieldmark
