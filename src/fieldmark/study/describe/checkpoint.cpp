#include "fieldmark/study/describe/checkpoint.hpp"

#include <utility>

#include "fieldmark/store/run_folder.hpp"

namespace fieldmark {
namespace {

constexpr const char* file_name = "checkpoint.json";
constexpr double seconds_between_saves = 15;

}  // namespace

ClassifierFile classifier_file(const Classifier& classifier, const Inputs& inputs, const Words& words,
                               const Description& description) {
  const TrialPlan& plan = description.plan;
  const auto [vectors, examples, senses] = plan.lesson(plan.learning, inputs);
  ClassifierFile file{inputs.embedder->identity(), spelled_out(classifier, words.templates(), senses.phrases),
                      learn_appearance(vectors, examples), !description.options.follows_paper()};
  for (std::size_t label = 0; label < plan.names.size(); ++label)
    file.classes[label].name = plan.names[label];
  return file;
}

SearchCheckpoint::SearchCheckpoint(Path folder, const Inputs& inputs, const Words& words,
                                   const Description& description)
    : folder_(std::move(folder)), inputs_(&inputs), words_(&words), description_(&description) {}

void SearchCheckpoint::update(const Classifier& classifier) {
  latest_ = classifier;
  if (unsaved_.seconds() >= seconds_between_saves) save();
}

bool SearchCheckpoint::save() {
  if (latest_.empty()) return false;
  RunUpdate change(folder_);
  write_file(change.stage(file_name), to_text(classifier_file(latest_, *inputs_, *words_, *description_)));
  change.commit();
  unsaved_ = Stopwatch();
  return true;
}

void SearchCheckpoint::discard() const { remove(file()); }

Path SearchCheckpoint::file() const { return folder_ / file_name; }

}  // namespace fieldmark
