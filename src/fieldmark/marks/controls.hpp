#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/senses.hpp"

namespace fieldmark {

/// A classifier to hold the marks against. It gives logits: a row per class and a column per image.
using ControlClassifier = std::function<Matrix(const MatrixView&)>;

/// The same selection from made-up words, with no truth rule: what accuracy alone is worth.
ControlClassifier learn_nonsense(const MatrixView& vectors, const Examples& examples,
                                 const std::string& subject, int marks, const EmbedPhrases& embed,
                                 const Progress& progress = {});

/// Logistic regression on the whole vectors, with its penalty tuned on a part of `vectors`: the ceiling.
ControlClassifier learn_probe(const MatrixView& vectors, const Examples& examples, std::uint64_t seed,
                              const Progress& progress = {});

}  // namespace fieldmark
