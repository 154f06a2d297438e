#pragma once

#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct ViewOptions {
  std::string view = "embedding";

  static void fields(auto& self, auto&& visit) {
    visit("view", self.view, "What to look for subclasses in", Choices{"embedding", "pixels"});
  }
};

}  // namespace fieldmark
