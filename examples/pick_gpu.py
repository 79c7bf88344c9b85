"""Chooses a GPU with room for the job, before any framework has started CUDA.

python3 pick_gpu.py 8GiB
"""

import os
import sys

import whichgpu

try:
    gpu = whichgpu.pick(memory=sys.argv[1] if len(sys.argv) > 1 else "8GiB", api="cuda")
except whichgpu.Error as error:
    sys.exit(str(error))

os.environ["CUDA_VISIBLE_DEVICES"] = gpu.id
print(f"torch or jax, imported now, would see only {gpu.name} at {gpu.pci}")
