#include "fieldmark/marks/adviser.hpp"

namespace fieldmark {

std::vector<std::vector<PhraseGroups>> Adviser::consult(std::span<const ChatQuestion> questions,
                                                        double share) {
  const std::vector<ChatAnswers> replies = ask_(questions, share);
  const int before = answers_;
  ran_out_ = false;
  std::vector<std::vector<PhraseGroups>> advice(questions.size());
  for (std::size_t index = 0; index < questions.size(); ++index) {
    ran_out_ = ran_out_ || std::ssize(replies[index]) < questions[index].answers;
    for (const ChatAnswer& answer : replies[index]) {
      ++answers_;
      if (PhraseGroups groups = read_answer(answer); groups.empty()) {
        ++unusable_answers_;
      } else {
        advice[index].push_back(std::move(groups));
      }
    }
  }
  if (answers_ == before) advice.clear();
  return advice;
}

std::vector<std::string> final_list(const PhraseGroups& groups, int length) {
  std::vector<std::string> list;
  for (const PhraseGroup& group : groups) {
    if (group.phrases.size() < list.size()) continue;
    list = group.phrases;
    if (std::ssize(list) > length) list.resize(length);
  }
  return list;
}

}  // namespace fieldmark
