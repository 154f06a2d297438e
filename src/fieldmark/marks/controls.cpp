#include "fieldmark/marks/controls.hpp"

#include <array>
#include <cmath>

#include "fieldmark/base/random.hpp"
#include "fieldmark/base/tally.hpp"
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

constexpr std::array probe_ridges{1.0F, 0.2F, 0.04F, 0.008F, 0.0016F, 0.0003F};

/// Logits from all the coordinates of some rows of `vectors`, less `mean`.
class DenseModel : public LinearModel {
 public:
  DenseModel(const MatrixView& vectors, const Rows& rows, const RowVector& mean)
      : features_(rows.size(), vectors.cols() + 1) {
    features_.col(0).setOnes();
    for (Eigen::Index index = 0; index < features_.rows(); ++index)
      features_.row(index).tail(vectors.cols()) = vectors.row(rows[index]) - mean;
  }

  [[nodiscard]] Matrix logits(const Matrix& parameters, ExampleBatch batch) const override {
    return row_products(features_in(batch), parameters).transpose();
  }

  [[nodiscard]] Matrix pull_back(const Matrix& gradient, ExampleBatch batch) const override {
    return column_products(features_in(batch), Matrix(gradient.transpose())).transpose();
  }

  /// The diagonal.
  [[nodiscard]] Matrix hessian_parts(const Matrix& curvature, ExampleBatch batch) const override {
    return product(curvature, Matrix(features_in(batch).cwiseAbs2()));
  }

  [[nodiscard]] std::function<Matrix(const Matrix&)> preconditioner(const Matrix& parts,
                                                                    float ridge) const override {
    const Matrix diagonal = parts.array() + ridge;
    return [diagonal](const Matrix& residual) -> Matrix { return residual.cwiseQuotient(diagonal); };
  }

 private:
  [[nodiscard]] MatrixView features_in(ExampleBatch batch) const {
    return features_.middleRows(batch.first, batch.count);
  }

  Matrix features_;
};

struct ProbeFit {
  Matrix parameters;
  float ridge = 0;
};

/// The penalty is eased, each fit starting from the last, until the loss on a quarter of the rows stops
/// falling.
ProbeFit tune_probe(const MatrixView& vectors, const RowVector& mean, const Examples& examples,
                    std::uint64_t seed, Tally& tally) {
  std::vector<int> sides = deal_folds(examples, 4, seed);
  for (int& side : sides) side = side == 0 ? 1 : 0;
  const std::vector<Rows> rows = rows_by_group(sides, 2);
  const DenseModel learning(vectors, rows[0], mean);
  const DenseModel checking(vectors, rows[1], mean);
  const Examples learned = examples.subset(rows[0]);
  const Examples checked = examples.subset(rows[1]);

  ProbeFit best{Matrix::Zero(examples.class_count, vectors.cols() + 1)};
  double best_loss = std::numeric_limits<double>::infinity();
  for (std::size_t tried = 0; tried < probe_ridges.size(); ++tried) {
    Matrix parameters = fit_softmax(learning, learned, probe_ridges[tried], best.parameters);
    const double loss = cross_entropy(all_logits(checking, parameters, checked), checked);
    if (loss > 0.98 * best_loss) {
      tally.add(probe_ridges.size() - tried);
      break;
    }
    best = {std::move(parameters), probe_ridges[tried]};
    best_loss = loss;
    tally.add(1);
  }
  return best;
}

}  // namespace

ControlClassifier learn_nonsense(const MatrixView& vectors, const Examples& examples,
                                 const std::string& subject, int marks, const EmbedPhrases& embed,
                                 const Progress& progress) {
  const Matrix words = embed(nonsense_prompts(subject));
  const Rows numbers = all_rows(words.rows());
  std::vector<Candidate> all(numbers.size());
  for (const int word : numbers) all[word].phrase = word;
  const SelectionRules rules{.marks = marks,
                             .candidates = std::vector(examples.class_count, all),
                             .clash = [](int /*first*/, int /*second*/) { return false; }};
  const auto report = [&](double share) {
    progress.step({"Trying nonsense words", std::lround(100 * share), 100});
  };
  report(0);
  return [words, selected = select_marks(row_products(words, vectors), examples, rules, report)](
             const MatrixView& images) { return class_scores(selected, row_products(words, images)); };
}

ControlClassifier learn_probe(const MatrixView& vectors, const Examples& examples, std::uint64_t seed,
                              const Progress& progress) {
  Tally tally(progress, "Fitting a linear probe", probe_ridges.size() + 1);
  const RowVector mean = vectors.colwise().mean();
  const ProbeFit tuned = tune_probe(vectors, mean, examples, seed, tally);
  const Matrix parameters = fit_softmax(DenseModel(vectors, all_rows(vectors.rows()), mean), examples,
                                        tuned.ridge, tuned.parameters);
  tally.add(1);
  return [mean, parameters](const MatrixView& images) {
    return DenseModel(images, all_rows(images.rows()), mean).logits(parameters, {.count = images.rows()});
  };
}

}  // namespace fieldmark
