#include "fieldmark/model/onnx_modules.hpp"

#include <algorithm>

#include "fieldmark/model/word_lists.hpp"

namespace fieldmark {
namespace {

/// The default exporter writes "['', 'layer3', 'layer3.1', 'relu_9']": whole paths, and last the operation.
std::string path_in_scopes(const std::string& scopes) {
  const std::vector<std::string> pieces = split_at(scopes, '\'');
  constexpr std::size_t from_end = 4;
  return pieces.size() > from_end ? pieces[pieces.size() - from_end] : "";
}

/// The legacy exporter names a node "/layer3/layer3.1/conv2/Conv": a numbered child repeats its parent's
/// name.
std::string path_in_name(const std::string& name) {
  std::vector<std::string> steps = split_at(name, '/');
  steps.pop_back();
  std::string path;
  std::string parent;
  for (const std::string& step : steps) {
    if (!parent.empty() && step.starts_with(parent + ".")) {
      path += step.substr(parent.size());
    } else {
      path += (path.empty() ? "" : ".") + step;
    }
    parent = step;
  }
  return path;
}

std::string path_of(const onnx::Node& node) {
  const auto& entries = node.metadata_props();
  const auto scopes = std::ranges::find(entries, "pkg.torch.onnx.name_scopes", &onnx::Entry::key);
  return scopes == entries.end() ? path_in_name(node.name()) : path_in_scopes(scopes->value());
}

}  // namespace

std::vector<ModuleOutput> module_outputs(const onnx::Graph& graph) {
  std::vector<ModuleOutput> outputs;
  for (const onnx::Node& node : graph.node()) {
    const std::string path = path_of(node);
    if (path.empty() || node.output().empty()) continue;
    for (std::size_t end = 0; end != std::string::npos;) {
      end = path.find('.', end + 1);
      outputs.push_back({path.substr(0, end), node.output(0)});
    }
  }
  return outputs;
}

}  // namespace fieldmark
