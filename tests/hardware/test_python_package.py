"""The Python package beside torch, on a real NVIDIA GPU."""

import os
import shutil
import sys

import pytest
from support import BUILD, ROOT, MiB, run

BESIDE_TORCH = """
import os, whichgpu
gpu = whichgpu.pick(memory="1GiB")
os.environ["CUDA_VISIBLE_DEVICES"] = gpu.id

import torch
torch.ones(1, device="cuda")
assert whichgpu.current() == gpu and gpu.name == torch.cuda.get_device_name()
assert gpu.compute_capability == torch.cuda.get_device_capability()
print(torch.cuda.mem_get_info()[0] - whichgpu.memory().available)
"""


def test_a_gpu_that_was_picked_first_is_the_one_that_torch_uses(tmp_path):
    pytest.importorskip("torch")
    package = shutil.copytree(ROOT / "python/whichgpu", tmp_path / "whichgpu")
    for file in ("lib/libwhichgpu.so.0", "bin/whichgpu-helper"):
        shutil.copy(BUILD / file, package)
    seen = run(sys.executable, "-c", BESIDE_TORCH, env=os.environ | {"PYTHONPATH": str(tmp_path)}).ok()
    print(f"{int(seen.stdout) / MiB} MiB under torch.cuda.mem_get_info")
    assert 0 <= int(seen.stdout) <= 16 * MiB
