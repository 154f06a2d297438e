#include "fieldmark/model/onnx_classifier.hpp"

#include <fmt/format.h>
#include <openvino/op/matmul.hpp>

#include <mutex>
#include <optional>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/parcel.hpp"
#include "fieldmark/model/forward_runner.hpp"
#include "fieldmark/model/layer_index.hpp"
#include "fieldmark/model/onnx_file.hpp"
#include "fieldmark/model/onnx_rewrite.hpp"

namespace fieldmark {
namespace {

/// All that is read from a file.
struct Contents {
  InputForm input;
  std::vector<std::string> class_names;
  std::map<std::string, std::string> metadata;
  std::vector<Path> files;
  std::vector<ModuleOutput> modules;
  GraphPointer graph;  ///< For one input, ending in the file's own logits.
};

/// Fixes the open extents of the input, and gives the size of the batch.
std::size_t settle_input(onnx::Value& value, const InputHints& hints, InputForm& form) {
  onnx::TensorType& type = *value.mutable_type()->mutable_tensor_type();
  auto& axes = *type.mutable_shape()->mutable_dim();
  std::vector<std::int64_t> declared;
  for (int axis = 1; axis < axes.size(); ++axis)
    declared.push_back(axes[axis].dim_value() > 0 ? axes[axis].dim_value() : -1);
  form = input_form(std::move(declared), hints);
  form.is_bytes = type.elem_type() == onnx::Tensor::UINT8;
  const std::int64_t batch = std::max<std::int64_t>(1, axes[0].dim_value());
  for (int axis = 0; axis < axes.size(); ++axis) {
    axes[axis].Clear();
    axes[axis].set_dim_value(axis == 0 ? batch : form.shape[axis - 1]);
  }
  return batch;
}

std::map<std::string, std::string> metadata_in(const onnx::Model& model) {
  std::map<std::string, std::string> metadata;
  for (const onnx::Entry& entry : model.metadata_props()) metadata[entry.key()] = entry.value();
  return metadata;
}

/// Runs a step of the import, and puts the model's name before the cause of a failure.
auto naming_failures(const std::string& name, const auto& step) {
  try {
    return step();
  } catch (const Error& failure) {
    throw Error("cannot use the model {}: {}", name, failure.what());
  }
}

std::vector<std::string> class_names_of(const onnx::Model& model, const Contents& contents) {
  const auto listed = contents.metadata.find("fieldmark.classes");
  if (listed == contents.metadata.end()) return listed_class_names(model.graph());
  return parse_json(listed->second, "its classes",
                    [](const Json& names) { return names.get<std::vector<std::string>>(); });
}

/// The parsed file is as large as the weights in it, so it is let go before OpenVINO makes its own copy.
/// `file` is moved to the folder in which OpenVINO is to seek the weights.
std::string rewritten(std::string_view bytes, Path& file, const InputHints& hints, Contents& contents,
                      std::size_t& batch) {
  onnx::Model model = parse_onnx(bytes);
  const WeightFiles weights = pin_weights(model, file);
  contents.files = weights.files;
  if (!weights.files.empty()) file = weights.folder / file.filename();
  contents.metadata = metadata_in(model);
  contents.class_names = class_names_of(model, contents);
  end_at_logits(model);
  batch = settle_input(model_input(*model.mutable_graph()), hints, contents.input);
  contents.modules = module_outputs(model.graph());
  return model.SerializeAsString();
}

void check_output(const ov::Model& graph) {
  const ov::Shape& shape = graph.output().get_shape();
  if (graph.output().get_element_type() != ov::element::f32 ||
      is_constant(graph.get_results()[0]->input_value(0)))
    throw Error("it gives no scores for its input");
  if (std::ranges::count_if(shape, [](std::size_t extent) { return extent != 1; }) > 1)
    throw Error("it gives {} values for an input, and a classifier gives one for each class",
                fmt::join(shape, " x "));
}

Contents read_contents(std::string_view bytes, const Path& file, const std::string& name,
                       const InputHints& hints) {
  return naming_failures(name, [&] {
    Contents contents;
    std::size_t batch = 1;
    Path place = file;
    std::string settled = rewritten(bytes, place, hints, contents, batch);
    contents.graph = import_graph(std::move(settled), place);
    if (batch > 1) contents.graph = with_batch(*contents.graph, batch, 1);
    if (!contents.graph)
      throw Error("it works only on {} inputs at once. Export it with a batch of 1, or an open one", batch);
    check_output(*contents.graph);
    if (!file.empty()) contents.files.insert(contents.files.begin(), file);
    return contents;
  });
}

Node times(const Node& input, const Matrix& weights) {
  return make_node<ov::op::v0::MatMul>(input, constant(weights));
}

GraphPointer ending_in(const ov::Model& graph, Node logits, const std::string& name) {
  logits.add_names({name});
  return std::make_shared<ov::Model>(ov::OutputVector{logits}, graph.get_parameters());
}

/// Ends the graph in [1, classes].
GraphPointer with_row_of_logits(const GraphPointer& graph) {
  Node logits = graph->get_results().front()->input_value(0);
  const std::size_t count = shape_size(logits.get_shape());
  if (count > 1 && logits.get_shape() == ov::Shape{1, count}) return graph;
  logits = reshape(logits, {1, static_cast<std::int64_t>(count)});
  if (count == 1) logits = times(logits, Matrix{{-1, 1}});
  return ending_in(*graph, logits, "fieldmark_logits");
}

}  // namespace

struct OnnxClassifier::State {
  explicit State(Contents read)
      : contents(std::move(read)), layers(*contents.graph, contents.input, contents.modules) {
    contents.graph = with_row_of_logits(contents.graph);
    if (contents.class_names.size() != contents.graph->output().get_shape()[1]) contents.class_names.clear();
  }

  ForwardRunner& runner(const std::vector<ModelLayer>& wanted) {
    std::vector<std::string> tensors(wanted.size());
    std::ranges::transform(wanted, tensors.begin(), &ModelLayer::tensor);
    const std::scoped_lock lock(mutex);
    return runners.try_emplace(tensors, *contents.graph, wanted).first->second;
  }

  Contents contents;
  LayerIndex layers;
  std::mutex mutex;
  std::map<std::vector<std::string>, ForwardRunner> runners;
};

OnnxClassifier OnnxClassifier::from_file(const Path& file, const InputHints& hints) {
  return OnnxClassifier(
      std::make_shared<State>(read_contents(MappedFile(file).bytes(), absolute(file), file.string(), hints)));
}

OnnxClassifier OnnxClassifier::from_bytes(std::string_view bytes, const std::string& name,
                                          const InputHints& hints) {
  return OnnxClassifier(std::make_shared<State>(read_contents(bytes, {}, name, hints)));
}

OnnxClassifier OnnxClassifier::unpacked(std::string_view bytes) {
  ParcelReader parcel(bytes);
  return OnnxClassifier(std::make_shared<State>(
      Contents{.input = unpacked_form(parcel.text()), .graph = unpacked_graph(parcel.text())}));
}

std::string OnnxClassifier::packed() const {
  return ParcelWriter().text(packed_form(input())).text(packed_graph(*graph())).finish();
}

std::map<std::string, std::string> OnnxClassifier::metadata_of(const Path& file) {
  const MappedFile mapped(file);
  return naming_failures(file.string(), [&] { return metadata_in(parse_onnx(mapped.bytes())); });
}

const InputForm& OnnxClassifier::input() const { return state_->contents.input; }

int OnnxClassifier::class_count() const { return static_cast<int>(graph()->output().get_shape()[1]); }

const std::vector<std::string>& OnnxClassifier::class_names() const { return state_->contents.class_names; }

std::map<std::string, std::string> OnnxClassifier::metadata() const { return state_->contents.metadata; }

const std::vector<Path>& OnnxClassifier::files() const { return state_->contents.files; }

std::shared_ptr<ov::Model> OnnxClassifier::graph() const { return state_->contents.graph; }

ModelLayer OnnxClassifier::layer(const std::string& name) const { return state_->layers.named(name); }

ModelLayer OnnxClassifier::last_hidden_layer() const { return state_->layers.last_hidden(); }

ModelLayer OnnxClassifier::late_layer() const { return state_->layers.late(); }

OnnxClassifier OnnxClassifier::with_head(const Matrix& weights, const RowVector& bias,
                                         std::vector<std::string> class_names) const {
  Contents contents = state_->contents;
  const GraphPointer copy = graph()->clone();
  const Node features = channel_means(*copy, last_hidden_layer());
  contents.graph = ending_in(*copy, add(times(features, weights), constant(bias)), "fieldmark_head");
  name_values(*contents.graph, "head");
  contents.class_names = std::move(class_names);
  return OnnxClassifier(std::make_shared<State>(std::move(contents)));
}

ForwardPass OnnxClassifier::forward(const MatrixView& inputs, const std::vector<ModelLayer>& layers) const {
  if (inputs.cols() != input().size())
    throw Error("the model takes {}, but each input has {} values", input().text(), inputs.cols());
  return state_->runner(layers).run(inputs);
}

const OnnxClassifier& network_of(const Predictor& model) {
  const auto* network = dynamic_cast<const OnnxClassifier*>(&model);
  if (network == nullptr) throw UsageError("a function has no layers to look at; export the model to ONNX");
  return *network;
}

}  // namespace fieldmark
