#pragma once

#include <string>

#include "fieldmark/marks/evolution_options.hpp"

namespace fieldmark {

/// What only `--search paper` takes.
struct PaperOptions : EvolutionOptions {
  std::string negatives;
  std::string templates = "none";

  static void fields(auto& self, auto&& visit) {
    visit("negatives", self.negatives,
          "Paper's search: a folder of unrelated images to pre-train against; by default they are drawn");
    visit("templates", self.templates,
          "Paper's search: none, photo, or a file of lines such as \"a photo of {}\" to average scores over");
    visit("prompt-length", self.prompt_length, "Paper's search: how many earlier lists a mutation sees");
    visit("completions", self.completions, "Paper's search: how many mutants a class gets in a generation");
    visit("bank-size", self.bank_size, "Paper's search: how many classifiers it starts from");
    visit("pretraining", self.pretraining, "Paper's search: the most generations for each class on its own");
    visit("generations", self.generations, "Paper's search: the most generations for the classes together");
    visit("patience", self.patience, "Paper's search: end a stage after this many generations of no gain");
    visit("sampling-temperature", self.sampling_temperature,
          "Paper's search: lower draws better classifiers; 0 follows the bank, and the authors used 1");
    visit("logit-scale", self.logit_scale,
          "Paper's search: what turns mean cosines into logits; 0 fits it, and the authors used 14.3");
  }

  bool operator==(const PaperOptions&) const = default;

  void check() const;
};

}  // namespace fieldmark
