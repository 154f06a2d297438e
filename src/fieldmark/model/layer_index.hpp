#pragma once

#include <map>
#include <string>
#include <vector>

#include "fieldmark/model/onnx_classifier.hpp"
#include "fieldmark/model/onnx_modules.hpp"
#include "fieldmark/model/static_graph.hpp"

namespace fieldmark {

/// The values of a graph for one input, by the names that its makers know.
class LayerIndex {
 public:
  LayerIndex(const ov::Model& graph, const InputForm& input, const std::vector<ModuleOutput>& modules);

  // These are as in `OnnxClassifier`.

  [[nodiscard]] ModelLayer named(const std::string& name) const;
  [[nodiscard]] ModelLayer last_hidden() const { return entries_[last_hidden_].layer; }
  [[nodiscard]] ModelLayer late() const;

 private:
  struct Entry {
    ModelLayer layer;
    bool is_module = false;
    bool is_waist = false;  ///< Whether every path from the input to the logits passes through it.
    double depth = 0;       ///< The share of the graph's products and convolutions that come before.
  };

  void add_modules(const std::vector<ModuleOutput>& modules);
  [[nodiscard]] std::vector<std::string> suggestions(const std::string& name) const;

  std::vector<Entry> entries_;  ///< In the order in which they are computed.
  std::map<std::string, int> tensors_;
  std::map<std::string, int> modules_;
  int last_hidden_ = 0;
};

}  // namespace fieldmark
