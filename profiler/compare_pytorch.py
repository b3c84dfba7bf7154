"""Verifies and times Wavetile's kernels beside PyTorch's, in turns in one run. Needs the cuda preset built."""

import argparse
import ctypes
import json
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

LIBRARY = Path(__file__).resolve().parent.parent / "build/cuda/profiler/libtile-operators.so"
GROUP = 128
ROUNDS = 11
TOLERANCE = 4e-3  # bf16 rounds to 2e-3 at worst, and 1.7e-3 is typical of the norm

Launch = Callable[[int], object]  # given the launch's number, which picks a copy of the inputs


@dataclass
class Case:
    shape: str
    copies: int
    ours: Launch
    output: Tensor
    expected: Tensor
    peers: dict[str, Launch]


class Operators:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path))
        self.workspace = torch.empty(1 << 28, dtype=torch.uint8, device="cuda")

    def call(self, name: str, *arguments: Tensor | int) -> None:
        stream = torch.cuda.current_stream().cuda_stream
        values = (*arguments, stream, self.workspace, self.workspace.numel())
        words = [ctypes.c_int64(v.data_ptr() if isinstance(v, Tensor) else v) for v in values]
        if getattr(self.library, name)(*words) != 0:
            sys.exit(f"{name} failed")


def uniform(*shape: int) -> Tensor:
    return (torch.rand(shape, device="cuda") * 2 - 1).bfloat16()


def poisoned(*shape: int) -> Tensor:
    return torch.full(shape, torch.nan, dtype=torch.bfloat16, device="cuda")


def rotation(tensor: Tensor) -> list[Tensor]:
    """Enough copies that consecutive launches miss the cache."""
    cache = torch.cuda.get_device_properties().L2_cache_size
    return [tensor.clone() for _ in range(3 * cache // tensor.nbytes + 1)]


def int4_case(operators: Operators, m: int, n: int, k: int) -> Case:
    a, d = uniform(m, k), poisoned(m, n)
    numbers = torch.randint(-8, 8, (n, k), device="cuda")
    scales = uniform(n, k // GROUP)
    weights = numbers.bfloat16() * scales.repeat_interleave(GROUP, dim=1)
    ours = rotation(((numbers[:, ::2] & 15) | (numbers[:, 1::2] & 15) << 4).byte())
    theirs = rotation(
        torch._convert_weight_to_int4pack(((numbers[:, ::2] + 8) << 4 | (numbers[:, 1::2] + 8)).byte(), 8)
    )
    scales_and_zeros = torch.stack([scales.T, torch.zeros_like(scales.T)], dim=2).contiguous()
    dense = rotation(weights)
    return Case(
        f"{m}x{n}x{k}",
        len(ours),
        lambda i: operators.call("tile_int4_gemm", a, ours[i % len(ours)], scales, d, m, n, k),
        d,
        a.double() @ weights.double().T,
        {
            "torch_int4pack": lambda i: torch._weight_int4pack_mm(a, theirs[i % len(theirs)], GROUP, scales_and_zeros),
            "cublas_bf16": lambda i: a @ dense[i % len(dense)].T,
        },
    )


def grouped_case(operators: Operators, groups: int, m: int, n: int, k: int) -> Case:
    a, b, d = uniform(groups * m, k), uniform(groups, n, k), poisoned(groups * m, n)
    rows = torch.full((groups,), m, dtype=torch.int32, device="cuda")
    ends = rows.cumsum(0).int()
    return Case(
        f"{groups}x{m}x{n}x{k}",
        1,
        lambda _: operators.call("tile_grouped_gemm", a, b, rows, d, groups, groups * m, n, k),
        d,
        (a.view(groups, m, k).double() @ b.double().mT).flatten(0, 1),
        {"torch_grouped_mm": lambda _: torch._grouped_mm(a, b.mT, ends)},
    )


def block_scaled_case(operators: Operators, m: int, n: int, k: int) -> Case:
    a, b = (rotation(uniform(rows, k).to(torch.float8_e4m3fn)) for rows in (m, n))
    a_scales, b_scales, d = uniform(m, k // GROUP).float(), uniform(n // GROUP, k // GROUP).float(), poisoned(m, n)
    scaled_a = a[0].double() * a_scales.repeat_interleave(GROUP, dim=1)
    scaled_b = b[0].double() * b_scales.repeat_interleave(GROUP, dim=0).repeat_interleave(GROUP, dim=1)
    by_columns = a_scales.T.contiguous().T
    return Case(
        f"{m}x{n}x{k}",
        len(b),
        lambda i: operators.call(
            "tile_block_scaled_gemm", a[i % len(a)], b[i % len(b)], by_columns, b_scales, d, m, n, k
        ),
        d,
        scaled_a @ scaled_b.T,
        {
            "torch_scaled_mm": lambda i: torch._scaled_mm(
                a[i % len(a)], b[i % len(b)].T, by_columns, b_scales.T, out_dtype=torch.bfloat16
            )
        },
    )


SUITES: dict[str, Callable[[Operators], Iterator[Case]]] = {
    "int4": lambda operators: (int4_case(operators, m, 14336, 4096) for m in (1, 16, 64)),
    "grouped": lambda operators: (
        grouped_case(operators, *shape) for shape in ((8, 1024, 14336, 4096), (64, 128, 2048, 2048))
    ),
    "block_scaled": lambda operators: (block_scaled_case(operators, size, size, size) for size in (4096, 8192)),
}


def median_microseconds(launches: list[Launch], batch: int) -> list[float]:
    graphs = [torch.cuda.CUDAGraph() for _ in launches]
    for graph, launch in zip(graphs, launches, strict=True):
        launch(0)
        with torch.cuda.graph(graph):
            for i in range(batch):
                launch(i)
    samples: list[list[float]] = [[] for _ in launches]
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for round_number in range(ROUNDS + 1):
        for graph, times in list(zip(graphs, samples, strict=True))[:: 1 if round_number % 2 else -1]:
            start.record()
            graph.replay()
            stop.record()
            stop.synchronize()
            times.append(1000 * start.elapsed_time(stop) / batch)
    return [statistics.median(times[1:]) for times in samples]


def run(suite: str, case: Case, as_json: bool) -> bool:
    case.ours(0)
    error = float((case.output.double() - case.expected).norm() / case.expected.norm())
    verified = error < TOLERANCE
    ours, *peers = median_microseconds([case.ours, *case.peers.values()], 8 * case.copies)
    for peer, theirs in zip(case.peers, peers, strict=True):
        row = {"op": suite, "device": "cuda:0", "shape": case.shape, "config": "default", "verified": verified}
        row |= {"error": error if verified else None, "time_us": ours, "peer": peer, "peer_time_us": theirs}
        verdict = "verified" if verified else "WRONG"
        text = f"{suite} {case.shape:<20} {verdict} {ours:9.1f} us  {theirs / ours:.3f}x {peer} ({theirs:.1f} us)"
        print(json.dumps(row) if as_json else text, flush=True)
    return verified


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", required=True, nargs="+", choices=SUITES)
    parser.add_argument("--library", type=Path, default=LIBRARY)
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    options = parser.parse_args()
    if not options.library.is_file():
        parser.error(f"{options.library} is missing: run ./dev build cuda")
    torch.manual_seed(1)
    print(torch.cuda.get_device_name(), file=sys.stderr)
    operators = Operators(options.library.resolve())
    verdicts = [run(suite, case, options.json) for suite in options.suite for case in SUITES[suite](operators)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
