#include <fmt/format.h>

#include "cli/commands.hpp"
#include "fieldmark/study/models/train_job.hpp"

namespace fieldmark {
namespace {

std::string inputs_text(const TrainResult& result) {
  const auto& shape = result.input_shape;
  if (result.input_kind == "pixels")
    return fmt::format("{} x {} {} pixels", shape[2], shape[1], shape[0] == 1 ? "grey" : "colour");
  return fmt::format("{} {}", shape[0],
                     result.input_kind == "embedding" ? "values of the encoder" : result.input_kind);
}

std::string accuracy_text(const TrainResult& result) {
  const TrainedModel& model = result.model;
  if (model.test_rows == 0) return "Held-out accuracy: unknown, since there are too few rows to hold any out";
  return fmt::format("Held-out accuracy: {:.2f}% ({} of {}); always naming the commonest class gets {:.2f}%",
                     100.0 * model.test_correct / model.test_rows, model.test_correct, model.test_rows,
                     100 * result.commonest_share);
}

std::string summarise_training(const TrainResult& result, const Path& output) {
  const TrainedModel& model = result.model;
  std::string sizes = std::to_string(model.mlp.layers.front().weights.rows());
  for (const MlpLayer& layer : model.mlp.layers) sizes += fmt::format("-{}", layer.bias.size());
  return fmt::format("Trained a {} network on {} rows of {}: {} epochs in {:.2f} s\n{}\nModel: {}\n", sizes,
                     model.trained_rows, inputs_text(result), model.epochs, result.seconds,
                     accuracy_text(result), output.string());
}

}  // namespace

Job train_command(Arguments& arguments) {
  const auto request = std::make_shared<TrainRequest>();
  arguments.positional("DATA", request->data.path, data_help);
  arguments.output(request->output, "The ONNX file to write");
  arguments.options(*request);
  return [request](const Progress& progress) {
    return summarise_training(train(*request, progress), request->output);
  };
}

}  // namespace fieldmark
