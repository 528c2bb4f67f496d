"""PyTorch on the cores: an MLP's training with fused Adam."""

import numpy as np
import torch
from harness import main, measure, of_job
from torch import Tensor, nn

EPOCHS, BATCH = 5, 200


def train(workload: str) -> None:
    rows, labels = (torch.from_numpy(np.load(of_job(workload, name))) for name in ("rows.npy", "labels.npy"))
    classes = labels.ravel().long()

    def run() -> nn.Module:
        net = nn.Sequential(nn.Linear(rows.shape[1], 256), nn.ReLU(), nn.Linear(256, 10))
        optimizer = torch.optim.Adam(net.parameters(), fused=True)
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(rows)).split(BATCH):
                optimizer.zero_grad()
                nn.functional.cross_entropy(net(rows.index_select(0, batch)), classes[batch]).backward()
                optimizer.step()
        return net

    def check(net: nn.Module) -> bool:
        scores: Tensor = net(rows[:1000])
        return bool((scores.argmax(1) == classes[:1000]).all())

    measure(workload, f"PyTorch {torch.__version__}", run, check)


if __name__ == "__main__":
    main({"file-mlp-train": train})
