#pragma once

#include "fieldmark/marks/search_options.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct DescribeOptions {
  int marks = SearchOptions().marks;
  double strictness = SearchOptions().strictness;
  std::string subject;
  std::string phrases;
  std::vector<std::string> only;

  static void fields(auto& self, auto&& visit) {
    visit("marks", self.marks, "The most marks that a class may get");
    visit("strictness", self.strictness,
          "From 0 to 1; raising it gives fewer, truer marks and less accuracy");
    visit("subject", self.subject, "What the images show, as in \"a bird\"; by default it is recognised");
    visit("phrases", self.phrases,
          "A CSV file of phrases, with a phrase and a slot column, to replace the lexicon");
    visit("only", self.only, "Tell just these classes apart, as in A,B");
  }

  void check() const;
};

}  // namespace fieldmark
