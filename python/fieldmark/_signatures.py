"""Shows the options that the C++ declares in a function's signature and help."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from fieldmark import _core

Function = TypeVar("Function", bound=Callable[..., Any])


def with_options(job: str) -> Callable[[Function], Function]:
    """Puts the job's options, with their defaults, in the place of `**options`."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Options:"]
        for name, default, text, choices in _core.options[job]:
            if name not in signature.parameters:
                parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
            lines.append(f"    {name}: {text}" + (f" ({', '.join(choices)})" if choices else ""))
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        function.__doc__ = "\n".join(lines)
        return function

    return decorate
