#include "python/explain.hpp"

#include <nanobind/stl/optional.h>

#include "fieldmark/study/models/explain_job.hpp"
#include "python/binding.hpp"
#include "python/workers.hpp"

namespace fieldmark {
namespace {

constexpr int previews = 12;

nb::list to_strs(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

class PythonFunction : public PredictionFunction {
 public:
  explicit PythonFunction(nb::object scorer) : scorer_(kept(std::move(scorer))) {}

  [[nodiscard]] Matrix scores(const MatrixView& inputs, const std::vector<std::int64_t>& shape,
                              const std::vector<std::string>& columns) const override {
    Matrix batch = inputs;  // Its own, which the function may change or keep.
    std::vector<std::int64_t> extents = shape;
    extents.insert(extents.begin(), inputs.rows());
    const nb::gil_scoped_acquire gil;
    const auto given = nb::cast<nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>>(
        (*scorer_)(to_array(std::move(batch), extents), to_strs(columns)));
    return SharedMatrix::Values(given.data(), static_cast<Eigen::Index>(given.shape(0)),
                                static_cast<Eigen::Index>(given.shape(1)));
  }

  [[nodiscard]] std::vector<std::string> class_names() const override {
    const nb::gil_scoped_acquire gil;
    return nb::cast<std::vector<std::string>>(scorer_->attr("classes"));
  }

  [[nodiscard]] std::string packed() const override {
    const nb::gil_scoped_acquire gil;
    return pickled(*scorer_);
  }

 private:
  std::shared_ptr<nb::object> scorer_;
};

/// `given` is as for `data_source`, or a float32 array of ready inputs, which messages call `name`.
ModelData model_data(nb::handle given, const char* name) {
  if (!nb::hasattr(given, "shape")) return {data_source(given)};
  const auto shape = nb::cast<std::vector<std::int64_t>>(given.attr("shape"));
  SharedMatrix values = borrowed(given, name);
  return {DataSource{name}, ReadyInputs{{shape.begin() + 1, shape.end()}, std::move(values)}};
}

nb::dict to_dict(ExplainResult result, bool has_values) {
  nb::list pictures;
  for (MapPreview& preview : result.previews)
    pictures.append(nb::make_tuple(to_array(std::move(preview.picture)), to_array(std::move(preview.map))));
  nb::dict found;
  found["attributions"] = has_values ? to_array(std::move(result.values), result.shape) : nb::none();
  found["rows"] = to_columns(result.rows);
  found["columns"] = to_strs(result.columns);
  found["previews"] = pictures;
  found["accuracy"] = result.accuracy;
  found["accuracy_text"] = result.accuracy_text;
  found["completeness_error"] = result.completeness_error;
  found["reference_count"] = result.references;
  return found;
}

nb::dict explain_data(nb::handle data, nb::handle scorer, std::optional<std::vector<std::string>> labels,
                      nb::handle references, const Path& output, const nb::dict& keywords) {
  ExplainRequest request{.data = model_data(data, "the array"), .output = output, .previews = previews};
  ModelOptions& options = request.model_options;
  if (!scorer.is_none()) {
    request.function = python_function(nb::borrow(scorer));
    options.model = "the function";
    options.explainer = "lime";
  }
  if (labels) request.options = {.labels = "the list of labels", .held_labels = std::move(labels)};
  if (!references.is_none()) {
    options.held_references = model_data(references, "the array of references");
    options.references = options.held_references->path.string();
  }
  Call call(keywords);
  call.read(request, request.data_options);
  ExplainResult result;
  call.perform([&](const Progress& progress) { result = explain_inputs(request, progress); });
  nb::dict found = to_dict(std::move(result), output.empty());
  found["explainer"] = options.explainer;
  return found;
}

}  // namespace

std::shared_ptr<const PredictionFunction> python_function(nb::object scorer) {
  return std::make_shared<PythonFunction>(std::move(scorer));
}

void bind_explain(nb::module_& module) {
  list_options<ExplainRequest>(module, "explain");
  module.def("explain", explain_data, nb::arg("data"), nb::arg("scorer").none(), nb::arg("labels").none(),
             nb::arg("references").none(), nb::arg("output"), nb::arg("keywords"));
}

}  // namespace fieldmark
