"""Attention against cuDNN and FlexAttention, and decoding against the card's bandwidth and unpaged attention."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor
from torch._inductor.lowering import make_pointwise, register_lowering
from torch._inductor.virtualized import ops
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

from .harness import Case, Launch, Operators, Suite, compiled, copy_moving, poisoned, rotation, uniform

VARIANTS = ("attention", "attention_causal", "window_soft_cap", "alibi")
WINDOW = 1024
CAP = 30.0
BACKENDS = {"cudnn": SDPBackend.CUDNN_ATTENTION, "flash2": SDPBackend.FLASH_ATTENTION}


def attention_case(operators: Operators, op: str, batch: int, heads: int, length: int, size: int) -> Case:
    q, k, v = (torch.randn(batch, heads, length, size, device="cuda").bfloat16() for _ in range(3))
    o = poisoned(batch, heads, length, size)
    slopes = torch.exp2(-8 * torch.arange(1, heads + 1, device="cuda") / heads)
    window = WINDOW if op == "window_soft_cap" else -1

    def is_visible(_batch: object, _head: object, query: Tensor, key: Tensor) -> Tensor:
        return (key <= query) & (query - key <= window) if window >= 0 else key <= query

    def modified(score: Tensor, _batch: object, head: Tensor | int, query: Tensor, key: Tensor) -> Tensor:
        if op == "window_soft_cap":
            # The approximate tanh, as ours is.
            return (
                CAP * torch.ops.approximate.tanh(score / CAP)
                if torch.compiler.is_compiling()
                else CAP * torch.tanh(score / CAP)
            )
        return score + slopes[head] * (key - query) if op == "alibi" else score

    def reference(head: int) -> Tensor:
        query, key = torch.arange(length, device="cuda")[:, None], torch.arange(length, device="cuda")
        scores = modified(q[-1, head].double() @ k[-1, head].double().T * size**-0.5, 0, head, query, key)
        if op != "attention":
            scores = scores.masked_fill(~is_visible(0, 0, query, key), -torch.inf)
        return scores.softmax(1) @ v[-1, head].double()

    def through(backend: SDPBackend) -> Launch:
        def launch(_: int) -> Tensor:
            with sdpa_kernel(backend):
                return functional.scaled_dot_product_attention(q, k, v, is_causal=op != "attention")

        return launch

    peers = {name: through(backend) for name, backend in BACKENDS.items()}
    if op in VARIANTS[2:]:
        torch.compiler.reset()
        mask, flex = create_block_mask(is_visible, None, None, length, length), compiled(flex_attention)
        peers = {"flex_attention": lambda _: flex(q, k, v, score_mod=modified, block_mask=mask)}
    sizes = (batch, heads, length, size)
    return Case(
        "x".join(map(str, sizes)),
        1,
        lambda _: operators.call("tile_attention", q, k, v, o, slopes, *sizes, VARIANTS.index(op), window),
        o,
        torch.stack([reference(head) for head in range(heads)]),
        peers,
        op=op,
        checked=lambda output: output[-1],
    )


def decode_case(
    operators: Operators, batch: int, heads: int, kv_heads: int, length: int, page: int, *, is_large: bool
) -> Case:
    pages = length // page
    q, o = uniform(batch, heads, 128), poisoned(batch, heads, 128)
    k, v = (uniform(batch * pages, page, kv_heads, 128) for _ in range(2))
    table = torch.randperm(batch * pages, device="cuda").int().view(batch, pages)
    lengths = torch.full((batch,), length, dtype=torch.int32, device="cuda")

    def reference(sequence: int) -> Tensor:
        keys, values = (pool[table[sequence]].flatten(0, 1).transpose(0, 1).double() for pool in (k, v))
        scores = q[sequence].view(kv_heads, -1, 128).double() @ keys.mT * 128**-0.5
        return (scores.softmax(2) @ values).flatten(0, 1)

    def copies(pool: Tensor) -> list[Tensor]:
        return [pool] if is_large else rotation(pool)

    def unpaged(backend: SDPBackend) -> Launch:
        caches = [copies(pool[table].flatten(1, 2).transpose(1, 2).contiguous()) for pool in (k, v)]

        def launch(i: int) -> Tensor:
            with sdpa_kernel(backend):
                keys, values = (cache[i % len(cache)] for cache in caches)
                return functional.scaled_dot_product_attention(q[:, :, None], keys, values, enable_gqa=True)

        return launch

    pools = list(zip(copies(k), copies(v), strict=True))
    sizes = (batch, heads, kv_heads, pages, page)
    return Case(
        f"{batch}x{heads}/{kv_heads}x{length}x128/{page}",
        len(pools),
        lambda i: operators.call("tile_decode", q, *pools[i % len(pools)], o, table, lengths, *sizes),
        o,
        torch.stack([reference(sequence) for sequence in range(batch)]),
        {"copy": copy_moving(k.nbytes + v.nbytes)} if is_large else {name: unpaged(b) for name, b in BACKENDS.items()},
    )


def attention_suite(*rows: tuple[str, int, int, int, int]) -> Suite:
    return lambda operators: (attention_case(operators, *row) for row in rows)


def custom(operators: Operators) -> Iterator[Case]:
    register_approximate_tanh()
    return attention_suite(("window_soft_cap", 4, 32, 4096, 128), ("alibi", 4, 32, 4096, 128))(operators)


def register_approximate_tanh() -> None:
    """torch.tanh is exact and slow. This gives the compiler the instruction that a user after speed would take."""
    torch.library.define("approximate::tanh", "(Tensor x) -> Tensor")
    torch.library.impl("approximate::tanh", "default", torch.tanh)
    torch.library.register_fake("approximate::tanh", torch.empty_like)
    instruction = partial(ops.inline_asm_elementwise, asm="tanh.approx.f32 $0, $1;")
    register_lowering(torch.ops.approximate.tanh)(lambda x: make_pointwise(instruction)(x))


DECODES = ((64, 32, 8, 4096, 16), (8, 64, 8, 32768, 16), (1, 32, 8, 131072, 64), (32, 32, 32, 2048, 1))
SMALL_DECODES = ((1, 32, 8, 768, 16), (1, 28, 4, 6000, 16), (6, 40, 8, 1200, 16), (50, 16, 2, 2500, 4))

SUITES: dict[str, Suite] = {
    "attention": attention_suite(
        ("attention", 4, 32, 4096, 128),
        ("attention_causal", 4, 32, 4096, 128),
        ("attention_causal", 4, 32, 4096, 64),
        ("attention_causal", 16, 32, 1024, 128),
    ),
    "attention_untuned": attention_suite(
        ("attention", 2, 12, 197, 64),
        ("attention_causal", 1, 12, 700, 128),
        ("attention", 1, 14, 1500, 80),
        ("attention", 2, 8, 4000, 40),
        ("attention_causal", 3, 20, 3001, 96),
        ("attention_causal", 1, 16, 8192, 256),
    ),
    "attention_custom": custom,
    "decode": lambda operators: (decode_case(operators, *sizes, is_large=True) for sizes in DECODES),
    "decode_small": lambda operators: (decode_case(operators, *sizes, is_large=False) for sizes in SMALL_DECODES),
}
