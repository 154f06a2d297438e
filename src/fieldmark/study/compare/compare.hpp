#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/held.hpp"
#include "fieldmark/study/describe/options.hpp"

namespace fieldmark {

struct CompareOptions {
  std::vector<std::string> rows;
  std::string descriptions;
  std::string templates = "photo";
  int token_length = 4;
  int token_passes = 0;

  static void fields(auto& self, auto&& visit) {
    visit("rows", self.rows,
          "Run only these beside ours: class-name, by-description, attributes, token-search, paper-1, "
          "paper-10, ours-llm, nonsense, probe");
    visit("descriptions", self.descriptions,
          "A CSV file with a label and a description column, and maybe a name column, in place of asking "
          "--llm");
    visit("templates", self.templates,
          "For the rows with templates: photo, none, or a file of lines such as \"a photo of {}\"");
    visit("token-length", self.token_length, "Token search: how many tokens a phrase has");
    visit("token-passes", self.token_passes,
          "Token search: how many gradients of a phrase to take; 0 goes by the encoder's speed");
  }

  void check() const;
};

struct CompareRequest {
  DataSource data;
  Path folder;
  DataOptions data_options;
  DescribeOptions describe_options;  ///< For the searches, but for `set_by_rows`.
  CompareOptions options;

  /// The options of `describe` that each row decides for itself.
  static std::vector<std::string_view> set_by_rows() { return {"search", "prompt-length", "templates"}; }

  static void fields(auto& self, auto&& visit) {
    CompareOptions::fields(self.options, visit);
    fields_but(self.describe_options, set_by_rows(), visit);
    DataOptions::fields(self.data_options, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

/// Runs our search and the baselines on one split, and saves the table in the run. Gives its `compare` part.
Json compare(const CompareRequest& request, const Progress& progress);

}  // namespace fieldmark
