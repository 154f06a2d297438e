#include "fieldmark/study/subclasses/naming.hpp"

namespace fieldmark {

FoundMarks name_groups(const std::vector<Rows>& groups, const Inputs& inputs, const Words& words) {
  constexpr std::size_t sample_size = 200;
  Rows rows;
  std::vector<int> labels;
  for (int group = 0; group < std::ssize(groups); ++group) {
    const Rows members = inputs.in_hash_order(groups[group]);
    rows.insert(rows.end(), members.begin(),
                members.begin() + std::min<std::ptrdiff_t>(sample_size, std::ssize(members)));
    labels.resize(rows.size(), group);
  }
  Matrix vectors = take_rows(inputs.embedded(), rows);
  const std::vector<int> individuals = take(inputs.individuals, rows);
  const Senses senses = inputs.senses(rows);

  // The groups get one subject between them, or a name would only say which subject each was taken for.
  Vocabulary vocabulary =
      words.vocabulary(vectors, {std::vector<int>(rows.size()), individuals, 1}, senses.phrases);
  vocabulary.subject_of_class.assign(groups.size(), 0);
  const int count = static_cast<int>(groups.size());
  const SearchOptions options{
      .marks = 3, .least_contrast = 0.3F, .context_merit = 1, .budget = 16 * count, .seed = inputs.seed};
  return find_marks(std::move(vectors), {labels, individuals, count}, vocabulary, senses, options);
}

}  // namespace fieldmark
