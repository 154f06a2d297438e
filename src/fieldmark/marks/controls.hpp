#pragma once

#include <cstdint>
#include <string>

#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/senses.hpp"

namespace fieldmark {

// Two classifiers to hold the marks against. Each learns from `vectors` and gives logits: a row per class and
// a column per row of `unseen`.

/// The same selection from made-up words, with no truth rule: what accuracy alone is worth.
Matrix nonsense_logits(const MatrixView& vectors, const Examples& examples, const MatrixView& unseen,
                       const std::string& subject, int marks, const EmbedPhrases& embed);

/// Logistic regression on the whole vectors, with its penalty tuned on a part of `vectors`: the ceiling.
Matrix probe_logits(const MatrixView& vectors, const Examples& examples, const MatrixView& unseen,
                    std::uint64_t seed);

}  // namespace fieldmark
