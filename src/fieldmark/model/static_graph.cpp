#include "fieldmark/model/static_graph.hpp"

#include <openvino/frontend/manager.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/pass/constant_folding.hpp>
#include <openvino/pass/serialize.hpp>
#include <openvino/runtime/core.hpp>

#include <sstream>

#include "fieldmark/base/parcel.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/model/word_lists.hpp"

namespace fieldmark {
namespace {

using ov::op::v0::Constant;

/// OpenVINO's messages hold the places in its source that they passed through, and then the cause.
std::string cause_of(const std::exception& failure) {
  constexpr std::string_view unknown = "No conversion rule found for operations: ";
  constexpr std::size_t longest = 300;
  std::string cause;
  for (const std::string& line : split_at(failure.what(), '\n')) {
    if (const auto at = line.find(unknown); at != std::string::npos)
      return fmt::format("it uses operators that OpenVINO cannot run: {}", line.substr(at + unknown.size()));
    if (line.find("src/") == std::string::npos) cause += line + " ";
  }
  return fmt::format("OpenVINO cannot read it: {}", tidy_spaces(cause).substr(0, longest));
}

GraphPointer convert(std::string bytes, const Path& file) {
  std::istringstream stream(std::move(bytes));
  ov::frontend::FrontEndManager manager;
  const auto reader = manager.load_by_framework("onnx");
  return reader->convert(reader->load(static_cast<std::istream*>(&stream), file.string()));
}

bool is_other_float(const ov::element::Type& type) { return type.is_real() && type != ov::element::f32; }

void make_float32(ov::Model& graph) {
  graph.get_parameters().front()->set_element_type(ov::element::f32);
  for (const auto& node : graph.get_ordered_ops()) {
    const auto constant = ov::as_type_ptr<Constant>(node);
    if (constant && is_other_float(constant->get_element_type())) {
      node->output(0).replace(
          Constant::create(ov::element::f32, node->get_shape(), constant->cast_vector<float>()));
      continue;
    }
    const auto cast = ov::as_type_ptr<ov::op::v0::Convert>(node);
    if (cast && is_other_float(cast->get_destination_type())) cast->set_destination_type(ov::element::f32);
    node->revalidate_and_infer_types();
    if (cast && cast->get_destination_type() == cast->get_input_element_type(0)) {
      cast->input_value(0).add_names(cast->output(0).get_names());
      for (auto reader : cast->output(0).get_target_inputs())
        reader.replace_source_output(cast->input_value(0));
    }
  }
}

}  // namespace

void name_values(const ov::Model& graph, std::string_view prefix) {
  int count = 0;
  for (const auto& node : graph.get_ordered_ops()) {
    for (auto value : node->outputs()) {
      if (value.get_partial_shape().is_dynamic())
        throw Error("the shape of its {} depends on the input's values", node->get_type_name());
      ++count;
      if (value.get_names().empty()) value.set_names({fmt::format("{}_{}", prefix, count)});
    }
  }
}

GraphPointer import_graph(std::string bytes, const Path& file) {
  try {
    GraphPointer graph = convert(std::move(bytes), file);
    make_float32(*graph);
    ov::pass::ConstantFolding().run_on_model(graph);
    graph->validate_nodes_and_infer_types();
    name_values(*graph, "value");
    return graph;
  } catch (const ov::Exception& failure) {
    throw Error("{}", cause_of(failure));
  }
}

std::string packed_graph(const ov::Model& graph) {
  std::ostringstream nodes;
  std::ostringstream weights;
  ov::pass::Serialize(nodes, weights).run_on_model(graph.clone());
  return ParcelWriter().text(nodes.view()).text(weights.view()).finish();
}

GraphPointer unpacked_graph(std::string_view bytes) {
  ParcelReader parcel(bytes);
  const std::string nodes(parcel.text());
  const std::string_view values = parcel.text();
  ov::Tensor weights(ov::element::u8, {values.size()});
  values.copy(static_cast<char*>(weights.data()), values.size());
  return ov::Core().read_model(nodes, weights);
}

}  // namespace fieldmark
