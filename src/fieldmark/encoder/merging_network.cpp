#include "fieldmark/encoder/merging_network.hpp"

#include <openvino/op/gather.hpp>
#include <openvino/op/reduce_mean.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>

#include "fieldmark/encoder/image_network.hpp"
#include "fieldmark/encoder/merging.hpp"

namespace fieldmark {
namespace {

// Stored vectors and classifiers depend on this schedule. Merging any earlier costs far more than it saves.

/// Tokens are merged between the attention and the MLP of these layers.
std::set<int> merging_layers(int layers) { return {layers / 3, layers * 7 / 12}; }

/// Four sevenths, rounded up: of 196 tokens 112, and of those 64.
int tokens_kept(int count) { return (count * 4 + 6) / 7; }

/// The outputs of each stage but the last.
enum StageOutput : std::uint8_t { tokens_output, keys_output, values_output, attention_output };

auto parameter(const ov::element::Type& type, const ov::PartialShape& shape) {
  return std::make_shared<ov::op::v0::Parameter>(type, shape);
}

/// Merges the tokens of each image, and gives them one image below the other.
Matrix merge_batch(const std::vector<Matrix>& outputs, std::vector<PatchOwners>& images, int count) {
  const Matrix& tokens = outputs[tokens_output];
  const Eigen::Index before = tokens.rows() / std::ssize(images);
  Matrix merged(std::ssize(images) * count, tokens.cols());
  Matrix traits(before, 2 * tokens.cols());
  for (Eigen::Index image = 0; image < std::ssize(images); ++image) {
    const auto own = [&](StageOutput output) { return outputs[output].middleRows(image * before, before); };
    traits << unit_outputs(own(keys_output)), unit_outputs(own(values_output));
    // Copies, since the order of Eigen's sums can depend on where a row lies in memory.
    merged.middleRows(image * count, count) =
        images[image].merge(Matrix(own(tokens_output)), traits, Matrix(own(attention_output)), count);
  }
  return merged;
}

ov::Tensor log_sizes(const std::vector<PatchOwners>& images) {
  ov::Tensor tensor(ov::element::f32,
                    {images.size(), 1, 1, static_cast<std::size_t>(images[0].sizes().size())});
  auto* next = tensor.data<float>();
  for (const PatchOwners& image : images)
    next = std::ranges::transform(image.sizes(), next, [](float size) { return std::log(size); }).out;
  return tensor;
}

ov::Tensor owners(const std::vector<PatchOwners>& images) {
  ov::Tensor tensor(ov::element::i32, {images.size(), images[0].owners().size()});
  auto* next = tensor.data<std::int32_t>();
  for (const PatchOwners& image : images) next = std::ranges::copy(image.owners(), next).out;
  return tensor;
}

}  // namespace

MergingNetwork::MergingNetwork(const Transformer& parts, const std::string& stack, const Ends& ends,
                               const std::string& device)
    : counts_{static_cast<int>(ends.patches.get_partial_shape()[1].get_length())} {
  auto input = ends.pixels;
  auto sizes = parameter(ov::element::f32, {-1, 1, 1, counts_.back()});
  Node tokens = ends.patches;
  for (int layer = 0; layer < parts.config.layers; ++layer) {
    const std::string name = parts.layer_name(stack, layer);
    const AttendedTokens attended = parts.attend_by_size(tokens, sizes, name);
    tokens = attended.tokens;
    if (merging_layers(parts.config.layers).contains(layer)) {
      const Node attention = make_node<ov::op::v1::ReduceMean>(attended.shares, integers({1}), false);
      const ov::OutputVector outputs{tokens, attended.keys, attended.values, attention};
      stages_.emplace_back(std::make_shared<ov::Model>(outputs, ov::ParameterVector{input, sizes}),
                           parts.arithmetic, device);
      counts_.push_back(tokens_kept(counts_.back()));
      tokens = input = parameter(ov::element::f32, {-1, counts_.back(), parts.config.width});
      sizes = parameter(ov::element::f32, {-1, 1, 1, counts_.back()});
    }
    tokens = parts.feed_forward(tokens, name);
  }
  // Each patch gets its token back. So the head weighs a token by its size, and finds every region.
  const auto places = parameter(ov::element::i32, {-1, counts_.front()});
  const Node spread = make_node<ov::op::v8::Gather>(tokens, places, integers({1}), 1);
  stages_.emplace_back(
      std::make_shared<ov::Model>(ends.head(spread), ov::ParameterVector{input, sizes, places}),
      parts.arithmetic, device);
}

std::vector<Matrix> MergingNetwork::run(const ov::Tensor& pixels) {
  std::vector<PatchOwners> images(pixels.get_shape()[0], PatchOwners(counts_.front()));
  std::vector<Matrix> outputs = stages_.front().run(ov::TensorVector{pixels, log_sizes(images)});
  for (std::size_t stage = 1; stage < stages_.size(); ++stage) {
    Matrix tokens = merge_batch(outputs, images, counts_[stage]);
    const ov::Shape shape{images.size(), static_cast<std::size_t>(counts_[stage]),
                          static_cast<std::size_t>(tokens.cols())};
    ov::TensorVector inputs{ov::Tensor(ov::element::f32, shape, tokens.data()), log_sizes(images)};
    if (stage + 1 == stages_.size()) inputs.push_back(owners(images));
    outputs = stages_[stage].run(inputs);
  }
  return outputs;
}

}  // namespace fieldmark
