#include "fieldmark/model/onnx_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <set>

namespace fieldmark {
namespace {

/// Gathers the tensors whose values are in another file, wherever they stand.
struct ExternalTensors {
  std::vector<onnx::Tensor*> found;

  void add(onnx::Tensor& tensor) {
    if (tensor.data_location() == 1) found.push_back(&tensor);
  }
  void add(onnx::SparseTensor& tensor) {
    if (tensor.has_values()) add(*tensor.mutable_values());
    if (tensor.has_indices()) add(*tensor.mutable_indices());
  }
  void add(onnx::Attribute& attribute) {
    if (attribute.has_t()) add(*attribute.mutable_t());
    if (attribute.has_sparse_tensor()) add(*attribute.mutable_sparse_tensor());
    if (attribute.has_g()) add(*attribute.mutable_g());
    add_all(attribute.mutable_tensors());
    add_all(attribute.mutable_sparse_tensors());
    add_all(attribute.mutable_graphs());
  }
  void add(onnx::Node& node) { add_all(node.mutable_attribute()); }
  void add(onnx::Graph& graph) {
    add_all(graph.mutable_initializer());
    add_all(graph.mutable_sparse_initializer());
    add_all(graph.mutable_node());
  }
  void add(onnx::Function& function) {
    add_all(function.mutable_node());
    add_all(function.mutable_attribute_proto());
  }
  template <typename Part>
  void add_all(google::protobuf::RepeatedPtrField<Part>* parts) {
    for (Part& part : *parts) add(part);
  }
};

bool lies_in(const Path& file, const Path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// The real path of the file at `location` beside `model`. The first one decides the `folder` of all.
Path weight_file(const std::string& location, const Path& model, Path& folder) {
  if (model.empty()) throw Error("it keeps weights in another file, {}", location);
  const bool is_plain = Path(location).is_relative() && std::ranges::count(Path(location), "..") == 0 &&
                        location.find_first_of(std::string_view("\\\0", 2)) == std::string::npos;
  const Path named = model.parent_path() / location;
  Path file = is_plain ? weakly_canonical(named) : Path();
  if (folder.empty()) {
    folder = canonical(model.parent_path());
    if (!lies_in(file, folder)) folder = canonical(model).parent_path();
  }
  if (!lies_in(file, folder)) {
    throw Error("its weights, {}, lie outside its folder. Copy them beside the model; a link will not do",
                location);
  }
  if (!is_regular_file(file)) {
    throw Error("its weights are in {}, which is missing. The exporter wrote that file beside the model",
                named.string());
  }
  return file;
}

std::uint64_t byte_count(const std::string& text) {
  std::uint64_t count = 0;
  if (!text.empty() && std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc())
    throw Error("\"{}\" is not a place in its file of weights", text);
  return count;
}

}  // namespace

onnx::Model parse_onnx(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with('\x80'))
    throw Error(
        "it is a saved PyTorch or Python object, not ONNX. Export it with torch.onnx.export or skl2onnx");
  if (bytes.size() > std::numeric_limits<int>::max()) throw Error("an ONNX file cannot be larger than 2 GB");
  onnx::Model model;
  if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || model.graph().node().empty())
    throw Error("it is not an ONNX model, or it is cut short");
  return model;
}

WeightFiles pin_weights(onnx::Model& model, const Path& file) {
  ExternalTensors tensors;
  tensors.add(*model.mutable_graph());
  tensors.add_all(model.mutable_functions());
  Path folder;
  std::set<Path> files;
  for (onnx::Tensor* tensor : tensors.found) {
    std::map<std::string, std::string> entries;
    for (const onnx::Entry& entry : tensor->external_data()) entries[entry.key()] = entry.value();
    const Path& weights = *files.insert(weight_file(entries["location"], file, folder)).first;
    const std::uint64_t size = file_size(weights);
    const std::uint64_t offset = byte_count(entries["offset"]);
    if (offset > size || byte_count(entries["length"]) > size - offset)
      throw Error("its file of weights, {}, is cut short or belongs to another model", weights.string());
    // The dot keeps a file's name from being one of those that stand for a place in memory.
    for (onnx::Entry& entry : *tensor->mutable_external_data()) {
      if (entry.key() == "location") entry.set_value(("." / weights.lexically_relative(folder)).string());
    }
  }
  return {folder, {files.begin(), files.end()}};
}

onnx::Value& model_input(onnx::Graph& graph) {
  std::set<std::string> weights;
  for (const onnx::Tensor& tensor : graph.initializer()) weights.insert(tensor.name());
  std::vector<std::string> names;
  onnx::Value* input = nullptr;
  for (onnx::Value& value : *graph.mutable_input()) {
    if (weights.contains(value.name())) continue;
    names.push_back(value.name());
    input = &value;
  }
  if (input == nullptr) throw Error("it has no input");
  if (names.size() > 1) {
    throw Error("it has {} inputs ({}), and only models with one are supported. Give the exporter one array",
                names.size(), fmt::join(names, ", "));
  }
  return *input;
}

}  // namespace fieldmark
