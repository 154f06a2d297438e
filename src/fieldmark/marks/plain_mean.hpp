#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/senses.hpp"

namespace fieldmark {

// The paper's kind of classifier: a class's score is the plain mean of its phrases' cosines.

/// The phrases of one class.
using PhraseList = std::vector<std::string>;

/// Sentences with a {} for a phrase. Scores are averaged over them; with none, the phrase stands alone.
using PromptTemplates = std::vector<std::string>;

/// A few ways to speak of a photo, after those that CLIP's authors found to help.
PromptTemplates photo_templates();

/// `embed`, with each phrase's vector the mean over `templates`. That is shorter than a unit vector.
EmbedPhrases averaged_over(PromptTemplates templates, EmbedPhrases embed);

/// The factor that makes the best logits of `scores`, which has a row per class and a column per example.
float fit_logit_scale(const Matrix& scores, const Examples& examples);

/// No bias, and each mark weighs `scale` / the length of its list. A `scale` of 0 is fitted on `vectors`.
Classifier plain_mean_classifier(const std::vector<PhraseList>& lists, const EmbedPhrases& embed,
                                 const MatrixView& vectors, const Examples& examples, float scale = 0);

/// The factor between the scores of such a classifier and mean cosines.
float logit_scale_of(const Classifier& classifier);

/// The same scores from a mark for each phrase and template, so that each has the very prompt that is scored.
Classifier spelled_out(const Classifier& classifier, const PromptTemplates& templates,
                       const EmbedPhrases& embed);

}  // namespace fieldmark
