#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/held.hpp"
#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

struct BridgeOptions : ModelOptions {
  std::string pairs;
  std::string recipes = "default,paper,paper-pixels,default-pixels";
  double eps = 0;

  static void fields(auto& self, auto&& visit) {
    visit("pairs", self.pairs, "The classes to merge, as in 1:8,0:1; by default every pair");
    visit("recipes", self.recipes,
          "Each is default, paper or mixture, on explanations, or with -pixels or -activations after it");
    visit("eps", self.eps, "DBSCAN's radius in the recipe paper; 0 chooses");
    ModelOptions::fields(self, visit);
  }
};

struct BridgeRequest {
  DataSource data;
  Path folder;
  DataOptions data_options;
  BridgeOptions options;

  static void fields(auto& self, auto&& visit) {
    fields_but(self.options, {"class-order", "head", "ignore-accuracy"}, visit);
    DataOptions::fields(self.data_options, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

/// Merges pairs of classes, trains a model for each, and scores how well each recipe finds the two again.
/// Pairs that the folder already holds for this data and these settings are kept. Gives the folder's
/// result.json.
Json bridge(BridgeRequest request, const Progress& progress);

}  // namespace fieldmark
