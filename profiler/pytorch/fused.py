"""The fused examples, against the faster of eager PyTorch and torch.compile."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from torch.nn import functional

from .harness import Case, Operators, Suite, compiled, copy_moving, poisoned, rotation, uniform


def fused_case(
    operators: Operators,
    names: tuple[str, str],
    sizes: tuple[int, int, int],
    function: Callable[..., Tensor],
    inputs: list[Tensor],
    output: Tensor,
) -> Case:
    """The first input rotates. The reference is the same function in f32."""
    op, entry = names
    first, rest = rotation(inputs[0]), inputs[1:]
    torch.compiler.reset()
    fast = compiled(function)
    return Case(
        "x".join(map(str, sizes)),
        min(len(first), 8),
        lambda i: operators.call(entry, first[i % len(first)], *rest, output, *sizes),
        output,
        function(*(each.float() for each in inputs)).double(),
        {
            "eager": lambda i: function(first[i % len(first)], *rest),
            "torch_compile": lambda i: fast(first[i % len(first)], *rest),
        },
        op=op,
        only_fastest_peer=True,
    )


def weights(rows: int, cols: int) -> Tensor:
    return (uniform(rows, cols) * 3 * cols**-0.5).bfloat16()


def bias_gelu_case(operators: Operators, m: int, n: int, k: int) -> Case:
    def function(x: Tensor, w: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
        return functional.gelu(functional.linear(x, w, bias)) + residual

    inputs = [uniform(m, k), weights(n, k), uniform(n), uniform(m, n)]
    return fused_case(operators, ("bias_gelu_residual", "tile_bias_gelu"), (m, n, k), function, inputs, poisoned(m, n))


def swiglu_case(operators: Operators, m: int, n: int, k: int) -> Case:
    def function(x: Tensor, gate: Tensor, up: Tensor) -> Tensor:
        return functional.silu(x @ gate.T) * (x @ up.T)

    inputs = [uniform(m, k), weights(n, k), weights(n, k)]
    return fused_case(operators, ("swiglu", "tile_swiglu"), (m, n, k), function, inputs, poisoned(m, n))


def mlp_case(operators: Operators, m: int, hidden: int, width: int) -> Case:
    def function(x: Tensor, up: Tensor, down: Tensor) -> Tensor:
        return functional.relu(x @ up.T) @ down.T

    inputs = [uniform(m, width), weights(hidden, width), weights(width, hidden)]
    return fused_case(operators, ("mlp2", "tile_mlp"), (m, hidden, width), function, inputs, poisoned(m, width))


def argmax_case(operators: Operators, m: int, n: int, k: int) -> Case:
    x, w = uniform(m, k), weights(n, k)
    output = torch.zeros(m, dtype=torch.int32, device="cuda")
    names = ("gemm_argmax", "tile_argmax")
    case = fused_case(operators, names, (m, n, k), lambda x, w: (x @ w.T).argmax(1), [x, w], output)
    # Near ties may go either way, so the check is of the score that an index has.
    case.checked = lambda indices: (x.double() * w[indices.long()].double()).sum(1)
    case.expected, case.tolerance = case.checked(case.expected), 1e-6
    return case


def log_sum_exp_case(operators: Operators, m: int, n: int, k: int) -> Case:
    def function(x: Tensor, w: Tensor) -> Tensor:
        return (x @ w.T).float().logsumexp(1)

    names = ("gemm_logsumexp", "tile_log_sum_exp")
    case = fused_case(operators, names, (m, n, k), function, [uniform(m, k), weights(n, k)], poisoned(m).float())
    case.tolerance = 1e-5
    return case


def fused(operators: Operators) -> Iterator[Case]:
    yield bias_gelu_case(operators, 8192, 4096, 1024)
    yield bias_gelu_case(operators, 65536, 1024, 256)
    yield swiglu_case(operators, 4096, 14336, 4096)
    yield swiglu_case(operators, 16384, 2048, 512)
    yield mlp_case(operators, 1048576, 128, 128)
    yield mlp_case(operators, 262144, 512, 128)
    yield argmax_case(operators, 262144, 4096, 128)
    yield log_sum_exp_case(operators, 8192, 50304, 768)


def untuned(operators: Operators) -> Iterator[Case]:
    yield bias_gelu_case(operators, 777, 3072, 768)
    yield swiglu_case(operators, 24, 11008, 4096)
    yield mlp_case(operators, 5000, 1000, 96)
    yield argmax_case(operators, 3000, 10000, 72)
    yield log_sum_exp_case(operators, 500, 32001, 2048)


def convolution_case(operators: Operators, batch: int, side: int, channels: int, stride: int) -> Case:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    images, filters = rotation(uniform(batch, side, side, channels)), uniform(channels, 3, 3, channels)
    output = poisoned(batch, side // stride, side // stride, channels)

    def function(nhwc: Tensor, krsc: Tensor) -> Tensor:
        return functional.conv2d(nhwc.permute(0, 3, 1, 2), krsc.permute(0, 3, 1, 2), stride=stride, padding=1)

    return Case(
        f"{batch}x{side}x{side}x{channels}/{stride}",
        len(images),
        lambda i: operators.call(
            "tile_convolve", images[i % len(images)], filters, output, batch, side, channels, stride
        ),
        output,
        function(images[0].float(), filters.float()).permute(0, 2, 3, 1).double(),
        {"cudnn": lambda i: function(images[i % len(images)], filters)},
    )


def transpose_case(operators: Operators, rows: int, cols: int) -> Case:
    sources, output = rotation(uniform(rows, cols)), poisoned(cols, rows)
    return Case(
        f"{rows}x{cols}",
        len(sources),
        lambda i: operators.call("tile_transpose", sources[i % len(sources)], output, rows, cols),
        output,
        sources[0].T.double(),
        {"copy": copy_moving(2 * output.nbytes), "eager": lambda i: sources[i % len(sources)].T.contiguous()},
    )


RESNET_50 = ((56, 64, 1), (56, 128, 2), (28, 128, 1), (28, 256, 2), (14, 256, 1), (14, 512, 2), (7, 512, 1))

SUITES: dict[str, Suite] = {
    "fused": fused,
    "fused_untuned": untuned,
    "convolution": lambda operators: (convolution_case(operators, 128, *layer) for layer in RESNET_50),
    "transpose": lambda operators: (transpose_case(operators, *size) for size in ((8192, 8192), (5001, 7003))),
}
