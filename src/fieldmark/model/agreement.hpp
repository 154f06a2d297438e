#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fieldmark {

/// What a model made of some labelled inputs.
struct Answers {
  std::vector<int> classes;    ///< Each input's, among the data's classes.
  std::vector<int> predicted;  ///< Each input's, among the model's outputs.

  /// For each input, whether it is right when class n is output `outputs[n]`.
  [[nodiscard]] std::vector<bool> right_under(std::span<const int> outputs) const;
};

/// The share of true values; 0 where there are none.
double share_right(const std::vector<bool>& right);

/// Whether `after` is right on enough more of the same inputs to matter, and on more than luck would give.
bool is_clear_gain(const std::vector<bool>& before, const std::vector<bool>& after);

/// Whether there are enough inputs to tell that the model does little better than one that guesses.
bool is_near_chance(const Answers& answers, std::span<const int> outputs);

/// An output for each class, where the answers show that `outputs` has classes swapped or shifted. A class
/// that is merely hard, or is taken for another one, does not count.
std::optional<std::vector<int>> better_outputs(const Answers& answers, std::span<const std::string> classes,
                                               std::span<const int> outputs, int output_count);

}  // namespace fieldmark
