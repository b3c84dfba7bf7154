"""A whole mixture of experts, from the router's logits on, against PyTorch with its grouped GEMM."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from .fused import weights
from .harness import Case, Operators, Suite, poisoned, uniform


def route(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    largest, ids = logits.topk(k)
    return largest.softmax(1), ids


def swiglu(both: Tensor) -> Tensor:
    gate, up = both.chunk(2, dim=1)
    return functional.silu(gate) * up


def with_grouped_gemm(x: Tensor, logits: Tensor, gate_up: Tensor, down: Tensor, k: int) -> Tensor:
    """Gate and up are one product, and nothing waits for the host."""
    shares, ids = route(logits, k)
    sorted_ids, order = ids.flatten().int().sort()
    experts = torch.arange(len(down), dtype=torch.int32, device=x.device)
    ends = torch.searchsorted(sorted_ids, experts, right=True, out_int32=True)
    hidden = swiglu(torch._grouped_mm(x[order // k], gate_up.mT, ends))
    results = torch._grouped_mm(hidden, down.mT, ends)
    positions = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=x.device))
    return (results[positions].view(len(x), k, -1) * shares.to(x.dtype).unsqueeze(2)).sum(1)


def reference(x: Tensor, logits: Tensor, gate_up: Tensor, down: Tensor, k: int) -> Tensor:
    shares, ids = route(logits.double(), k)
    y = torch.zeros_like(x, dtype=torch.float64)
    for expert in range(len(down)):
        tokens, ranks = torch.where(ids == expert)
        hidden = swiglu(x[tokens].double() @ gate_up[expert].double().T)
        y[tokens] += shares[tokens, ranks, None] * (hidden @ down[expert].double().T)
    return y


def moe_case(operators: Operators, tokens: int, experts: int, k: int, width: int, hidden: int) -> Case:
    """The weights are many times the cache, so one copy serves."""
    x, y = uniform(tokens, width), poisoned(tokens, width)
    logits = torch.randn(tokens, experts, device="cuda")
    gate_up = weights(experts * 2 * hidden, width).view(experts, -1, width)
    down = weights(experts * width, hidden).view(experts, width, hidden)
    inputs = (x, logits, gate_up, down, k)
    torch.compiler.reset()
    fast = torch.compile(with_grouped_gemm, dynamic=False)
    return Case(
        f"{tokens}x{width}x{hidden},{k}/{experts}",
        1,
        lambda _: operators.call("tile_moe", *inputs, y, tokens, experts, width, hidden),
        y,
        reference(*inputs),
        {"torch_grouped_mm": lambda _: with_grouped_gemm(*inputs), "torch_compile": lambda _: fast(*inputs)},
        tolerance=5e-3,  # the hidden values, each expert's result and the sum are each rounded to bf16
        op="moe",
    )


def moe(operators: Operators) -> Iterator[Case]:
    for tokens in (16, 4096):
        yield moe_case(operators, tokens, 8, 2, 4096, 14336)  # the sizes of Mixtral 8x7B
        yield moe_case(operators, tokens, 64, 8, 2048, 1024)  # and of OLMoE


def untuned(operators: Operators) -> Iterator[Case]:
    yield moe_case(operators, 1, 128, 8, 4096, 1536)
    yield moe_case(operators, 2500, 40, 6, 1536, 520)


SUITES: dict[str, Suite] = {"moe": moe, "moe_untuned": untuned}
