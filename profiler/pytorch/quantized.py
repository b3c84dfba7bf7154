"""GEMMs that cuBLAS lacks."""

import torch
from torch import Tensor

from .harness import Case, Operators, Suite, poisoned, rotation, uniform

GROUP = 128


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


def widened(numbers: Tensor, scales: Tensor) -> Tensor:
    """MX numbers times their scales, in bf16. A byte holds an e4m3 or two e2m1."""
    if numbers.dtype == torch.uint8:
        nibbles = torch.stack([numbers & 15, numbers >> 4], dim=2).flatten(1).short()
        numbers = ((nibbles & 7) << 9 | (nibbles & 8) << 12).view(torch.float16) * 2**14
    powers = (scales.int() << 23).view(torch.float32)
    return (numbers.float().view(*scales.shape, 32) * powers.unsqueeze(2)).bfloat16().flatten(1)


def mx_case(operators: Operators, bits: int, m: int, n: int, k: int) -> Case:
    def numbers(rows: int) -> Tensor:
        if bits == 8:
            return uniform(rows, k).to(torch.float8_e4m3fn)
        return torch.randint(256, (rows, k // 2), dtype=torch.uint8, device="cuda")

    a, b, d = numbers(m), rotation(numbers(n)), poisoned(m, n)
    a_scales, b_scales = (torch.randint(124, 128, (rows, k // 32), dtype=torch.uint8, device="cuda") for rows in (m, n))
    wide_a, wide_b = widened(a, a_scales), rotation(widened(b[0], b_scales))
    torch.compiler.reset()
    fast = torch.compile(lambda weights: widened(a, a_scales) @ widened(weights, b_scales).T, dynamic=False)
    return Case(
        f"fp{bits},{m}x{n}x{k}",
        len(b),
        lambda i: operators.call("tile_mx_gemm", a, b[i % len(b)], a_scales, b_scales, d, bits, m, n, k),
        d,
        wide_a.double() @ wide_b[0].double().T,
        {"torch_compile": lambda i: fast(b[i % len(b)]), "cublas_bf16": lambda i: wide_a @ wide_b[i % len(wide_b)].T},
    )


SUITES: dict[str, Suite] = {
    "int4": lambda operators: (int4_case(operators, m, 14336, 4096) for m in (1, 16, 64)),
    "grouped": lambda operators: (
        grouped_case(operators, *shape) for shape in ((8, 1024, 14336, 4096), (64, 128, 2048, 2048))
    ),
    "block_scaled": lambda operators: (block_scaled_case(operators, size, size, size) for size in (4096, 8192)),
    # Takes --library build/cuda/benchmark/libmx-operators.so.
    "mx": lambda operators: (
        mx_case(operators, bits, *shape) for bits in (8, 4) for shape in ((12, 6144, 2560), (3500, 5200, 3072))
    ),
}
