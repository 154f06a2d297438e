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
  std::vector<const onnx::Tensor*> found;

  void add(const onnx::Tensor& tensor) {
    if (tensor.data_location() == 1) found.push_back(&tensor);
  }
  void add(const onnx::SparseTensor& tensor) {
    add(tensor.values());
    add(tensor.indices());
  }
  void add(const onnx::Attribute& attribute) {
    add(attribute.t());
    add(attribute.sparse_tensor());
    if (attribute.has_g()) add(attribute.g());
    add_all(attribute.tensors());
    add_all(attribute.sparse_tensors());
    add_all(attribute.graphs());
  }
  void add(const onnx::Node& node) { add_all(node.attribute()); }
  void add(const onnx::Graph& graph) {
    add_all(graph.initializer());
    add_all(graph.sparse_initializer());
    add_all(graph.node());
  }
  void add(const onnx::Function& function) {
    add_all(function.node());
    add_all(function.attribute_proto());
  }
  template <typename Part>
  void add_all(const google::protobuf::RepeatedPtrField<Part>& parts) {
    for (const Part& part : parts) add(part);
  }
};

Path weight_file(const std::string& location, const Path& folder) {
  if (folder.empty()) throw Error("it keeps weights in another file, {}", location);
  const Path file = weakly_canonical(folder / location);
  const Path inside = file.lexically_relative(canonical(folder));
  const bool is_plain = Path(location).is_relative() && std::ranges::count(Path(location), "..") == 0 &&
                        location.find_first_of(std::string_view("\\\0", 2)) == std::string::npos;
  if (!is_plain || inside.empty() || *inside.begin() == "..") {
    throw Error("its weights, {}, lie outside its folder. Copy them beside the model; a link will not do",
                location);
  }
  if (!is_regular_file(file)) {
    throw Error("its weights are in {}, which is missing. The exporter wrote that file beside the model",
                (folder / location).string());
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

std::vector<Path> weight_files(const onnx::Model& model, const Path& folder) {
  ExternalTensors tensors;
  tensors.add(model.graph());
  tensors.add_all(model.functions());
  std::set<Path> files;
  for (const onnx::Tensor* tensor : tensors.found) {
    std::map<std::string, std::string> entries;
    for (const onnx::Entry& entry : tensor->external_data()) entries[entry.key()] = entry.value();
    const Path& file = *files.insert(weight_file(entries["location"], folder)).first;
    const std::uint64_t size = file_size(file);
    const std::uint64_t offset = byte_count(entries["offset"]);
    if (offset > size || byte_count(entries["length"]) > size - offset)
      throw Error("its file of weights, {}, is cut short or belongs to another model", file.string());
  }
  return {files.begin(), files.end()};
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
