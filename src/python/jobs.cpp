#include "fieldmark/study/jobs.hpp"

#include "cli/summary.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/bridge/bridge.hpp"
#include "fieldmark/study/compare/compare.hpp"
#include "fieldmark/study/embed.hpp"
#include "fieldmark/study/export/export.hpp"
#include "fieldmark/study/fit.hpp"
#include "fieldmark/study/models/train_job.hpp"
#include "fieldmark/study/predict.hpp"
#include "python/binding.hpp"

namespace fieldmark {
namespace {

/// Reads the keywords into `request`, and gives what `job` makes of it.
template <typename Request, typename Job>
auto performed(Request request, const nb::dict& keywords, const Job& job) {
  Call call(keywords);
  if constexpr (requires { request.data_options; }) {
    call.read(request, request.data_options);
  } else {
    call.read(request, request.options.machines);
  }
  decltype(job(request, Progress())) result;
  call.perform([&](const Progress& progress) { result = job(request, progress); });
  return result;
}

/// A job whose result is a run folder.
template <typename Request, typename Job>
void bind_run_job(nb::module_& module, const char* name, const Request& blank, const Job& job) {
  list_options(module, name, blank);
  module.def(
      name,
      [blank, job](nb::handle data, const Path& folder, const nb::dict& keywords) {
        Request request = blank;
        if constexpr (requires { request.data; }) request.data = data_source(data);
        request.folder = folder;
        performed(std::move(request), keywords, job);
      },
      nb::arg("data").none(), nb::arg("folder"), nb::arg("keywords"));
}

nb::tuple embed_data(nb::handle data, const Path& output, const nb::dict& keywords) {
  EmbedResult result = performed(EmbedRequest{data_source(data), output}, keywords, embed);
  Table skipped{.columns = {"path", "reason"}};
  for (const auto& [path, reason] : result.skipped) skipped.rows.push_back({path, reason});
  return nb::make_tuple(to_array(std::move(result.vectors)), to_columns(result.rows), result.source_rows,
                        to_columns(skipped));
}

nb::tuple train_on(nb::handle data, const Path& output, const nb::dict& keywords) {
  const TrainedModel model = performed(TrainRequest{data_source(data), output}, keywords, train).model;
  nb::list classes;
  for (const std::string& name : model.classes) classes.append(to_str(name));
  return nb::make_tuple(classes, model.test_correct, model.test_rows);
}

nb::tuple predict_images(const Path& run, nb::handle images, const Path& output, const nb::dict& keywords) {
  PredictRequest request{.run = run, .output = output};
  if (!nb::try_cast(images, request.paths) || nb::hasattr(images, "pictures"))
    request.held = data_source(images);
  const auto classified = performed(std::move(request), keywords, classify);
  Rows rows;
  rows.reserve(classified.size());
  for (const ClassifiedImage& image : classified) rows.push_back(image.source_row);
  return nb::make_tuple(to_columns(prediction_table(classified)), rows);
}

void export_to(const Path& run, const Path& output, const nb::dict& keywords) {
  ExportOptions options;
  Call call(keywords);
  call.read(options);
  call.perform([&](const Progress& progress) { export_run(run, output, options, progress); });
}

/// The classifier as the text of a classifier.json. `vectors` is None, or stands in for the images.
nb::object fit(nb::handle data, nb::handle vectors, const nb::dict& keywords) {
  FitRequest request{data_source(data)};
  if (!vectors.is_none()) {
    request.data_options.features = "X";
    request.data_options.held_features = borrowed(vectors, "X");
  }
  return to_str(to_text(performed(std::move(request), keywords, fit_classifier)));
}

nb::object probabilities(const std::string& classifier, nb::handle images, const nb::dict& keywords) {
  const auto judge = [&](const auto& given) {
    return to_array(performed(PredictRequest(), keywords, [&](const auto& request, const Progress& progress) {
      return class_probabilities(parse_classifier(classifier, "the classifier"), given, request.options,
                                 progress);
    }));
  };
  return nb::hasattr(images, "pictures") ? judge(data_source(images)) : judge(borrowed(images, "X"));
}

nb::object summary(const std::string& result_text, const Path& folder) {
  return to_str(parse_json(result_text, (folder / "result.json").string(), [&](const Json& result) {
    std::string text;
    if (result.contains("compare")) text += summarise_comparison(result["compare"], folder);
    if (result.contains("bridge")) text += summarise_bridge(result["bridge"], folder);
    if (result.contains("describe") || result.contains("subclasses")) text += summarise_run(result, folder);
    return text;
  }));
}

void bind_reading(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  module.def(
      "read_result", [](const Path& folder) { return to_text(read_finished_result(folder)); }, Unlocked());
  module.def("rebuild_report", rebuild_report, Unlocked());
  module.def("read_table", [](const Path& file) {
    Table table;
    {
      const nb::gil_scoped_release release;
      table = read_table(file);
    }
    return to_columns(table);
  });
  module.def("summary", summary);
}

}  // namespace

void bind_jobs(nb::module_& module) {
  bind_run_job(module, "run", RunRequest(), &run);
  bind_run_job(module, "describe", RunRequest{.subclasses = false}, &run);
  bind_run_job(module, "subclasses", RunRequest{.describe = false}, &run);
  bind_run_job(module, "compare", CompareRequest(), &compare);
  bind_run_job(module, "bridge", BridgeRequest(), &bridge);
  bind_run_job(module, "demo", DemoRequest(), &demo);
  list_options<EmbedRequest>(module, "embed");
  module.def("embed", embed_data);
  list_options<TrainRequest>(module, "train");
  module.def("train", train_on);
  list_options<PredictRequest>(module, "predict");
  module.def("predict", predict_images);
  list_options<ExportOptions>(module, "export");
  module.def("export", export_to);
  list_options<FitRequest>(module, "fit");
  module.def("fit", fit, nb::arg("data"), nb::arg("vectors").none(), nb::arg("keywords"));
  module.def("probabilities", probabilities);
  bind_reading(module);
}

}  // namespace fieldmark
