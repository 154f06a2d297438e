#include "fieldmark/marks/appearance.hpp"

#include <algorithm>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

float quantile(std::vector<float> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

std::vector<bool> Appearance::unlike_every_class(const MatrixView& images) const {
  std::vector<char> unlike(images.rows());  // Threads cannot share a vector of bits.
  each_batch(images.rows(), centres.rows(), [&](ExampleBatch batch) {
    const Matrix cosines = row_products(images.middleRows(batch.first, batch.count), centres);
    for (int row = 0; row < cosines.rows(); ++row)
      unlike[batch.first + row] = (1 - cosines.row(row).array() > reach.transpose().array()).all() ? 1 : 0;
  });
  return {unlike.begin(), unlike.end()};
}

// Distances are to the centre of the class's other individuals, as a new image's would be. In units of the
// class's median they are pooled over the classes, since one small class says little about its own tail.
Appearance learn_appearance(const MatrixView& vectors, const Examples& examples) {
  Appearance appearance{examples.class_means(vectors), Vector(examples.class_count)};
  std::vector<float> relative;
  const auto members = rows_by_group(examples.labels, examples.class_count);
  for (int label = 0; label < examples.class_count; ++label) {
    std::vector<float> distances;
    for (const int row : members[label]) {
      const RowVector others = appearance.centres.row(label) * examples.class_sizes[label] - vectors.row(row);
      distances.push_back(1 - others.normalized().dot(vectors.row(row)));
    }
    appearance.reach[label] = std::max(quantile(distances, 0.5), 1e-4F);
    for (const float distance : distances) relative.push_back(distance / appearance.reach[label]);
  }
  appearance.reach *= std::max(quantile(relative, 0.99), 2.0F);
  normalize_rows(appearance.centres);
  return appearance;
}

}  // namespace fieldmark
