#include "fieldmark/explain/rules.hpp"

namespace fieldmark {
namespace {

void sum(BackwardStep& step) {
  step.send_to_operand(0, step.multipliers());
  step.send_to_operand(1, step.multipliers());
}

void difference(BackwardStep& step) {
  step.send_to_operand(0, step.multipliers());
  step.send_to_operand(1, step.multipliers() * -1);
}

/// Each side gets the other's midpoint, which is its Shapley value. Only what a varying side reads is kept.
void multiplication(BackwardStep& step) {
  for (const int side : {0, 1}) {
    if (step.varies(side)) step.send_to_operand(side, step.multipliers() * step.operand(1 - side).midpoint());
  }
}

/// A product with the reciprocal, whose secant is -1 / (x r).
void division(BackwardStep& step) {
  const ValuePair reciprocal = step.operand(1).map([](const Node& divisor) { return 1 / divisor; });
  step.send_to_operand(0, step.multipliers() * reciprocal.midpoint());
  if (!step.varies(1)) return;
  const Node slope = reciprocal.input * reciprocal.reference * -1;
  step.send_to_operand(1, step.multipliers() * step.operand(0).midpoint() * slope);
}

/// max(a, b) = b + relu(a - b), and min(a, b) = b - relu(b - a).
BackwardRule extremum(float sign) {
  return [sign](BackwardStep& step) {
    const ValuePair first = step.operand(0);
    const ValuePair second = step.operand(1);
    // Clamped, since an absent bound arrives as infinity.
    const auto lead = [&](const Node& a, const Node& b) { return clamped((a - b) * sign, -1e30, 1e30); };
    ValuePair leads{lead(first.input, second.input), lead(first.reference, second.reference)};
    if (first.coincide() && second.coincide()) leads.reference = leads.input;
    const Node share = step.multipliers() * rectifier_slope(leads);
    step.send_to_operand(0, share);
    step.send_to_operand(1, step.multipliers() - share);
  };
}

/// A step in the difference of the operands, which has changed wherever the outcome has.
void comparison(BackwardStep& step) {
  const Node slope = safe_quotient(step.operand(step.output()).change(),
                                   step.operand(0).change() - step.operand(1).change());
  step.send_to_operand(0, step.multipliers() * slope);
  step.send_to_operand(1, step.multipliers() * slope * -1);
}

/// mask × a + (1 - mask) × b, by the product rule.
void choice(BackwardStep& step) {
  const Node share = step.multipliers() * step.operand(0).midpoint();
  step.send_to_operand(1, share);
  step.send_to_operand(2, step.multipliers() - share);
  if (!step.varies(0)) return;
  // Where the mask has not changed, the branch that it hides may be no number.
  const Node gap = where(equals(step.operand(0).change(), scalar(0)), scalar(0),
                         step.operand(1).midpoint() - step.operand(2).midpoint());
  step.send_to_operand(0, step.multipliers() * gap);
}

}  // namespace

BackwardRules arithmetic_rules() {
  return {{"Add", sum},
          {"Divide", division},
          {"Greater", comparison},
          {"GreaterEqual", comparison},
          {"Less", comparison},
          {"LessEqual", comparison},
          {"Maximum", extremum(1)},
          {"Minimum", extremum(-1)},
          {"Multiply", multiplication},
          {"Select", choice},
          {"Subtract", difference}};
}

}  // namespace fieldmark
