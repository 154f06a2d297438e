#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/summary.hpp"
#include "fieldmark/study/embed.hpp"
#include "fieldmark/study/export/export.hpp"
#include "fieldmark/study/jobs.hpp"
#include "fieldmark/study/predict.hpp"

namespace fieldmark {
namespace {

template <bool Describe, bool Subclasses>
Job run_command(Arguments& arguments) {
  const auto request =
      std::make_shared<RunRequest>(RunRequest{.describe = Describe, .subclasses = Subclasses});
  arguments.positional("DATA", request->data.path, data_help);
  arguments.output(request->folder, run_help);
  arguments.options(*request);
  return
      [request](const Progress& progress) { return summarise_run(run(*request, progress), request->folder); };
}

Job demo_command(Arguments& arguments) {
  const auto request = std::make_shared<DemoRequest>();
  arguments.output(request->folder, run_help);
  arguments.options(*request);
  return [request](const Progress& progress) {
    const Json result = demo(*request, progress);
    return fmt::format("{}Planted answers: {}\n", summarise_run(result, request->folder),
                       (request->folder / "creatures/truth.json").string());
  };
}

Job predict_command(Arguments& arguments) {
  const auto request = std::make_shared<PredictRequest>();
  arguments.positional("RUN", request->run, "A run's folder, or its classifier.json");
  arguments.positional("PATH", request->paths, "Image files, or folders of them");
  arguments.output(request->output, "A CSV file to write, in place of printing each image", false);
  arguments.options(request->options);
  return [request](const Progress& progress) {
    const Path& output = request->output;
    const auto images = classify(*request, progress);
    if (output.empty()) return summarise_predictions(images);
    return fmt::format("Classified {} images, {} of them unlike every class: {}\n", images.size(),
                       std::ranges::count(images, true, &ClassifiedImage::unlike_every_class),
                       output.string());
  };
}

Job embed_command(Arguments& arguments) {
  const auto request = std::make_shared<EmbedRequest>();
  arguments.positional("DATA", request->data.path, data_help);
  arguments.output(request->output, "F.npy; F.rows.csv is written beside it");
  arguments.options(*request);
  return [request](const Progress& progress) {
    const EmbedResult result = embed(*request, progress);
    return fmt::format("{} vectors of {} dimensions: {}, {}\n", result.vectors.rows(), result.vectors.cols(),
                       request->output.string(), result.rows_file.string());
  };
}

Job export_command(Arguments& arguments) {
  struct Request {
    Path run;
    Path output;
    ExportOptions options;
  };
  const auto request = std::make_shared<Request>();
  arguments.positional("RUN", request->run, "A run's folder");
  arguments.output(request->output, "The CSV file to write");
  arguments.options(request->options);
  return [request](const Progress& progress) {
    const auto& [run, output, options] = *request;
    const ExportResult result = export_run(run, output, options, progress);
    return fmt::format("{} rows under {} labels (before: {}), {} of them labelled by decisions: {}\n{}",
                       result.rows, result.new_labels, result.old_labels, result.decided_rows,
                       output.string(),
                       options.links.empty() ? "" : fmt::format("Links: {}\n", options.links));
  };
}

Job report_command(Arguments& arguments) {
  const auto run = std::make_shared<Path>();
  arguments.positional("RUN", *run, "A run's folder");
  return [run](const Progress&) { return fmt::format("Report: {}\n", rebuild_report(*run).string()); };
}

}  // namespace

std::vector<Command> commands() {
  return {{"run", "Find field marks and subclasses, and write a report", run_command<true, true>},
          {"describe", "Find the field marks of each class", run_command<true, false>},
          {"subclasses", "Find the labels that hide subclasses", run_command<false, true>},
          {"predict", "Classify images with a run's marks, and say why", predict_command},
          {"export", "Write the data with its subclasses and your decisions as labels", export_command},
          {"report", "Write a run's report.html again", report_command},
          {"serve", "Open a folder of runs as a web app on this machine", serve_command},
          {"compare", "Set the marks beside the baselines of the LLM-Mutate paper", compare_command},
          {"train", "Train a small classifier, and write it as ONNX", train_command},
          {"explain", "Say what in each input leads a model to its class", explain_command},
          {"bridge", "Merge pairs of classes, and score how well they are found again", bridge_command},
          {"embed", "Write a unit vector for each image", embed_command},
          {"demo", "Draw a small image set with known answers, and run on it", demo_command}};
}

}  // namespace fieldmark
