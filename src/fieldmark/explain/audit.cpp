#include "fieldmark/explain/audit.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/explain/passes.hpp"

namespace fieldmark {

std::string leakiest_node(const ov::Model& model, const BackwardRules& rules, const Node& end,
                          const MatrixView& input, int target, const MatrixView& references) {
  const BackwardGraph graph =
      build_backward(model, rules, {.end = end, .with_reference = true, .audit = true});
  if (graph.audited.empty()) return "output";
  CompiledPasses passes(graph, 1);
  const KeptValues kept = passes.forward(input);
  const Matrix seed = RowVector::Unit(kept.front().cols(), target);
  RowVector losses = RowVector::Zero(std::ssize(graph.audited));
  std::vector<Matrix> outputs;
  for (Eigen::Index row = 0; row < references.rows(); ++row) {
    passes.backward(seed, kept, 0, passes.forward(references.row(row)), 0, outputs);
    losses += outputs.back();
  }
  auto worst = std::ranges::find_if(losses, [](float loss) { return !std::isfinite(loss); });
  if (worst == losses.end()) {
    worst = std::ranges::max_element(losses, {}, [](float loss) { return std::abs(loss); });
  }
  return graph.audited[worst - losses.begin()];
}

}  // namespace fieldmark
