#include <openvino/op/avg_pool.hpp>
#include <openvino/op/max_pool.hpp>

#include <algorithm>

#include "fieldmark/explain/rules.hpp"
#include "fieldmark/runtime/kernel.hpp"

namespace fieldmark {
namespace {

/// How a pool reads one plane, which is one channel of one image.
struct Windows {
  std::vector<Rows> members{{0}};  ///< For each output, the positions that it reads, without the padding.
  std::size_t plane_size = 1;
};

template <typename Pool>
Windows windows_of(const BackwardStep& step, const Pool& pool, const ov::Strides& dilations) {
  Windows windows;
  for (std::size_t axis = 0; axis < pool.get_kernel().size(); ++axis) {
    const std::size_t extent = step.input().get_shape()[axis + 2];
    const std::size_t count = step.output().get_shape()[axis + 2];
    const std::size_t padding = pool.get_pads_begin()[axis];
    const std::size_t dilation = dilations.empty() ? 1 : dilations[axis];
    std::vector<Rows> members(windows.members.size() * count);
    for (std::size_t output = 0; output < members.size(); ++output) {
      for (const int outer : windows.members[output / count]) {
        for (std::size_t tap = 0; tap < pool.get_kernel()[axis]; ++tap) {
          const std::size_t padded = output % count * pool.get_strides()[axis] + tap * dilation;
          if (padded >= padding && padded < extent + padding)
            members[output].push_back(static_cast<int>(outer * extent + padded - padding));
        }
      }
    }
    windows = {std::move(members), windows.plane_size * extent};
  }
  return windows;
}

/// The dilations of `node`, if it is one of these versions, which have them.
template <typename... Versions>
ov::Strides dilations_of(const ov::Node& node) {
  ov::Strides dilations;
  const auto read = [&](const auto* pool) {
    if (pool != nullptr) dilations = pool->get_dilations();
  };
  (read(ov::as_type<const Versions>(&node)), ...);
  return dilations;
}

/// The position of each window's first maximum. MaxPool's own index output falls back to slow reference code.
void find_winners(const Windows& windows, const ov::Tensor& images, ov::Tensor& winners) {
  auto* next = winners.data<float>();
  for (std::size_t start = 0; start < images.get_size(); start += windows.plane_size) {
    const auto* plane = images.data<const float>() + start;
    for (const Rows& window : windows.members) {
      int winner = window.empty() ? 0 : window.front();
      float highest = plane[winner];
      for (const int position : window) {
        winner = plane[position] > highest ? position : winner;
        highest = std::max(highest, plane[position]);
      }
      *next++ = static_cast<float>(winner);
    }
  }
}

/// Adds each of `inputs[0]` at the position in its plane that `inputs[1]` gives: windows can share a winner.
void add_at_positions(const Windows& windows, const ov::TensorVector& inputs, ov::Tensor& output) {
  const auto* value = inputs[0].data<const float>();
  const auto* position = inputs[1].data<const float>();
  const std::size_t count = windows.members.size();
  for (std::size_t start = 0; start < output.get_size(); start += windows.plane_size) {
    float* plane = output.data<float>() + start;
    std::fill_n(plane, windows.plane_size, 0.0F);
    for (std::size_t window = 0; window < count; ++window) plane[static_cast<int>(*position++)] += *value++;
  }
}

/// A rise goes to the input's winner, and a fall to the reference's: there the input has changed by at least
/// as much as the output, so multipliers never grow.
void max_pool(BackwardStep& step) {
  const auto windows = std::make_shared<const Windows>(
      windows_of(step, step.as<ov::op::util::MaxPoolBase>(),
                 dilations_of<ov::op::v8::MaxPool, ov::op::v14::MaxPool>(step.node())));
  const auto find = [windows](const ov::TensorVector& inputs, ov::Tensor& output) {
    find_winners(*windows, inputs[0], output);
  };
  const GraphKernel route = kernel_with_shape(
      stacked(shape_of(step.input()), step.rows()),
      [windows](const auto& inputs, auto& output) { add_at_positions(*windows, inputs, output); });
  const ValuePair winners =
      step.values(kernel_node({converted(step.input())}, kernel_with_shape(shape_of(step.output()), find)));
  if (winners.coincide()) return step.send(0, kernel_node({step.multipliers(), winners.input}, route));
  const Node rise = step.values(step.output()).change();
  const Node positions = where(exceeds(rise, scalar(0)), winners.input, winners.reference);
  const Node relevance = kernel_node({step.multipliers() * rise, positions}, route);
  step.send(0, safe_quotient(relevance, step.values(step.input()).change()));
}

void spread_over_windows(const Windows& windows, const ov::Tensor& totals, ov::Tensor& output) {
  const auto* total = totals.data<const float>();
  for (std::size_t start = 0; start < output.get_size(); start += windows.plane_size) {
    float* plane = output.data<float>() + start;
    std::fill_n(plane, windows.plane_size, 0.0F);
    for (const Rows& window : windows.members) {
      const float share = *total++ / static_cast<float>(window.size());
      for (const int position : window) plane[position] += share;
    }
  }
}

void average_pool(BackwardStep& step) {
  const auto windows = std::make_shared<const Windows>(windows_of(
      step, step.as<ov::op::util::AvgPoolBase>(), dilations_of<ov::op::v16::AvgPool>(step.node())));
  // Whether padding counts in the divisor has many cases. Pooling ones gives each window's total weight.
  Shape plane = shape_of(step.input());
  plane[0] = plane[1] = 1;
  const Node weights = step.node().clone_with_new_inputs({filled(plane, 1)});
  const auto spread = [windows](const ov::TensorVector& inputs, ov::Tensor& output) {
    spread_over_windows(*windows, inputs[0], output);
  };
  step.send(0, kernel_node({step.multipliers() * weights},
                           kernel_with_shape(stacked(shape_of(step.input()), step.rows()), spread)));
}

}  // namespace

BackwardRules pooling_rules() { return {{"AvgPool", average_pool}, {"MaxPool", max_pool}}; }

}  // namespace fieldmark
