#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "fieldmark/study/models/explain_job.hpp"

namespace fieldmark {
namespace {

std::string summarise(const ExplainResult& result, const ExplainRequest& request) {
  // A terminal already shows it, among the notes.
  const bool was_seen = isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0;
  std::string text = result.accuracy && !was_seen ? result.accuracy_text + "\n" : "";
  text += fmt::format("Explainer: {}{}\n", request.model_options.explainer,
                      result.references == 0 ? "" : fmt::format(", references: {}", result.references));
  if (result.completeness_error)
    text += fmt::format("Completeness error: {:.1e} at worst, relative\n", *result.completeness_error);
  text += fmt::format("Seconds: {:.3f} for set-up, {:.3f} for explaining\n", result.set_up_seconds,
                      result.explaining_seconds);
  return text + fmt::format("Attributions of shape ({}): {}, {}\n", fmt::join(result.shape, ", "),
                            request.output.string(), result.rows_file.string());
}

}  // namespace

Job explain_command(Arguments& arguments) {
  const auto request = std::make_shared<ExplainRequest>();
  arguments.positional(
      "DATA", request->data.path,
      "Images, IDX files or a CSV file, with or without labels; or a .npy file of ready inputs");
  arguments.output(request->output, "F.npy; F.rows.csv is written beside it");
  arguments.options(*request);
  return
      [request](const Progress& progress) { return summarise(explain_inputs(*request, progress), *request); };
}

}  // namespace fieldmark
