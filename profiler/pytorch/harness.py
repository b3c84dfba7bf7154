"""What the suites share: calling our kernels, making inputs, and timing."""

import ctypes
import random
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

ROUNDS = 21

Launch = Callable[[int], object]  # given the launch's number, which picks a copy of the inputs


@dataclass
class Case:
    shape: str
    copies: int
    ours: Launch
    output: Tensor
    expected: Tensor
    peers: dict[str, Launch]
    tolerance: float = 4e-3  # bf16 rounds to 2e-3 at worst, and 1.7e-3 is typical of the norm
    op: str = ""  # if not the suite's name
    only_fastest_peer: bool = False
    checked: Callable[[Tensor], Tensor] = lambda output: output  # what `expected` is the reference for


class Operators:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path))
        self.workspace = torch.empty(1 << 30, dtype=torch.uint8, device="cuda")

    def call(self, name: str, *arguments: Tensor | int) -> None:
        stream = torch.cuda.current_stream().cuda_stream
        values = (*arguments, stream, self.workspace, self.workspace.numel())
        words = [ctypes.c_int64(v.data_ptr() if isinstance(v, Tensor) else v) for v in values]
        if getattr(self.library, name)(*words) != 0:
            sys.exit(f"{name} failed")


Suite = Callable[[Operators], Iterator[Case]]


def uniform(*shape: int) -> Tensor:
    return (torch.rand(shape, device="cuda") * 2 - 1).bfloat16()


def poisoned(*shape: int) -> Tensor:
    return torch.full(shape, torch.nan, dtype=torch.bfloat16, device="cuda")


def rotation(tensor: Tensor) -> list[Tensor]:
    """Enough copies that consecutive launches miss the cache."""
    cache = torch.cuda.get_device_properties().L2_cache_size
    return [tensor.clone() for _ in range(3 * cache // tensor.nbytes + 1)]


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """With max-autotune. The timing captures its own graph, so the compiler must not."""
    result: Callable[..., Any] = torch.compile(function, mode="max-autotune-no-cudagraphs", dynamic=False)
    return result


def copy_moving(size: int) -> Launch:
    """A copy that reads and writes `size` bytes in all, as a measure of the card's bandwidth."""
    sources = rotation(torch.randint(256, (size // 2,), dtype=torch.uint8, device="cuda"))
    targets = rotation(sources[0])
    piece = 1 << 28  # a copy of twice this runs a fifth slower
    return lambda i: [
        to.copy_(source)
        for to, source in zip(
            targets[i % len(targets)].split(piece), sources[i % len(sources)].split(piece), strict=True
        )
    ]


def median_microseconds(launches: list[Launch], batch: int) -> list[float]:
    graphs = [torch.cuda.CUDAGraph() for _ in launches]
    for graph, launch in zip(graphs, launches, strict=True):
        launch(0)
        with torch.cuda.graph(graph):
            for i in range(batch):
                launch(i)
    samples: list[list[float]] = [[] for _ in launches]
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    # At its power limit the card's clock depends on what ran just before, so each round has another order.
    order = random.Random(1)
    for _ in range(ROUNDS + 1):
        for graph, times in order.sample(list(zip(graphs, samples, strict=True)), len(graphs)):
            start.record()
            graph.replay()
            stop.record()
            stop.synchronize()
            times.append(1000 * start.elapsed_time(stop) / batch)
    return [statistics.median(times[1:]) for times in samples]
