"""The explainer's rules restated in float64 torch, as an oracle for whole maps.

A batch holds the input and one reference. Each non-linear operator keeps its value, but hands autograd a
linear stand-in whose slope is the rule's multiplier. Autograd does the rest.
"""

import copy
import math
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode


def standing_in(value: Any, linear: Any) -> Any:
    return value.detach() + (linear - linear.detach())


def change(pair: Any) -> Any:
    return (pair[:1] - pair[1:]).detach()


def middle(pair: Any) -> Any:
    return pair.detach().mean(0, keepdim=True)


def slope(function: Callable[[Any], Any], x: Any) -> Any:
    tangent = (function(middle(x) + 1e-7) - function(middle(x) - 1e-7)) / 2e-7
    return torch.where(change(x).abs() > 1e-9, change(function(x)) / change(x), tangent)


def rescale(function: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda x, *_, **__: standing_in(function(x), x * slope(function, x))


def product(multiply: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if not all(isinstance(side, torch.Tensor) and side.requires_grad for side in (a, b)):
        return multiply(a, b)
    return standing_in(multiply(a, b), multiply(a, middle(b)) + multiply(middle(a), b))


def max_pool(x: Any, *settings: Any, **options: Any) -> Any:
    y, winners = functional.max_pool2d(x, *settings, **{**options, "return_indices": True})
    chosen = torch.where(change(y) > 0, winners[:1], winners[1:]).expand_as(y)
    picked = x.flatten(2).gather(2, chosen.flatten(2)).view_as(y)
    return standing_in(y, picked * torch.where(change(picked) != 0, change(y) / change(picked), 0))


def layer_norm(x: Any, _: Any, weight: Any, bias: Any, eps: float) -> Any:
    centred = x - x.mean(-1, keepdim=True)
    variance = product(torch.mul, centred, centred).mean(-1, keepdim=True)
    return product(torch.mul, centred, rescale(torch.rsqrt)(variance + eps)) * weight + bias


def softmax(x: Any) -> Any:
    weights = slope(torch.exp, x.log_softmax(-1))
    mean = (weights * x).sum(-1, keepdim=True) / weights.sum(-1, keepdim=True)
    return standing_in(x.softmax(-1), weights * (x - mean))


def attention(queries: Any, keys: Any, values: Any, **_: Any) -> Any:
    scores = product(torch.matmul, queries, keys.mT) / math.sqrt(queries.shape[-1])
    return product(torch.matmul, softmax(scores), values)


RULES: dict[str, Callable[..., Any]] = {
    **{
        name: rescale(getattr(functional, name))
        for name in ("gelu", "hardsigmoid", "hardswish", "relu", "silu")
    },
    "sigmoid": rescale(torch.sigmoid),
    "mul": lambda a, b: product(torch.mul, a, b),
    "max_pool2d": max_pool,
    "layer_norm": layer_norm,
    "scaled_dot_product_attention": attention,
}


class Rules(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, _: Any, arguments: Any = (), options: Any = None) -> Any:
        return RULES.get(function.__name__, function)(*arguments, **(options or {}))


def restated_map(model: Any, image: Any, references: Any, target: int) -> Any:
    exact = copy.deepcopy(model).double().requires_grad_(False)
    total = torch.zeros_like(image, dtype=torch.float64)
    for reference in references:
        pair = torch.stack([image, reference]).double().requires_grad_()
        with Rules():
            logits = exact(pair)
        (multipliers,) = torch.autograd.grad(logits[0, target], pair)
        total += multipliers[0] * change(pair)[0]
    return total / len(references)
