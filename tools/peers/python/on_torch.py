"""PyTorch in strict float32, on CUDA or on $TORCH_DEVICE. As for vkann, a run starts from NumPy's rows and ends with
NumPy's results, and a classifier's model is already on the device. Chains of small steps replay a CUDA graph."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from harness import Array, finds_neighbors, layers, load, main, measure, near, quantizes
from torch import Tensor
from torch.nn import functional

DEVICE = os.environ.get("TORCH_DEVICE", "cuda")
NAME = f"PyTorch {torch.__version__} on {DEVICE}"
BLOCK = 1 << (30 if DEVICE == "cuda" else 24)  # values in the largest temporary


def sent(values: Array) -> Tensor:
    return torch.from_numpy(values).to(DEVICE)


def read(values: Tensor) -> Array:
    return np.asarray(values.detach().cpu().numpy())


def compiled(function: Callable[..., Any], *example: Tensor) -> Callable[..., Any]:
    """torch.compile needs a C compiler, which not every machine has."""
    try:
        fused: Callable[..., Any] = torch.compile(function, dynamic=False)
        fused(*example)
    except RuntimeError as error:
        print(f"{function.__name__} is not compiled: {str(error)[:200]}", file=sys.stderr)
        return function
    return fused


def graphed(work: Callable[[], None]) -> Callable[[], None]:
    """Records work on tensors that stay in place. It runs a few times first."""
    if DEVICE != "cuda":
        return work
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            work()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        work()
    replay: Callable[[], None] = graph.replay
    return replay


def gemm(workload: str) -> None:
    a = np.random.default_rng(1).random((4096, 4096), np.float32)
    x, right = sent(a), near(a[:8].astype(np.float64) @ a, 0.05)
    measure(workload, NAME, lambda: read(sent(a) @ sent(a)), lambda got: right(got[:8]))
    measure(workload, f"{NAME}, compute alone", lambda: read((x @ x)[:8]), right)


def search(workload: str) -> None:
    features = int(workload.rpartition("-")[2])
    rows, queries = load(f"{workload}-rows", features), load(f"{workload}-queries", features)

    def run() -> tuple[Array, Array]:
        stored, x = sent(rows), sent(queries)
        norms = stored.square().sum(1)
        found = [torch.addmm(norms, block, stored.T, alpha=-2).topk(10, largest=False) for block in x.split(BLOCK // len(rows))]
        squares = torch.cat([f.values for f in found]) + x.square().sum(1, keepdim=True)
        return read(squares.sqrt_()), read(torch.cat([f.indices for f in found]))

    measure(workload, NAME, run, finds_neighbors(workload))


def fuzzy_art(workload: str, times: int) -> None:
    rows, w = np.tile(load("clusters", 16), (times, 1)), sent(load("clusters-weights", 32))
    sizes, want = w.sum(1), np.tile(load("clusters-categories"), times)

    def classify(x: Tensor) -> tuple[Tensor, Tensor]:
        overlap = torch.minimum(torch.cat([x, 1 - x], 1)[:, None], w).sum(2)
        choice, winner = torch.where(overlap >= 0.9 * 16, overlap / (0.05 + sizes), -1).max(1)
        return torch.where(choice < 0, -1, winner).int(), overlap.gather(1, winner[:, None])[:, 0] / 16

    block = min(len(rows), 1_000_000)
    fused = compiled(classify, sent(rows[:block]))

    def run() -> list[Array]:
        return [read(torch.cat(parts)) for parts in zip(*(fused(x) for x in sent(rows).split(block)))]

    measure(workload, NAME, run, lambda got: bool((got[0] == want).mean() > 0.999))


def mean_error(x: Tensor, w: Tensor) -> float:
    """A map's last search gives each row's two best units, for the quantization and topographic errors."""
    norms, best = w.square().sum(1), []
    for block in x.split(BLOCK // len(w)):
        squares = torch.addmm(norms, block, w.T, alpha=-2)
        best.append(squares.argmin(1))
        squares.scatter_(1, best[-1][:, None], torch.inf).argmin(1)
    return float((x - w[torch.cat(best)]).norm(dim=1).mean())


def online_map(workload: str) -> None:
    rows, start, steps = load("large-rows", 4), load("large-start", 4), torch.arange(512, device=DEVICE)
    x, w = sent(rows).clone(), sent(start).clone()
    shares = torch.arange(len(rows), device=DEVICE) / len(rows)
    decays, rates = -0.5 / (128 - 127 * shares) ** 2, 0.5 - 0.49 * shares

    def step(w: Tensor, row: Tensor, decay: Tensor, rate: Tensor) -> None:
        winner = (row - w).square().sum(1).argmin()
        h = torch.outer((decay * (steps - winner // 512) ** 2).exp(), (decay * (steps - winner % 512) ** 2).exp())
        w += rate * h.view(-1, 1) * (row - w)

    fused = compiled(step, w, x[0], decays[0], rates[0])

    def epoch() -> None:
        for t in range(len(rows)):
            fused(w, x[t], decays[t], rates[t])

    replay = graphed(epoch)

    def run() -> tuple[Array, float]:
        x.copy_(torch.from_numpy(rows))
        w.copy_(torch.from_numpy(start))
        replay()
        return read(w), mean_error(x, w)

    measure(workload, NAME, run, quantizes("large", rows, 0.05))


def batch_map(workload: str, features: int, width: int, height: int, epochs: int) -> None:
    rows, start = load(f"{workload}-rows", features), load(f"{workload}-start", features)
    apart = [(steps[:, None] - steps).square() for steps in (torch.arange(n, device=DEVICE).double() for n in (height, width))]

    def run() -> tuple[Array, float]:
        x, w = sent(rows), sent(start)
        extended = functional.pad(x, (0, 1), value=1)
        for epoch in range(epochs):
            norms = w.square().sum(1)
            winners = torch.cat([torch.addmm(norms, block, w.T, alpha=-2).argmin(1) for block in x.split(BLOCK // len(w))])
            sums = extended.new_zeros(len(w), features + 1).index_add_(0, winners, extended)
            radius = width / 4 - (width / 4 - 1) * epoch / epochs
            down, across = ((squares * (-0.5 / radius**2)).exp() for squares in apart)  # float64, or far units' sums would vanish
            smooth = (across @ (down @ sums.double().view(height, -1)).view(height, width, -1)).view(len(w), -1)
            w = (smooth[:, :-1] / smooth[:, -1:]).float()
        return read(w), mean_error(x, w)

    measure(workload, NAME, run, quantizes(workload, rows, 0.01))


def epoch(workload: str) -> None:
    """As for vkann, the pictures and the weights stay on the device, and only the loss comes back."""
    x, start = sent(load("pictures", 484)), [sent(part) for part in layers(load("net-start"), 484, 128, 10)]
    targets, right = functional.one_hot(sent(load("pictures-classes")).long()).float(), near(load("net-after"), 1e-6)
    after, loss = [part.clone() for part in start], torch.zeros((), device=DEVICE)

    def step() -> None:
        w1, b1, w2, b2 = start
        y = torch.addmm(b1, x, w1).sigmoid()
        z = torch.addmm(b2, y, w2).sigmoid()
        outer = (z - targets) * z * (1 - z)
        inner = outer @ w2.T * y * (1 - y)
        loss.copy_((z - targets).square().sum() / (2 * len(x)))
        for new, old, g in zip(after, start, [x.T @ inner, inner.sum(0), y.T @ outer, outer.sum(0)]):
            new.copy_(old - 0.1 / len(x) * g)

    replay = graphed(compiled(step))

    def run() -> float:
        replay()
        return float(loss)

    measure(workload, NAME, run, lambda got: got > 0 and right(read(torch.cat([part.ravel() for part in after]))))


def adam(workload: str) -> None:
    """One graph takes a whole epoch. The last 200 rows are for the check."""
    every_row, every_class = load("adam-rows", 784), load("adam-classes").astype(np.int64)
    rows, classes = every_row[:-200], every_class[:-200]
    x, y, order = sent(rows).clone(), sent(classes).clone(), torch.arange(len(rows), device=DEVICE)
    net = torch.nn.Sequential(torch.nn.Linear(784, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10)).to(DEVICE)
    optimizer = torch.optim.Adam(net.parameters(), 0.001, fused=True, capturable=DEVICE == "cuda")

    def one_epoch() -> None:
        for block, labels in zip(x[order].split(200), y[order].split(200)):
            optimizer.zero_grad()
            functional.cross_entropy(net(block), labels).backward()
            optimizer.step()

    replay = graphed(one_epoch)

    def run() -> list[Array]:
        x.copy_(torch.from_numpy(rows))
        y.copy_(torch.from_numpy(classes))
        net[0].reset_parameters()
        net[2].reset_parameters()
        for state in optimizer.state.values():
            for value in state.values():
                value.zero_()
        for _ in range(5):
            torch.randperm(len(rows), out=order)
            replay()
        return [read(part) for part in net.parameters()]

    def check(got: list[Array]) -> bool:
        w1, b1, w2, b2 = got
        return bool((((every_row[-200:] @ w1.T + b1).clip(0) @ w2.T + b2).argmax(1) == every_class[-200:]).all())

    measure(workload, NAME, run, check)


def parzen(workload: str, sigma: float, unit: bool) -> None:
    rows, queries = sent(load(f"{workload}-rows", 16)), load(f"{workload}-queries", 16)
    members = functional.one_hot(sent(load(f"{workload}-classes")).long()).float()
    right = near(load(f"{workload}-probabilities", members.shape[1]), 2e-3)
    # The sums are attention, whose fused kernel never stores the terms. A last feature carries −|row|²/2.
    keys = functional.pad(torch.cat([rows, -rows.square().sum(1, keepdim=True) / 2], 1), (0, 7)) / sigma**2
    values = functional.pad(members, (0, -members.shape[1] % 8))

    def fused(x: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(x[None, None], keys[None, None], values[None, None], scale=1)[0, 0]

    def plain(x: Tensor) -> Tensor:
        return torch.cat([(block @ keys.T).softmax(1) @ values for block in x.split(BLOCK // len(rows))])

    def run(sums: Callable[[Tensor], Tensor]) -> tuple[Array, Array]:
        x = functional.normalize(sent(queries)) if unit else sent(queries)
        probabilities = sums(functional.pad(x, (0, 8), value=1))[:, : members.shape[1]]
        return read(probabilities), read(probabilities.argmax(1))

    measure(workload, NAME, partial(run, plain), lambda got: right(got[0]))
    if DEVICE == "cuda":
        measure(workload, f"{NAME}, as attention", partial(run, fused), lambda got: right(got[0]))


def window(workload: str) -> None:
    pixels = load("frame", 640, 4).astype(np.uint8)
    w1, b1, w2, b2 = (sent(part) for part in layers(load("ball-net"), 7, 3, 1))
    frame, centre = sent(pixels).clone(), torch.zeros(2, device=DEVICE)

    def locate() -> None:
        bands = frame.permute(2, 0, 1)[:3].float()
        padded = functional.pad(torch.cat([bands, bands * bands]), (3, 3, 3, 3), "replicate")
        mean, square = functional.avg_pool2d(padded, 7, 1).chunk(2)
        features = torch.cat([mean, ((square - mean * mean).clamp(0) * (49 / 48)).sqrt(), bands.sum(0, True)])
        ball = torch.addmm(b2, torch.addmm(b1, features.reshape(7, -1).T, w1).sigmoid(), w2).sigmoid().view(1, 480, 640)
        best = functional.avg_pool2d(ball, 9, 1, 4).argmax()
        centre.copy_(torch.stack([best % 640, best // 640]))

    replay = graphed(compiled(locate))

    def run() -> Array:
        frame.copy_(torch.from_numpy(pixels))
        replay()
        return read(centre)

    measure(workload, NAME, run, near(load("ball"), 1))


if __name__ == "__main__":
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    # Those that need no compiler come first, in case the run is cut short.
    main(
        {
            "gpu-gemm": gemm,
            "gpu-knn-128": search,
            "gpu-knn-784": search,
            "gpu-som-long": partial(batch_map, features=32, width=50, height=50, epochs=10),
            "gpu-som-wide": partial(batch_map, features=300, width=90, height=70, epochs=20),
            "parzen": partial(parzen, sigma=0.03, unit=True),
            "gpu-parzen": partial(parzen, sigma=0.2, unit=False),
            "gpu-mlp-adam": adam,
            "mlp-epoch": epoch,
            "fuzzyart-classify": partial(fuzzy_art, times=1),
            "gpu-fuzzyart-classify": partial(fuzzy_art, times=100),
            "large-som": online_map,
            "window": window,
        }
    )
