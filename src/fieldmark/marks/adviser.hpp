#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "fieldmark/marks/answers.hpp"

namespace fieldmark {

/// All that a search knows of a language model.
class Adviser {
 public:
  /// Answers questions until `share` of the search's requests are spent.
  using Ask = std::function<std::vector<ChatAnswers>(std::span<const ChatQuestion>, double share)>;

  explicit Adviser(Ask ask) : ask_(std::move(ask)) {}

  /// For each question, the lists in each answer that has some. Empty if there was no budget for any answer.
  std::vector<std::vector<PhraseGroups>> consult(std::span<const ChatQuestion> questions, double share = 1);

  [[nodiscard]] int answers() const { return answers_; }
  [[nodiscard]] int unusable_answers() const { return unusable_answers_; }

  /// Whether the last questions lacked answers for want of budget.
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  Ask ask_;
  int answers_ = 0;
  int unusable_answers_ = 0;
  bool ran_out_ = false;
};

/// The list that an answer ends on: its last with `length` phrases or more, else its longest. Cut to
/// `length`.
std::vector<std::string> final_list(const PhraseGroups& groups, int length);

}  // namespace fieldmark
