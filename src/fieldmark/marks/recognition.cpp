#include "fieldmark/marks/recognition.hpp"

#include <algorithm>
#include <map>

namespace fieldmark {
namespace {

// Both are in standard deviations of a class's scores over all subjects, most of which are plainly wrong.
constexpr float least_fit = 2.2F;
constexpr float clear_lead = 1;

/// A row per class and a column per subject: how far the subject's best caption stands out in the class's
/// images.
Matrix subject_fits(const MatrixView& vectors, const Examples& examples, const Lexicon& lexicon,
                    const EmbedPhrases& embed) {
  std::vector<std::string> captions;
  for (const Subject& subject : lexicon.subjects)
    captions.insert(captions.end(), subject.looks_like.begin(), subject.looks_like.end());
  const Matrix scores = row_products(vectors, embed(captions));
  Matrix best(scores.rows(), std::ssize(lexicon.subjects));
  for (Eigen::Index subject = 0, first = 0; subject < best.cols(); ++subject) {
    const auto count = std::ssize(lexicon.subjects[subject].looks_like);
    best.col(subject) = scores.middleCols(first, count).rowwise().maxCoeff();
    first += count;
  }
  Matrix fits = examples.class_means(best);
  for (auto fit : fits.rowwise()) fit.array() -= fit.mean();
  normalize_rows(fits);
  return fits * std::sqrt(static_cast<float>(fits.cols()));
}

/// Takes subjects one by one, each the one that suits the most classes that have none yet. -1 where none
/// fits.
std::vector<int> cover(const Matrix& fits) {
  std::vector<int> chosen(fits.rows(), -1);
  const Vector bars = fits.rowwise().maxCoeff().array() - clear_lead;
  Rows open = all_rows(fits.rows());
  while (!open.empty()) {
    RowVector appeal = RowVector::Zero(fits.cols());
    for (const int label : open) appeal += (fits.row(label).array() - bars[label]).max(0.0F).sqrt().matrix();
    int subject = 0;
    appeal.maxCoeff(&subject);
    Rows suited;
    std::ranges::copy_if(open, std::back_inserter(suited),
                         [&](int label) { return fits(label, subject) >= bars[label]; });
    std::erase_if(open, [&](int label) { return fits(label, subject) >= bars[label]; });
    if (take_rows(fits, suited).col(subject).mean() < least_fit) continue;
    for (const int label : suited) chosen[label] = subject;
  }
  return chosen;
}

}  // namespace

Vocabulary recognise_subjects(const MatrixView& vectors, const Examples& examples, const Lexicon& lexicon,
                              const EmbedPhrases& embed) {
  Vocabulary vocabulary{.context = lexicon.context, .small_parts = lexicon.small_parts};
  std::map<int, int> places;
  for (const int subject : cover(subject_fits(vectors, examples, lexicon, embed))) {
    const auto [place, is_new] = places.try_emplace(subject, places.size());
    if (is_new) vocabulary.subjects.push_back(subject < 0 ? lexicon.general : lexicon.subjects[subject]);
    vocabulary.subject_of_class.push_back(place->second);
  }
  return vocabulary;
}

}  // namespace fieldmark
