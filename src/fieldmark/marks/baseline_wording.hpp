#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/plain_mean.hpp"

namespace fieldmark {

// The phrases of the baselines that know the class names.

/// Labels as words: "001.Black_footed_Albatross" gives "Black footed Albatross". A leading number goes only
/// if every label has one and the names stay different without it.
std::vector<std::string> spoken_names(const std::vector<std::string>& labels);

// Each of these gives several ways to word one baseline, the published one first. A way has a list for each
// class. `subject` is as in "a bird".

using BaselineWordings = std::vector<std::vector<PhraseList>>;

BaselineWordings name_wordings(const std::vector<std::string>& names, const std::string& subject);
BaselineWordings attribute_wordings(const std::vector<PhraseList>& attributes, const std::string& subject);

/// Classification by description, after Menon and Vondrick: "Bobolink, which has a black face".
BaselineWordings description_wordings(const std::vector<std::string>& names,
                                      const std::vector<PhraseList>& attributes, const std::string& subject);

/// The way whose plain means get the most examples right; the first of equals.
std::vector<PhraseList> best_wording(const BaselineWordings& wordings, const EmbedPhrases& embed,
                                     const MatrixView& vectors, const Examples& examples);

}  // namespace fieldmark
