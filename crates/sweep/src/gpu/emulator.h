// CUDA's words as plain C++, for blocks of one thread. The tests and the linter read this before kernels.cu.

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__
#define __syncthreads()

struct Index { unsigned x; };
static const Index threadIdx{0}, blockDim{1};
static thread_local Index blockIdx;

extern "C" void choose_block(unsigned block) { blockIdx.x = block; }
