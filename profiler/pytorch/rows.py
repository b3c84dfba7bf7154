"""Norms and softmax, against a copy of as many bytes and against torch.compile."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from torch.nn import functional

from .harness import Case, Operators, Suite, compiled, copy_moving, poisoned, rotation, uniform

EPS = 1e-5
NULL = 0
FP8_RANGE = 448.0
MOST_COPIES = 16  # so the smallest inputs stay in the cache, as those of a real layer do

Function = Callable[..., tuple[Tensor, ...]]


def row_case(op: str, function: Function, ours: Callable[..., None], inputs: list[Tensor], *weights: Tensor) -> Case:
    """Times function(*inputs, *weights) beside ours(*inputs, *outputs), and checks the first output against f64."""
    results = function(*inputs, *weights)
    sources = list(zip(*(rotation(each)[:MOST_COPIES] for each in inputs), strict=True))
    targets = [[poisoned(*each.shape).to(each.dtype) for each in results] for _ in sources]
    count = len(sources)
    torch.compiler.reset()
    fast = compiled(function)
    return Case(
        "x".join(map(str, inputs[0].shape)),
        count,
        lambda i: ours(*sources[i % count], *targets[i % count]),
        targets[0][0],
        function(*(each.double() for each in (*inputs, *weights)))[0].double(),
        {
            "copy": copy_moving(sum(each.nbytes for each in (*inputs, *results))),
            "torch_compile": lambda i: fast(*sources[i % count], *weights),
        },
        op=op,
    )


def rms(x: Tensor, gamma: Tensor) -> Tensor:
    return functional.rms_norm(x, gamma.shape, gamma, EPS)


def rmsnorm(operators: Operators, m: int, n: int) -> Case:
    def ours(x: Tensor, y: Tensor) -> None:
        operators.call("tile_rmsnorm", x, gamma, NULL, y, NULL, m, n)

    gamma = uniform(n)
    return row_case("rmsnorm", lambda x, gamma: (rms(x, gamma),), ours, [uniform(m, n)], gamma)


def add_rmsnorm(operators: Operators, m: int, n: int) -> Case:
    def function(x: Tensor, residual: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
        total = x + residual
        return rms(total, gamma), total

    def ours(x: Tensor, residual: Tensor, y: Tensor, total: Tensor) -> None:
        operators.call("tile_rmsnorm", x, gamma, residual, y, total, m, n)

    gamma = uniform(n)
    return row_case("add_rmsnorm", function, ours, [uniform(m, n), uniform(m, n)], gamma)


def add_rmsnorm_fp8(operators: Operators, m: int, n: int) -> Case:
    def function(x: Tensor, residual: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
        total = x + residual
        y = rms(total.float(), gamma.float())
        scales = y.abs().amax(1, keepdim=True) / FP8_RANGE
        return (y / scales).to(torch.float8_e4m3fn), total, scales

    def ours(x: Tensor, residual: Tensor, y: Tensor, total: Tensor, scales: Tensor) -> None:
        operators.call("tile_rmsnorm_to_fp8", x, gamma, residual, y, total, scales, m, n)

    gamma = uniform(n)
    case = row_case("add_rmsnorm_fp8", function, ours, [uniform(m, n), uniform(m, n)], gamma)
    case.tolerance = 3e-2  # the reference does not round the sum, so some values go to the neighbouring fp8
    return case


def layernorm(operators: Operators, m: int, n: int) -> Case:
    def function(x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, ...]:
        return (functional.layer_norm(x, gamma.shape, gamma, beta, EPS),)

    def ours(x: Tensor, y: Tensor) -> None:
        operators.call("tile_layernorm", x, gamma, beta, y, m, n)

    gamma, beta = uniform(n), uniform(n)
    return row_case("layernorm", function, ours, [uniform(m, n)], gamma, beta)


def softmax(operators: Operators, m: int, n: int) -> Case:
    def ours(x: Tensor, y: Tensor) -> None:
        operators.call("tile_softmax", x, y, m, n)

    return row_case("softmax", lambda x: (x.softmax(1),), ours, [4 * uniform(m, n)])


def large(operators: Operators) -> Iterator[Case]:
    yield rmsnorm(operators, 16384, 4096)
    yield add_rmsnorm(operators, 16384, 4096)
    yield add_rmsnorm_fp8(operators, 8192, 8192)
    yield layernorm(operators, 65536, 768)
    yield softmax(operators, 4096, 16384)


def without_copy(case: Case) -> Case:
    """A small copy measures no bandwidth, and one of an odd size is slower than the card can be."""
    del case.peers["copy"]
    return case


def small(operators: Operators) -> Iterator[Case]:
    yield add_rmsnorm(operators, 16, 4096)
    yield layernorm(operators, 512, 768)
    yield softmax(operators, 8, 131072)


def untuned(operators: Operators) -> Iterator[Case]:
    yield rmsnorm(operators, 300000, 96)
    yield add_rmsnorm_fp8(operators, 3000, 7168)
    yield layernorm(operators, 20001, 2561)
    yield softmax(operators, 1500, 100277)


SUITES: dict[str, Suite] = {
    "norm": large,
    "norm_small": lambda operators: map(without_copy, small(operators)),
    "norm_untuned": lambda operators: map(without_copy, untuned(operators)),
}
