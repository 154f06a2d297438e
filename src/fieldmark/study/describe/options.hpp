#pragma once

#include "fieldmark/marks/search_options.hpp"
#include "fieldmark/study/describe/llm_options.hpp"
#include "fieldmark/study/describe/paper_options.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct DescribeOptions {
  int marks = SearchOptions().marks;
  double strictness = SearchOptions().strictness;
  std::string subject;
  std::string phrases;
  std::vector<std::string> only;
  std::string search = "default";
  LlmOptions llm;
  PaperOptions paper;

  static void fields(auto& self, auto&& visit) {
    visit("marks", self.marks, "The most marks that a class may get");
    visit("strictness", self.strictness,
          "From 0 to 1; raising it gives fewer, truer marks and less accuracy");
    visit("subject", self.subject, "What the images show, as in \"a bird\"; by default it is recognised");
    visit("phrases", self.phrases,
          "A CSV file of phrases, with a phrase and a slot column, to replace the lexicon");
    visit("only", self.only, "Tell just these classes apart, as in A,B");
    visit("search", self.search, "paper runs LLM-Mutate as published, whose phrases pass no truth rule",
          Choices{"default", "paper"});
    LlmOptions::fields(self.llm, visit);
    PaperOptions::fields(self.paper, visit);
  }

  [[nodiscard]] bool follows_paper() const { return search == "paper"; }

  /// Also refuses the options of `paper` beside the default search.
  void check() const;
};

}  // namespace fieldmark
