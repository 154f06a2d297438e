#include <gmock/gmock.h>
#include <openvino/op/scatter_nd_update.hpp>
#include <openvino/opsets/opset13.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fieldmark/explain/explainer.hpp"
#include "fieldmark/explain/passes.hpp"
#include "fieldmark/explain/tape.hpp"
#include "support/matrices.hpp"

namespace fieldmark {
namespace {

namespace op = ov::opset13;
using Doubles = std::vector<double>;
using Build = std::function<Node(const Node&)>;
using Pads = ov::CoordinateDiff;

/// A rule in float64: the input's multipliers from input, reference and the output's multipliers.
using Restatement = std::function<Doubles(const Doubles& x, const Doubles& r, const Doubles& seed)>;

Doubles doubles(const MatrixView& values) { return {values.data(), values.data() + values.size()}; }

Node weights(const Shape& shape) {
  Random random(size_of(shape));
  return constant(normal_matrix(1, size_of(shape), random), shape);
}

Node part(const Node& x, std::int64_t first, const Shape& shape) {
  return reshape(make_node<op::Slice>(reshape(x, {-1}), integers({first}), integers({first + size_of(shape)}),
                                      integers({1})),
                 shape);
}

/// A model of one operator, with three inputs and a reference.
struct Probe {
  Probe(const Shape& shape, const Build& build, float scale = 1) {
    const auto input = std::make_shared<op::Parameter>(ov::element::f32,
                                                       ov::PartialShape(with_rank(shape, shape.size() + 1)));
    model = std::make_shared<ov::Model>(ov::OutputVector{build(reshape(input, shape))},
                                        ov::ParameterVector{input});
    Random random(1);
    inputs = scale * normal_matrix(3, size_of(shape), random);
    reference = scale * normal_matrix(1, size_of(shape), random);
    seeds = normal_matrix(3, size_of(shape_of(model->output())), random);
  }

  [[nodiscard]] Matrix multipliers(bool with_reference) const {
    const BackwardOptions options{.rows = 3, .with_reference = with_reference};
    CompiledPasses passes(build_backward(*simplified_model(*model), standard_rules(), options), 3);
    std::vector<Matrix> outputs;
    passes.backward(seeds, passes.forward(inputs), 0,
                    with_reference ? passes.forward(reference) : KeptValues{}, 0, outputs);
    return outputs.front();
  }

  /// The model as it is, without simplifying.
  [[nodiscard]] std::function<Doubles(const Doubles&)> forward() const {
    return [network = std::make_shared<Network>(model, Arithmetic::float32), this](const Doubles& x) {
      const std::vector<float> values(x.begin(), x.end());
      Matrix output(1, seeds.cols());
      network->run(std::vector{values.data()}, std::vector{output.data()});
      return doubles(output);
    };
  }

  /// The gradient is the same rule with the input as its own reference.
  void expect(const Restatement& rule, bool with_reference, double tolerance = 1e-4) const {
    const Matrix found = multipliers(with_reference);
    for (int row = 0; row < 3; ++row) {
      const Doubles x = doubles(inputs.row(row));
      const Doubles wanted = rule(x, with_reference ? doubles(reference) : x, doubles(seeds.row(row)));
      for (int index = 0; index < found.cols(); ++index) {
        ASSERT_NEAR(found(row, index), wanted[index], tolerance * (1 + std::abs(wanted[index])))
            << describe_node(*model->output().get_node()->get_input_node_ptr(0)) << " at " << row << ", "
            << index << (with_reference ? "" : ", gradient");
      }
    }
  }

  void expect(const Restatement& rule) const {
    expect(rule, true);
    expect(rule, false);
  }

  std::shared_ptr<ov::Model> model;
  Matrix inputs;
  Matrix reference;
  Matrix seeds;
};

double dot(const Doubles& left, const Doubles& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// Central differences of the forward operator, halfway between input and reference.
Restatement midpoint_jacobian(const Probe& probe, double step) {
  return [forward = probe.forward(), step](Doubles x, const Doubles& r, const Doubles& seed) {
    std::ranges::transform(x, r, x.begin(), [](double a, double b) { return (a + b) / 2; });
    Doubles result(x.size());
    for (std::size_t index = 0; index < x.size(); ++index) {
      for (const double side : {-step, step}) {
        Doubles moved = x;
        moved[index] += side;
        result[index] += dot(seed, forward(moved)) / (2 * side);
      }
    }
    return result;
  };
}

/// For a linear or bilinear operator, those differences are the exact rule at any step.
void expect_multilinear(const Shape& shape, const Build& build) {
  const Probe probe(shape, build);
  probe.expect(midpoint_jacobian(probe, 4), true);
}

double secant(const std::function<double(double)>& function, double x, double r) {
  if (x == r) return (function(x + 1e-7) - function(x - 1e-7)) / 2e-7;
  return (function(x) - function(r)) / (x - r);
}

void expect_rescale(const Build& build, const std::function<double(double)>& function,
                    bool positive = false) {
  Probe probe({1, 4, 50}, build, 3);
  if (positive) {
    probe.inputs = probe.inputs.cwiseAbs().array() + 0.01F;
    probe.reference = probe.reference.cwiseAbs().array() + 0.01F;
  }
  // Pairs at every distance, down to none.
  for (int index = 0; index < 200; ++index)
    probe.inputs(0, index) = probe.reference(index) + std::pow(0.85F, index);
  probe.expect([&](const Doubles& x, const Doubles& r, Doubles seed) {
    for (std::size_t index = 0; index < x.size(); ++index)
      seed[index] *= secant(function, x[index], r[index]);
    return seed;
  });
}

template <typename Operation, typename... Arguments>
Build of(const Arguments&... arguments) {
  return [=](const Node& x) { return make_node<Operation>(x, arguments...); };
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::log1p(std::exp(x)); }
double hard_sigmoid(double x) { return std::clamp(x / 6 + 0.5, 0.0, 1.0); }

TEST(BackwardRules, RescalePiecewiseActivations) {
  expect_rescale(of<op::Relu>(), [](double x) { return std::max(x, 0.0); });
  expect_rescale(of<op::Abs>(), [](double x) { return std::abs(x); });
  expect_rescale(of<op::Negative>(), [](double x) { return -x; });
  expect_rescale(of<op::Clamp>(0, 6), [](double x) { return std::clamp(x, 0.0, 6.0); });
  expect_rescale(of<op::PRelu>(filled({1}, 0.25F)), [](double x) { return x > 0 ? x : x / 4; });
  expect_rescale(of<op::Maximum>(scalar(1)), [](double x) { return std::max(x, 1.0); });
  expect_rescale(of<op::Minimum>(scalar(INFINITY)), [](double x) { return x; });
  expect_rescale(of<op::HSigmoid>(), hard_sigmoid);
  expect_rescale(of<op::HardSigmoid>(scalar(1.0F / 6), scalar(0.5F)), hard_sigmoid);
  expect_rescale(of<op::HSwish>(), [](double x) { return x * hard_sigmoid(x); });
  expect_rescale(of<op::Elu>(0.5), [](double x) { return x > 0 ? x : std::expm1(x) / 2; });
  expect_rescale(of<op::Selu>(filled({1}, 2), filled({1}, 3)),
                 [](double x) { return x > 0 ? 3 * x : 6 * std::expm1(x); });
}

TEST(BackwardRules, ActivationsWrittenAsChoicesGetTheSameRule) {
  const auto leaky = [](double x) { return x > 0 ? x : x / 4; };
  expect_rescale([](const Node& x) { return where(exceeds(x, scalar(0)), x, x * 0.25F); }, leaky);
  expect_rescale(
      [](const Node& x) { return x - converted(make_node<op::LessEqual>(x, scalar(0))) * x * 0.75F; }, leaky);
}

TEST(BackwardRules, LeaksGoByChannel) {
  Probe({1, 2, 2}, of<op::PRelu>(constant(Matrix{{0.5F, -2}}, {2})))
      .expect([](const Doubles& x, const Doubles& r, Doubles seed) {
        for (int index = 0; index < 4; ++index) {
          const double leak = index < 2 ? 0.5 : -2;
          seed[index] *=
              secant([&](double value) { return value > 0 ? value : leak * value; }, x[index], r[index]);
        }
        return seed;
      });
}

TEST(BackwardRules, RescaleSmoothActivations) {
  expect_rescale(of<op::Sigmoid>(), sigmoid);
  expect_rescale(of<op::Tanh>(), [](double x) { return std::tanh(x); });
  expect_rescale(of<op::Erf>(), [](double x) { return std::erf(x); });
  expect_rescale(of<op::Exp>(), [](double x) { return std::exp(x); });
  expect_rescale(of<op::SoftPlus>(), softplus);
  expect_rescale(of<op::Swish>(scalar(1.702F)), [](double x) { return x * sigmoid(1.702 * x); });
  expect_rescale(of<op::Mish>(), [](double x) { return x * std::tanh(softplus(x)); });
  expect_rescale(of<op::Gelu>(), [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; });
  expect_rescale(of<op::Gelu>(ov::op::GeluApproximationMode::TANH), [](double x) {
    return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
  });
  expect_rescale(of<op::Power>(scalar(2)), [](double x) { return x * x; });
  expect_rescale(of<op::Power>(scalar(3)), [](double x) { return x * x * x; });
  expect_rescale(
      of<op::Power>(scalar(-0.5F)), [](double x) { return 1 / std::sqrt(x); }, true);
  expect_rescale(
      of<op::Sqrt>(), [](double x) { return std::sqrt(x); }, true);
  expect_rescale(
      of<op::Log>(), [](double x) { return std::log(x); }, true);
}

/// The operands are the two halves of the input.
template <typename Operation>
Probe two_operands() {
  return {{40}, [](const Node& x) { return make_node<Operation>(part(x, 0, {20}), part(x, 20, {20})); }};
}

TEST(BackwardRules, QuotientsGiveEachSideItsShapleyValue) {
  two_operands<op::Divide>().expect([](const Doubles& x, const Doubles& r, const Doubles& seed) {
    Doubles result(40);
    for (int a = 0, b = 20; a < 20; ++a, ++b) {
      for (const Doubles& other : {x, r}) {
        result[a] += seed[a] * secant([&](double top) { return top / other[b]; }, x[a], r[a]) / 2;
        result[b] += seed[a] * secant([&](double bottom) { return other[a] / bottom; }, x[b], r[b]) / 2;
      }
    }
    return result;
  });
}

TEST(BackwardRules, TheLargerOfTwoRescalesTheirDifference) {
  two_operands<op::Maximum>().expect([](const Doubles& x, const Doubles& r, const Doubles& seed) {
    Doubles result(40);
    for (int a = 0, b = 20; a < 20; ++a, ++b) {
      result[a] = seed[a] * secant([](double lead) { return std::max(lead, 0.0); }, x[a] - x[b], r[a] - r[b]);
      result[b] = seed[a] - result[a];
    }
    return result;
  });
}

TEST(BackwardRules, SumsAndProductsBroadcast) {
  const std::vector<std::pair<Shape, Shape>> shapes{
      {{1, 3, 2, 2}, {1, 3, 1, 1}}, {{2, 1, 3}, {4, 1}}, {{1}, {3, 2}}, {{2, 3}, {1, 1, 3}}, {{}, {1}}};
  for (const auto& pair : shapes) {
    expect_multilinear({16}, [&](const Node& x) {
      const Node left = part(x, 0, pair.first);
      const Node right = part(x, 12 - size_of(pair.second), pair.second);
      return (left + right) * (right - left * weights(pair.second));
    });
  }
}

TEST(BackwardRules, MatrixProducts) {
  struct Case {
    Shape left;
    Shape right;
    bool flip_left = false;
    bool flip_right = false;
  };
  const std::vector<Case> cases{{{1, 3}, {3, 2}},
                                {{1, 2, 3}, {4, 3}, false, true},
                                {{1, 2, 3, 2}, {1, 2, 3, 2}, true, false},
                                {{2, 3, 2}, {1, 2, 3}, true, true},
                                {{2, 1, 1, 3}, {2, 3, 2}},
                                {{3}, {2, 3, 2}},
                                {{2, 3}, {3}},
                                {{3}, {3}}};
  for (const Case& one : cases) {
    const auto product = [&](const Node& left, const Node& right) {
      return matrix_product(left, right, one.flip_left, one.flip_right);
    };
    expect_multilinear({24},
                       [&](const Node& x) { return product(part(x, 0, one.left), part(x, 12, one.right)); });
    expect_multilinear(one.left, [&](const Node& x) { return product(x, weights(one.right)); });
    expect_multilinear(one.right, [&](const Node& x) { return product(weights(one.left), x); });
  }
}

TEST(BackwardRules, EinsteinSums) {
  expect_multilinear({24}, [](const Node& x) {
    return make_node<op::Einsum>(ov::OutputVector{part(x, 0, {1, 2, 3, 2}), part(x, 12, {1, 2, 3, 2})},
                                 "bhiz,bhjz->bhij");
  });
  expect_multilinear({1, 2, 3}, [](const Node& x) {
    return make_node<op::Einsum>(ov::OutputVector{weights({4, 3}), x}, "oc,...c->...o");
  });
}

TEST(BackwardRules, Convolutions) {
  struct Case {
    Shape kernel;
    ov::Strides strides;
    Pads before;
    Pads after;
    ov::Strides dilations{1, 1};
  };
  const std::vector<Case> cases{
      {{3, 3}, {1, 1}, {1, 1}, {1, 1}},         {{7, 7}, {2, 2}, {3, 3}, {3, 3}},
      {{3, 3}, {3, 3}, {0, 0}, {0, 0}},         {{1, 1}, {2, 2}, {0, 0}, {0, 0}},
      {{3, 2}, {2, 1}, {0, 1}, {1, 0}},         {{2, 3}, {1, 1}, {2, 0}, {1, 3}, {2, 2}},
      {{3, 3}, {2, 2}, {2, 2}, {2, 2}, {2, 2}}, {{1, 2}, {1, 1}, {1, 2}, {2, 0}},
      {{3, 2}, {2, 2}, {0, 0}, {1, 1}}};
  for (const auto& [kernel, strides, before, after, dilations] : cases) {
    expect_multilinear({1, 2, 7, 6}, of<op::Convolution>(weights({3, 2, kernel[0], kernel[1]}), strides,
                                                         before, after, dilations));
    expect_multilinear({2, 4, 5, 4}, of<op::GroupConvolution>(weights({2, 3, 2, kernel[0], kernel[1]}),
                                                              strides, before, after, dilations));
  }
  const ov::Strides ones{1, 1};
  const ov::Strides twos{2, 2};
  expect_multilinear({1, 8, 4, 5}, of<op::Convolution>(weights({3, 8, 3, 3}), twos, Pads{}, Pads{}, ones,
                                                       ov::op::PadType::SAME_UPPER));
  expect_multilinear(
      {1, 2, 9}, of<op::Convolution>(weights({3, 2, 4}), ov::Strides{2}, Pads{1}, Pads{1}, ov::Strides{1}));
  expect_multilinear({1, 2, 3, 3}, of<op::ConvolutionBackpropData>(weights({2, 3, 3, 3}), twos, Pads{1, 1},
                                                                   Pads{1, 0}, ones));
  expect_multilinear({1, 2, 3, 3}, of<op::GroupConvolutionBackpropData>(weights({2, 1, 2, 2, 2}), twos,
                                                                        Pads{0, 0}, Pads{0, 0}, ones));
}

TEST(BackwardRules, WideConvolutionsWithRaggedTilesEqualThePlainSum) {
  const Node filters = weights({8, 32, 3, 3});
  const Probe probe({1, 32, 18, 19}, of<op::Convolution>(filters, ov::Strides{1, 1}, Pads{1, 1}, Pads{1, 1},
                                                         ov::Strides{1, 1}));
  const auto rule = [taps = constant_floats(filters)](const Doubles& x, const Doubles&, const Doubles& seed) {
    Doubles result(x.size());
    for (int output = 0; output < std::ssize(seed); ++output) {
      for (int tap = 0; tap < 32 * 9; ++tap) {
        const int row = output / 19 % 18 + tap / 3 % 3 - 1;
        const int column = output % 19 + tap % 3 - 1;
        if (row < 0 || row >= 18 || column < 0 || column >= 19) continue;
        result[(tap / 9 * 18 + row) * 19 + column] += seed[output] * taps[output / (18 * 19) * 32 * 9 + tap];
      }
    }
    return result;
  };
  probe.expect(rule, true);
}

TEST(BackwardRules, AveragesAndSums) {
  for (const bool exclude_padding : {false, true}) {
    for (const auto rounding : {ov::op::RoundingType::FLOOR, ov::op::RoundingType::CEIL}) {
      expect_multilinear({1, 2, 6, 5}, of<op::AvgPool>(ov::Strides{2, 2}, ov::Shape{1, 0}, ov::Shape{1, 0},
                                                       ov::Shape{3, 2}, exclude_padding, rounding));
    }
  }
  expect_multilinear({1, 2, 3, 2}, of<op::ReduceMean>(integers({-1, 2}), false));
  expect_multilinear({2, 3, 2}, of<op::ReduceSum>(integers({0}), true));
  expect_multilinear({1, 3}, of<op::ReduceSum>(integers({0, 1}), false));
  const Node positive = filled({2}, 2);
  expect_multilinear({1, 2, 3},
                     of<op::BatchNormInference>(weights({2}), weights({2}), weights({2}), positive, 0.1));
}

TEST(BackwardRules, Movements) {
  const Shape image{1, 4, 2, 4};
  expect_multilinear(image, of<op::Transpose>(integers({0, 2, 3, 1})));
  expect_multilinear(image, of<op::Transpose>(integers({3, 0, 1, 2})));
  expect_multilinear(image, of<op::Gather>(integers({3, -1, 0, 0}), integers({1})));
  expect_multilinear(image, of<op::Slice>(integers({3}), integers({0}), integers({-2}), integers({3})));
  expect_multilinear(image, of<op::Pad>(integers({0, 0, 1, 2}), integers({0, 1, 0, 0}), scalar(7),
                                        ov::op::PadMode::CONSTANT));
  expect_multilinear(image,
                     of<op::Pad>(integers({0, 0, 1, 2}), integers({0, 0, 1, 0}), ov::op::PadMode::REFLECT));
  expect_multilinear(image, of<op::Tile>(integers({2, 1, 2, 1})));
  expect_multilinear(image, of<op::Roll>(integers({1}), integers({3})));
  expect_multilinear(image, of<op::ShuffleChannels>(1, 2));
  expect_multilinear(image, of<op::DepthToSpace>("depth_first", 2));
  expect_multilinear(image, of<op::SpaceToDepth>("blocks_first", 2));
  expect_multilinear({3, 2}, [](const Node& x) {
    return make_node<op::ScatterNDUpdate>(x, make_node<op::Constant>(ov::element::i64, ov::Shape{1, 1}, 2),
                                          part(x, 1, {1, 2}));
  });
  expect_multilinear({3, 1}, of<op::Broadcast>(integers({2, 3, 2})));
  expect_multilinear(image, [](const Node& x) {
    return where(exceeds(weights({2, 4}), scalar(0)), x, x * 2);
  });
  for (const int axis : {0, 1, -1}) {
    expect_multilinear(image, [&](const Node& x) {
      return make_node<op::Concat>(ov::OutputVector{x, weights(image), x * 2}, axis);
    });
  }
  expect_multilinear(image, [](const Node& x) {
    const auto parts = std::make_shared<op::VariadicSplit>(x, integers({1}), integers({1, 2, 1}));
    return parts->output(2) - parts->output(0);
  });
  op::Interpolate::InterpolateAttrs settings;
  expect_multilinear(image, of<op::Interpolate>(integers({3, 7}), integers({2, 3}), settings));
  settings.mode = op::Interpolate::InterpolateMode::LINEAR_ONNX;
  settings.shape_calculation_mode = op::Interpolate::ShapeCalcMode::SCALES;
  expect_multilinear(image,
                     of<op::Interpolate>(constant(Matrix{{2.5F, 0.5F}}, {2}), integers({2, 3}), settings));
}

TEST(BackwardRules, AnAbsoluteValueHasNoSlopeAtZero) {
  Probe probe({1, 3}, of<op::Abs>());
  probe.inputs = Matrix{{-2, 0, 2}}.replicate(3, 1);
  probe.seeds.setOnes();
  EXPECT_THAT(doubles(probe.multipliers(false).row(0)), testing::ElementsAre(-1, 0, 1));
}

/// `windows` lists what each output is the maximum of.
Restatement maxima(const std::vector<Rows>& windows) {
  return [windows](const Doubles& x, const Doubles& r, const Doubles& seed) {
    Doubles result(x.size());
    for (std::size_t output = 0; output < windows.size(); ++output) {
      const int own = std::ranges::max(windows[output], {}, [&](int at) { return x[at]; });
      const int other = std::ranges::max(windows[output], {}, [&](int at) { return r[at]; });
      const int chosen = x[own] > r[other] ? own : other;
      result[chosen] += seed[output] * (x == r ? 1 : (x[own] - r[other]) / (x[chosen] - r[chosen]));
    }
    return result;
  };
}

TEST(BackwardRules, MaximaAddUpWhereWindowsOverlap) {
  for (const std::size_t dilation : {1, 2}) {
    const Probe probe({1, 1, 8, 9},
                      of<op::MaxPool>(ov::Strides{2, 1}, ov::Strides{1, dilation}, ov::Shape{1, 1},
                                      ov::Shape{1, 1}, ov::Shape{3, 2}, ov::op::RoundingType::CEIL));
    const int width = static_cast<int>(probe.model->output().get_shape().back());
    std::vector<Rows> windows(probe.seeds.cols());
    for (int output = 0; output < std::ssize(windows); ++output) {
      for (int tap = 0; tap < 6; ++tap) {
        const int row = output / width * 2 - 1 + tap / 2;
        const int column = output % width - 1 + tap % 2 * static_cast<int>(dilation);
        if (row >= 0 && row < 8 && column >= 0 && column < 9) windows[output].push_back(row * 9 + column);
      }
    }
    probe.expect(maxima(windows));
  }
  const std::vector<Rows> columns{{0, 2, 4}, {1, 3, 5}};
  Probe({1, 3, 2}, of<op::ReduceMax>(integers({1}), false)).expect(maxima(columns));
  Probe({1, 3, 2}, [](const Node& x) {
    return make_node<op::ReduceMin>(x * -1, integers({1}), true) * -1;
  }).expect(maxima(columns));
}

/// The logarithmic means of the two softmaxes.
Doubles softmax_weights(const Doubles& x, const Doubles& r) {
  const auto logarithms = [](Doubles scores) {
    double total = 0;
    for (const double score : scores) total += std::exp(score);
    for (double& score : scores) score -= std::log(total);
    return scores;
  };
  Doubles means = logarithms(x);
  std::ranges::transform(means, logarithms(r), means.begin(), [](double a, double b) {
    return secant([](double value) { return std::exp(value); }, a, b);
  });
  return means;
}

TEST(BackwardRules, SoftmaxStaysFiniteWhereProbabilitiesVanish) {
  const Doubles ones(12, 1);
  for (const float scale : {0.003F, 1.0F, 50.0F}) {
    Probe({1, 12, 1}, of<op::Softmax>(-2), scale)
        .expect([&](const Doubles& x, const Doubles& r, Doubles seed) {
          const Doubles w = softmax_weights(x, r);
          const double mean = dot(seed, w) / dot(ones, w);
          for (int index = 0; index < 12; ++index) seed[index] = w[index] * (seed[index] - mean);
          return seed;
        });
    Probe({1, 12}, of<op::LogSoftmax>(1), scale)
        .expect([&](const Doubles& x, const Doubles& r, Doubles seed) {
          const Doubles w = softmax_weights(x, r);
          const double share = dot(seed, ones) / dot(ones, w);
          for (int index = 0; index < 12; ++index) seed[index] -= w[index] * share;
          return seed;
        });
  }
}

Doubles centred(Doubles values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return values;
}

TEST(BackwardRules, LayerNorm) {
  const Probe probe({1, 10}, of<op::MVN>(integers({-1}), true, 0.01F, ov::op::MVNEpsMode::INSIDE_SQRT));
  probe.expect([](const Doubles& x, const Doubles& r, Doubles seed) {
    const double s = std::sqrt(dot(centred(x), centred(x)) / 10 + 0.01);
    const double t = std::sqrt(dot(centred(r), centred(r)) / 10 + 0.01);
    Doubles middle(10);
    std::ranges::transform(centred(x), centred(r), middle.begin(),
                           [](double a, double b) { return (a + b) / 2; });
    const double at_variance = -dot(seed, middle) / (s * t * (s + t));
    for (int index = 0; index < 10; ++index)
      seed[index] = seed[index] * (1 / s + 1 / t) / 2 + at_variance * middle[index] / 5;
    return centred(seed);
  });
}

TEST(BackwardRules, CompoundOperatorsAreCompleteAndHaveTheirGradients) {
  const auto attend = [](const ov::OutputVector& extra, bool causal) -> Build {
    return [=](const Node& x) {
      ov::OutputVector inputs{x, x * weights({3, 2}), x + weights({2})};
      inputs.insert(inputs.end(), extra.begin(), extra.end());
      return make_node<op::ScaledDotProductAttention>(inputs, causal);
    };
  };
  const Node mask =
      make_node<op::Constant>(ov::element::boolean, ov::Shape{3, 3}, std::vector{1, 0, 1, 1, 1, 0, 0, 1, 1});
  for (const Build& build :
       {attend({}, false), attend({}, true), attend({mask}, false),
        attend({where(mask, scalar(0), scalar(-INFINITY))}, false),
        attend({weights({3, 3}), scalar(0.3F)}, false),
        of<op::MVN>(integers({2, 3}), true, 0.1F, ov::op::MVNEpsMode::OUTSIDE_SQRT),
        of<op::GroupNormalization>(weights({4}), weights({4}), 2, 0.1), of<op::LRN>(0.5, 0.75, 1, 3),
        of<op::NormalizeL2>(integers({1}), 0.1F, ov::op::EpsMode::ADD),
        of<op::ReduceL2>(integers({1}), false), of<op::SquaredDifference>(weights({2}))}) {
    const Probe probe({1, 4, 3, 2}, build);
    probe.expect(midpoint_jacobian(probe, 0.003), false, 2e-3);
    const Doubles seed = doubles(probe.seeds.row(2));
    const auto forward = probe.forward();
    const double change =
        dot(seed, forward(doubles(probe.inputs.row(2)))) - dot(seed, forward(doubles(probe.reference)));
    EXPECT_NEAR(probe.multipliers(true).row(2).dot(probe.inputs.row(2) - probe.reference.row(0)), change,
                1e-4);
  }
}

TEST(BackwardRules, RefusesByName) {
  const auto refusal = [](const Build& build) -> std::string {
    try {
      std::ignore = Probe({1, 4}, build).multipliers(true);
    } catch (const UnsupportedOperatorError& failure) {
      return failure.what();
    }
    return "none";
  };
  EXPECT_THAT(refusal([](const Node& x) { return make_node<op::Sin>(make_node<op::Floor>(x)); }),
              testing::ContainsRegex("Floor '.*', Sin '"));
  EXPECT_THAT(refusal([](const Node& x) { return make_node<op::Power>(x, x); }),
              testing::ContainsRegex("Power '.*' where input 1 is not a constant"));
  EXPECT_THAT(refusal([](const Node& x) { return converted(converted(x, ov::element::i32)); }),
              testing::ContainsRegex("Convert '.*' to or from whole numbers"));
  const auto add_twice = [](const Node& x) {
    using Scatter = ov::op::v15::ScatterNDUpdate;
    return make_node<Scatter>(weights({3}), reshape(integers({0, 0, 0, 0}), {4, 1}), reshape(x, {4}),
                              Scatter::Reduction::SUM);
  };
  EXPECT_THAT(refusal(add_twice), testing::ContainsRegex("ScatterNDUpdate '.*' with a reduction"));
}

TEST(VectorJacobian, GivesEachInputOfADynamicBatchItsOwnGradient) {
  const auto input = std::make_shared<op::Parameter>(ov::element::f32, ov::PartialShape{-1, 2, 3});
  const ov::Model model(ov::OutputVector{reshape(input * input, {0, -1})}, ov::ParameterVector{input});
  Random random(2);
  const Matrix inputs = normal_matrix(4, 6, random);
  VectorJacobian products(model, 4);
  // Half the sum of the squared outputs is half the sum of x⁴.
  const Matrix found = products.gradient(inputs, [](const Matrix& outputs) { return outputs; });
  EXPECT_TRUE(found.isApprox(Matrix(2 * inputs.array().cube()), 1e-6F));
  EXPECT_THROW(products.gradient(inputs.topRows(3), [](const Matrix& outputs) { return outputs; }), Error);
}

}  // namespace
}  // namespace fieldmark
