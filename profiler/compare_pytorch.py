"""Verifies and times Wavetile's kernels beside PyTorch's, in turns in one run. Needs the cuda preset built."""

import argparse
import json
import statistics
import sys
from pathlib import Path

import torch
from pytorch import attention, fused, moe, quantized, rows
from pytorch.harness import Case, Operators, median_microseconds

LIBRARY = Path(__file__).resolve().parent.parent / "build/cuda/profiler/libtile-operators.so"
SUITES = quantized.SUITES | fused.SUITES | attention.SUITES | rows.SUITES | moe.SUITES


def run(suite: str, case: Case, as_json: bool) -> tuple[bool, float]:
    """Returns whether the result is right, and the ratio to the first peer that is reported."""
    case.ours(0)
    error = float((case.checked(case.output).double() - case.expected).norm() / case.expected.norm())
    verified = error < case.tolerance
    ours, *times = median_microseconds([case.ours, *case.peers.values()], 8 * case.copies)
    peers = list(zip(times, case.peers, strict=True))
    if case.only_fastest_peer:
        peers = [min(peers)]
    op = case.op or suite
    for theirs, peer in peers:
        row = {"op": op, "device": "cuda:0", "shape": case.shape, "config": "default", "verified": verified}
        row |= {"error": error if verified else None, "time_us": ours, "peer": peer, "peer_time_us": theirs}
        verdict = "verified" if verified else f"WRONG by {error:.1e}"
        text = f"{op} {case.shape:<20} {verdict} {ours:9.1f} us  {theirs / ours:.3f}x {peer} ({theirs:.1f} us)"
        print(json.dumps(row) if as_json else text, flush=True)
    return verified, peers[0][0] / ours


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
    all_verified = True
    for suite in options.suite:
        verdicts, ratios = zip(*(run(suite, case, options.json) for case in SUITES[suite](operators)), strict=True)
        print(f"{suite}: geometric mean {statistics.geometric_mean(ratios):.3f}x", file=sys.stderr)
        all_verified &= all(verdicts)
    return 0 if all_verified else 1


if __name__ == "__main__":
    sys.exit(main())
