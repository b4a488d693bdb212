"""cuda-spectrum in PyTorch. Each line of input is a number of passes, answered once the results are in their file."""
import sys
from pathlib import Path

import torch

folder, device, system, batch = Path(sys.argv[1]), torch.device(sys.argv[2]), sys.argv[3], int(sys.argv[4])
widths = [int(width) for width in sys.argv[5:]]


def read(name, *shape):
    return torch.frombuffer(bytearray((folder / name).read_bytes()), dtype=torch.float32).reshape(shape)


def pinned(*shape):
    return torch.empty(shape, pin_memory=device.type == "cuda")


frames = read("input", -1, 1024)
frames = pinned(*frames.shape).copy_(frames)
results = pinned(len(frames), widths[-1])
window = torch.hann_window(1024, device=device)
bank, *hidden, last = [read(f"w{i}", -1, width).to(device) for i, width in enumerate(widths)]
# With each row twice, the product also adds up the squares of the real and imaginary parts.
bank = bank.repeat_interleave(2, 0)


def classify(x):
    x = torch.log(torch.view_as_real(torch.fft.rfft(x * window)).flatten(1).square() @ bank)
    for weights in hidden:
        x = torch.relu(x @ weights)
    return torch.softmax(x @ last, -1)


step = torch.compile(classify) if system == "pytorch-compile" else classify
backend = getattr(torch, device.type)
streams = [backend.Stream() for _ in range(3)]
backend.synchronize()
with torch.inference_mode():
    for line in sys.stdin:
        for turn, start in enumerate(list(range(0, len(frames), batch)) * int(line)):
            with backend.stream(streams[turn % len(streams)]):
                x = frames[start:start + batch].to(device, non_blocking=True)
                results[start:start + batch].copy_(step(x), non_blocking=True)
        backend.synchronize()
        results.numpy().tofile(folder / "results")
        print("done", flush=True)
