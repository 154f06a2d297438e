#include "fieldmark/marks/parts.hpp"

#include <fmt/core.h>

#include <cmath>

namespace fieldmark {
namespace {

/// Blurs each row, a square map, by half a cell: single cells are noisy, and parts are not.
Matrix blurred(const Matrix& maps) {
  const auto side = std::lround(std::sqrt(maps.cols()));
  Matrix kernel = Matrix::Zero(maps.cols(), maps.cols());
  for (int cell = 0; cell < kernel.rows(); ++cell) {
    for (int other = 0; other < kernel.cols(); ++other) {
      const auto down = cell / side - other / side;
      const auto across = cell % side - other % side;
      const auto squared = down * down + across * across;
      if (squared <= 2) kernel(cell, other) = std::exp(-2.0F * static_cast<float>(squared));
    }
    kernel.row(cell) /= kernel.row(cell).sum();
  }
  return row_products(maps, kernel);
}

Matrix standardised(Matrix maps) {
  for (auto map : maps.rowwise()) map.array() -= map.mean();
  normalize_rows(maps);
  return maps * std::sqrt(static_cast<float>(maps.cols()));
}

}  // namespace

PartFinder::PartFinder(const std::string& subject, const std::vector<std::string>& parts,
                       const EmbedPhrases& embed) {
  std::vector<std::string> prompts;
  prompts.reserve(parts.size() + 2);
  for (const auto& part : parts) prompts.push_back(fmt::format("the {} of {}", part, subject));
  prompts.insert(prompts.end(), {subject, "background"});
  prompts_ = embed(prompts);
}

Matrix PartFinder::find(const Matrix& regions) const {
  const Eigen::Index subject = prompts_.rows() - 2;
  const Matrix matches = blurred(row_products(prompts_, regions));
  const RowVector foreground = standardised(matches.row(subject) - matches.row(subject + 1));
  // A part is where its name fits better than the other parts' names do, on the subject.
  Matrix evidence = 2 * standardised(matches.topRows(subject + 1).rowwise() -
                                     matches.topRows(subject + 1).colwise().mean());
  evidence.rowwise() += foreground;
  evidence.row(subject) = foreground;
  evidence.conservativeResize(subject + 2, Eigen::NoChange);
  evidence.row(subject + 1) = -foreground;
  Matrix found = product(Matrix(evidence.array().exp()), regions);
  normalize_rows(found);
  return found;
}

}  // namespace fieldmark
