#include "fieldmark/study/fit.hpp"

#include "fieldmark/study/describe/checkpoint.hpp"
#include "fieldmark/study/describe/llm_access.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/loading.hpp"

namespace fieldmark {

ClassifierFile fit_classifier(const FitRequest& request, const Progress& progress) {
  const auto& [data, options, data_options] = request;
  options.check();
  const Words words(options);
  Dataset dataset = read_sample(data, data_options, progress);
  for (Item& item : dataset.items) item.split = Split::train;
  check_describable(dataset, options);
  const Inputs inputs = load_inputs(std::move(dataset), data_options, {.embedding = true}, progress);
  if (!inputs.embedding)
    throw UsageError("the vectors are not from {}, so no phrase can be scored", data_options.encoder);

  const Description description{
      .options = options,
      .plan = plan_trials(inputs, std::vector(inputs.dataset.items.size(), Split::train))};
  const auto llm = open_llm(options.llm, progress);
  const SearchOutcome outcome = search_rows(inputs, description.plan, description.plan.learning, words,
                                            options, {llm.get(), options.llm.llm_budget}, progress);
  return classifier_file(outcome.found.classifier, inputs, words, description);
}

}  // namespace fieldmark
