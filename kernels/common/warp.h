// CUDA only: places in a one-dimensional launch of whole warps, and sums over a warp.
#pragma once

#include "common/portable.h"

namespace gw {

constexpr u32 kWarpSize = 32, kWholeWarp = 0xFFFFFFFFu;

GW_FN i64 thread_number() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }
GW_FN i64 warp_number() { return thread_number() / kWarpSize; }
GW_FN u32 lane_number() { return threadIdx.x % kWarpSize; }

// Every lane gets the sum.
GW_FN u32 warp_sum(u32 value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_add_sync(kWholeWarp, value);
#else
    for (int flip = kWarpSize / 2; flip > 0; flip /= 2) value += __shfl_xor_sync(kWholeWarp, value, flip);
    return value;
#endif
}

// Asks for the cache line of an address in global memory, and does not wait for it.
GW_FN void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

}  // namespace gw
