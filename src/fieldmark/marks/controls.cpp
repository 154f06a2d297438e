#include "fieldmark/marks/controls.hpp"

#include "fieldmark/base/random.hpp"
#include "fieldmark/marks/selection.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "fieldmark/marks/subject.hpp"

namespace fieldmark {
namespace {

/// About as many as a subject has phrases, and the same on every run, so that they are encoded once.
std::vector<std::string> nonsense_prompts(const std::string& subject) {
  constexpr std::string_view consonants = "bdfgklmnprstvz";
  constexpr std::string_view vowels = "aeiou";
  Random random(0);
  std::vector<std::string> prompts(128);
  for (std::string& prompt : prompts) {
    std::string word;
    for (int letter = 0; letter < 7; ++letter) {
      const auto letters = letter % 2 == 0 ? consonants : vowels;
      word += letters[random.below(letters.size())];
    }
    prompt = Slot().prompt_for(subject, word);
  }
  return prompts;
}

/// Logits from all the coordinates of centred vectors.
class DenseModel : public LinearModel {
 public:
  DenseModel(const MatrixView& vectors, const RowVector& mean)
      : features_(vectors.rows(), vectors.cols() + 1) {
    features_.col(0).setOnes();
    features_.rightCols(vectors.cols()) = vectors.rowwise() - mean;
  }

  [[nodiscard]] Matrix logits(const Matrix& parameters) const override {
    return row_products(features_, parameters).transpose();
  }

  [[nodiscard]] Matrix pull_back(const Matrix& gradient) const override {
    return column_products(features_, Matrix(gradient.transpose())).transpose();
  }

  [[nodiscard]] std::function<Matrix(const Matrix&)> preconditioner(const Matrix& curvature,
                                                                    float ridge) const override {
    const Matrix diagonal = product(curvature, Matrix(features_.cwiseAbs2())).array() + ridge;
    return [diagonal](const Matrix& residual) -> Matrix { return residual.cwiseQuotient(diagonal); };
  }

 private:
  Matrix features_;
};

}  // namespace

Matrix nonsense_logits(const MatrixView& vectors, const Examples& examples, const MatrixView& unseen,
                       const std::string& subject, int marks, const EmbedPhrases& embed) {
  const Matrix words = embed(nonsense_prompts(subject));
  std::vector<Candidate> all;
  for (const int word : all_rows(words.rows())) all.push_back({word});
  const SelectionRules rules{.marks = marks,
                             .candidates = std::vector(examples.class_count, all),
                             .clash = [](int /*first*/, int /*second*/) { return false; }};
  return class_scores(select_marks(row_products(words, vectors), examples, rules),
                      row_products(words, unseen));
}

Matrix probe_logits(const MatrixView& vectors, const Examples& examples, const MatrixView& unseen,
                    std::uint64_t seed) {
  std::vector<int> sides = deal_folds(examples, 4, seed);
  for (int& side : sides) side = side == 0 ? 1 : 0;
  const std::vector<Rows> rows = rows_by_group(sides, 2);
  const RowVector mean = vectors.colwise().mean();
  const DenseModel learning(take_rows(vectors, rows[0]), mean);
  const DenseModel checking(take_rows(vectors, rows[1]), mean);
  const Examples learned = examples.subset(rows[0]);
  const Examples checked = examples.subset(rows[1]);

  // The penalty is eased, each fit starting from the last, until the checking loss stops falling.
  Matrix best = Matrix::Zero(examples.class_count, vectors.cols() + 1);
  double best_loss = std::numeric_limits<double>::infinity();
  float best_ridge = 0;
  for (const float ridge : {1.0F, 0.2F, 0.04F, 0.008F, 0.0016F, 0.0003F}) {
    Matrix parameters = fit_softmax(learning, learned, ridge, best);
    const double loss = cross_entropy(checking.logits(parameters), checked);
    if (loss > 0.98 * best_loss) break;
    std::tie(best, best_loss, best_ridge) = std::tuple(std::move(parameters), loss, ridge);
  }
  return DenseModel(unseen, mean).logits(fit_softmax(DenseModel(vectors, mean), examples, best_ridge, best));
}

}  // namespace fieldmark
