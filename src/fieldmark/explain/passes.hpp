#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "fieldmark/explain/backward.hpp"

namespace fieldmark {

/// What forward passes kept: a matrix per tensor, with a row per pass. The first holds the model's output.
using KeptValues = std::vector<Matrix>;

/// The two halves of a `BackwardGraph`, compiled. Both can be run from several threads at once.
class CompiledPasses {
 public:
  /// `rows` is as in the graph's options. The forward graph takes `forward_rows` inputs at a time.
  CompiledPasses(const BackwardGraph& graph, int rows, int forward_rows = 1);

  [[nodiscard]] int rows() const { return rows_; }

  /// Runs the forward graph on each row, on every thread. Spare rows fill up the last backward pass.
  KeptValues forward(const MatrixView& inputs, Eigen::Index spare_rows = 0);

  /// The backward graph's outputs for `rows()` seeds and inputs, from row `first` on, against one row of
  /// `references`, which are empty for a gradient. `outputs` is used again from call to call.
  void backward(const Matrix& seeds, const KeptValues& inputs, Eigen::Index first,
                const KeptValues& references, Eigen::Index reference, std::vector<Matrix>& outputs);

 private:
  /// A compiled backward graph that no other thread waits for.
  std::shared_ptr<Network> take_backward();

  int rows_;
  int forward_rows_;
  Network forward_;
  /// Set if each thread runs its own copy. A shared network hands every pass to another thread and back,
  /// which for a dense net takes a good part of the pass.
  std::shared_ptr<ov::Model> small_backward_;
  std::shared_ptr<Network> shared_backward_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Network>> idle_;
  std::vector<Eigen::Index> kept_sizes_;
  std::vector<Eigen::Index> output_sizes_;
};

}  // namespace fieldmark
