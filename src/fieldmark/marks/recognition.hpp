#pragma once

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/lexicon.hpp"

namespace fieldmark {

/// The subject that each class shows, with its slots. Classes share a subject unless another fits one of them
/// clearly better, and get the general one where none fits.
Vocabulary recognise_subjects(const MatrixView& vectors, const Examples& examples, const Lexicon& lexicon,
                              const EmbedPhrases& embed);

}  // namespace fieldmark
