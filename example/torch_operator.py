"""Registers the bias + GELU kernel as a PyTorch operator, and checks it eagerly, compiled and in a graph.

Needs the cuda or the hip preset built, whichever PyTorch is for.
"""

import ctypes
from pathlib import Path

import torch
from torch import Tensor

PRESET = "hip" if torch.version.hip else "cuda"
library = ctypes.CDLL(str(Path(__file__).resolve().parent.parent / f"build/{PRESET}/example/libtorch-operator.so"))
library.queue_bias_gelu.argtypes = [ctypes.c_int] + [ctypes.c_void_p] * 6 + [ctypes.c_int64] * 3
library.queue_bias_gelu.restype = ctypes.c_char_p


def empty_result(x: Tensor, w: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    """All that torch.compile needs to know of the operator."""
    (m, k), n = x.shape, w.shape[0]
    if (w.shape, bias.shape, residual.shape) != ((n, k), (n,), (m, n)):
        raise ValueError("bias_gelu takes x of M x K, w of N x K, bias of N and residual of M x N")
    if any(each.dtype != torch.bfloat16 or each.device != x.device for each in (x, w, bias, residual)):
        raise ValueError("bias_gelu takes bf16 tensors on one GPU")
    return x.new_empty(m, n)


def queue(x: Tensor, w: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    out = empty_result(x, w, bias, residual)
    tensors = [each.contiguous() for each in (x, w, bias, residual, out)]
    stream = torch.cuda.current_stream(x.device).cuda_stream
    failure = library.queue_bias_gelu(x.device.index, stream, *map(Tensor.data_ptr, tensors), *out.shape, x.shape[1])
    if failure:
        raise RuntimeError(failure.decode())
    return out


bias_gelu = torch.library.custom_op("wavetile::bias_gelu", queue, mutates_args=(), device_types="cuda")
bias_gelu.register_fake(empty_result)


def main() -> None:
    shapes = ((300, 200), (500, 200), (500,), (300, 500))
    inputs = [torch.randn(shape, device="cuda").bfloat16() for shape in shapes]

    def check(way: str, found: Tensor) -> None:
        x, w, bias, residual = (each.double() for each in inputs)
        expected = torch.nn.functional.gelu(x @ w.T + bias) + residual
        torch.testing.assert_close(found.double(), expected, rtol=5e-3, atol=5e-3)
        print(f"{torch.cuda.get_device_name()}: verified {way}")

    check("eagerly", bias_gelu(*inputs))
    check("under torch.compile", torch.compile(lambda *each: bias_gelu(*each) * 2, fullgraph=True)(*inputs) / 2)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = bias_gelu(*inputs)
    inputs[0].normal_()
    graph.replay()
    check("in a replayed graph", captured)


if __name__ == "__main__":
    main()
