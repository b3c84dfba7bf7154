"""GEMMs that cuBLAS lacks."""

import torch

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


SUITES: dict[str, Suite] = {
    "int4": lambda operators: (int4_case(operators, m, 14336, 4096) for m in (1, 16, 64)),
    "grouped": lambda operators: (
        grouped_case(operators, *shape) for shape in ((8, 1024, 14336, 4096), (64, 128, 2048, 2048))
    ),
    "block_scaled": lambda operators: (block_scaled_case(operators, size, size, size) for size in (4096, 8192)),
}
