"""PyTorch in strict float32, on CUDA or on the device named after the folder. Data is
resident, but for Fuzzy ART and the frame, which are sent and read back."""

import sys
from collections.abc import Callable

import numpy as np
import torch
from harness import Array, layers, load, measure, near, quantizes
from torch import Tensor
from torch.nn import functional

DEVICE = sys.argv[2] if len(sys.argv) > 2 else "cuda"


def resident(values: Array) -> Tensor:
    return torch.from_numpy(values).to(DEVICE)


def timed(workload: str, run: Callable[[], Tensor], check: Callable[[Array], bool]) -> None:
    def finished() -> Tensor:
        result = run()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        return result

    finished()  # the first call loads libraries
    measure(workload, f"PyTorch on {DEVICE}", finished, lambda got: check(got.cpu().numpy()))


def gemm() -> None:
    a = np.random.default_rng(1).random((4096, 4096), np.float32)
    x = resident(a)
    timed("gemm 4096", lambda: x @ x, lambda got: near(a[:8].astype(np.float64) @ a, 0.05)(got[:8]))


def fuzzy_art() -> None:
    rows, w = torch.from_numpy(load("clusters", 16)), resident(load("clusters-weights", 32))
    sizes, want = w.sum(1), load("clusters-categories")

    def run() -> Tensor:
        x = rows.to(DEVICE)
        overlap = (16 + sizes - torch.cdist(torch.cat([x, 1 - x], 1), w, p=1)) / 2  # min(a, b) = (a + b − |a − b|)/2
        choice, winner = torch.where(overlap >= 0.9 * 16, overlap / (0.05 + sizes), -1).max(1)
        return torch.where(choice < 0, -1, winner).int().cpu()

    timed("fuzzyart-classify", run, lambda got: bool((got == want).mean() > 0.999))


def large_map() -> None:
    rows, start = resident(load("large-rows", 4)), resident(load("large-start", 4))
    steps = torch.arange(512, device=DEVICE)

    def run() -> Tensor:
        w = start.clone()
        for t, x in enumerate(rows):
            difference = x - w
            winner = difference.square().sum(1).argmin()
            decay = -0.5 / (128 - 127 * t / len(rows)) ** 2
            h = torch.outer((decay * (steps - winner // 512) ** 2).exp(), (decay * (steps - winner % 512) ** 2).exp())
            w.addcmul_(h.view(-1, 1), difference, value=0.5 - 0.49 * t / len(rows))
        return w

    timed("som-online 512", run, quantizes("large", load("large-rows", 4)))


def epoch() -> None:
    x, start = resident(load("pictures", 484)), [resident(part) for part in layers(load("net-start"), 484, 128, 10)]
    targets = functional.one_hot(resident(load("pictures-classes")).long()).float()

    def run() -> Tensor:
        w1, b1, w2, b2 = start
        y = torch.addmm(b1, x, w1).sigmoid_()
        z = torch.addmm(b2, y, w2).sigmoid_()
        outer = torch.ops.aten.sigmoid_backward(z - targets, z)
        inner = torch.ops.aten.sigmoid_backward(outer @ w2.T, y)
        sums = [x.T @ inner, inner.sum(0), y.T @ outer, outer.sum(0)]
        return torch.cat([part.sub(g, alpha=0.1 / len(x)).ravel() for part, g in zip(start, sums)])

    timed("mlp-epoch", run, near(load("net-after"), 1e-6))


def parzen() -> None:
    rows, queries = resident(load("parzen-rows", 16) / np.float32(0.03**2)), resident(load("parzen-queries", 16))
    members = functional.one_hot(resident(load("parzen-classes")).long()).float()
    timed("parzen", lambda: (queries @ rows.T).softmax(1) @ members, near(load("parzen-probabilities", 26), 2e-3))


def window() -> None:
    frame = torch.from_numpy(load("frame", 640, 4).astype(np.uint8))
    w1, b1, w2, b2 = (resident(part) for part in layers(load("ball-net"), 7, 3, 1))

    def run() -> Tensor:
        bands = frame.to(DEVICE).permute(2, 0, 1)[:3].float()
        padded = functional.pad(torch.cat([bands, bands * bands]), (3, 3, 3, 3), "replicate")
        mean, square = functional.avg_pool2d(padded, 7, 1).chunk(2)
        features = torch.cat([mean, ((square - mean * mean).clamp_(0) * (49 / 48)).sqrt_(), bands.sum(0, True)])
        return torch.addmm(b2, torch.addmm(b1, features.reshape(7, -1).T, w1).sigmoid_(), w2).sigmoid_().ravel()

    timed("window", run, near(load("ball-probabilities", 2)[:, 1], 2e-3))


if __name__ == "__main__":
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    for peer in gemm, fuzzy_art, large_map, epoch, parzen, window:
        peer()
