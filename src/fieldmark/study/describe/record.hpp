#pragma once

#include <string>
#include <vector>

#include "fieldmark/study/describe/description.hpp"

namespace fieldmark {

// What result.json records of how a description was found.

/// The generations of the search, thinned to a few of each stage.
Json history_json(const std::vector<Generation>& history);

Json search_json(const Words& words, const Description& description);

/// The language model, and what was asked of it.
Json llm_json(const Description& description);

/// What the reader should know, in whole sentences.
std::vector<std::string> description_notes(const Words& words, const Description& description);

}  // namespace fieldmark
