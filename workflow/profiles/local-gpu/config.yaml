# One machine with GPUs: as many GPU jobs at once as CUDA shows devices, one on each.
__use_yte__: true
__definitions__:
  - from genewinnow.backends import Cpu
  - from genewinnow.backends.gpu import gpu_slots

cores: all
config:
  device: cuda
resources:
  gpu: ?gpu_slots()
  mem_mb: ?Cpu().free_bytes() // 10**6
