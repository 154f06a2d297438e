#include "fieldmark/runtime/kernel.hpp"

#include <openvino/op/op.hpp>

namespace fieldmark {
namespace {

/// OpenVINO runs an operation that it does not know through `evaluate`.
class KernelOperation : public ov::op::Op {
 public:
  OPENVINO_OP("Kernel", "fieldmark");

  KernelOperation(const ov::OutputVector& inputs, std::shared_ptr<const GraphKernel> kernel)
      : Op(inputs), kernel_(std::move(kernel)) {
    constructor_validate_and_infer_types();
  }

  void validate_and_infer_types() override {
    set_output_type(0, ov::element::f32, kernel_->shape(get_input_partial_shape(0)));
  }

  [[nodiscard]] std::shared_ptr<ov::Node> clone_with_new_inputs(
      const ov::OutputVector& inputs) const override {
    return std::make_shared<KernelOperation>(inputs, kernel_);
  }

  // Without this, OpenVINO may merge two kernels of one input as if they were the same.
  bool visit_attributes(ov::AttributeVisitor& visitor) override {
    auto identity = reinterpret_cast<std::intptr_t>(kernel_.get());
    visitor.on_attribute("kernel", identity);
    return true;
  }

  [[nodiscard]] bool has_evaluate() const override { return true; }

  bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
    outputs[0].set_shape(kernel_->shape(inputs[0].get_shape()).to_shape());
    kernel_->run(inputs, outputs[0]);
    return true;
  }

 private:
  std::shared_ptr<const GraphKernel> kernel_;
};

}  // namespace

GraphKernel kernel_with_shape(const Shape& shape, decltype(GraphKernel::run) run) {
  return {[shape](const ov::PartialShape&) { return ov::PartialShape(shape); }, std::move(run)};
}

Node kernel_node(const ov::OutputVector& inputs, GraphKernel kernel) {
  return make_node<KernelOperation>(inputs, std::make_shared<const GraphKernel>(std::move(kernel)));
}

}  // namespace fieldmark
