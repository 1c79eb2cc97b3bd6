// The kernels of the sweep on a GPU. mod.rs says what they do together, and tasks.rs describes each field.
//
// A task has PARTS blocks of threads. No kernel depends on the size of a block, so the tests run this same
// file on the processor, with one thread a block.

using u32 = unsigned int;
using u64 = unsigned long long;

constexpr u32 PARTS = 8;
constexpr u32 LANES = 32;
constexpr u32 MOST_MEMBERS = 64;
constexpr u32 NONE = ~0U;
// A turned strip begins with these columns, before those of the results.
constexpr u32 MOVED_COLUMN = 0;
constexpr u32 WON_COLUMN = 1;
constexpr u32 FIRST_COLUMN = 8;
// Set in a move that leaves its half as it was.
constexpr u32 STILL = 1U << 31U;

struct alignas(8) Both { u32 way[2]; };
struct alignas(16) Four { u32 word[4]; };
struct alignas(16) Far { Both moves; u32 open; unsigned short run; unsigned char member, stride; };
struct alignas(8) Band { u32 first, words; };
struct alignas(16) Spawn { Both along; u32 open, across; };

struct Memory {
    const void* tasks;
    const Both* moves;
    const Far* far;
    const u32* results;
    const Band* bands;
    const u32* lists;
    const Spawn* spawns;
    const Both* runs;
    u32* scratch;
};

struct Kept { u32* words; u32 short_rows, long_stride, short_stride, unused; };
struct Dense { u32* words; u32 rows, far, width, unused; };
struct Turn { Kept source; Both out; u32 lanes, partners, members, stride, width, unused; };
struct Strip { Dense dense; u32 rows, out, first_spawn, spawns; };
struct Keep { Dense dense; Kept kept; u32 rows, unused; };
struct Flip { u32* to; const u32* from; u32 to_rows, to_stride, from_rows, from_stride, is_joined, unused; };

#define KERNEL extern "C" __global__ void __launch_bounds__(256)
#define INLINE static __device__ __forceinline__
#define EACH_LANE(lane) _Pragma("unroll") for (u32 lane = 0; (lane) < LANES; (lane)++)

template <typename Task> INLINE Task own_task(const Memory& memory) {
    return static_cast<const Task*>(memory.tasks)[blockIdx.x / PARTS];
}

INLINE u32 groups_of(u32 size, u32 count) { return (count + size - 1) / size; }

// The steps of one thread, when so many blocks take one stretch each.
struct Steps { u32 first, end; };

INLINE Steps share(u32 count, u32 part = blockIdx.x % PARTS, u32 parts = PARTS) {
    const u32 each = 64 * groups_of(64 * parts, count);
    const u32 end = each * (part + 1);
    return {each * part + threadIdx.x, end < count ? end : count};
}

// Walks a rectangle in squares of 8 by 8, so that neighbouring threads are close along both of its sides.
struct Point { u32 x, y; };

INLINE u32 steps_over(u32 width, u32 height) { return 64 * groups_of(8, width) * groups_of(8, height); }

INLINE Point point_at(u32 step, u32 width) {
    const u32 squares = groups_of(8, width);
    return {step % 8 + 8 * (step / 64 % squares), step / 8 % 8 + 8 * (step / 64 / squares)};
}

template <u32 SHIFT, u32 LOW> INLINE void swap_corners(u32 (&words)[LANES]) {
    EACH_LANE(lane) {
        if ((lane & SHIFT) == 0) {
            const u32 first = words[lane];
            const u32 second = words[lane | SHIFT];
            words[lane] = (first & LOW) | (second << SHIFT & ~LOW);
            words[lane | SHIFT] = (first >> SHIFT & LOW) | (second & ~LOW);
        }
    }
}

INLINE void transpose(u32 (&words)[LANES]) {
    swap_corners<16, 0x0000ffff>(words);
    swap_corners<8, 0x00ff00ff>(words);
    swap_corners<4, 0x0f0f0f0f>(words);
    swap_corners<2, 0x33333333>(words);
    swap_corners<1, 0x55555555>(words);
}

INLINE u32 start_of(const Kept& kept, u32 row) {
    return row < kept.short_rows ? row * kept.long_stride
                                 : kept.short_rows * kept.long_stride + (row - kept.short_rows) * kept.short_stride;
}

// One word of every row of a dense layer: it is at `first` in row 0.
struct Column { u32* first; u32 stride; };

INLINE Column column_of(const Memory& memory, const Dense& dense, u32 word) {
    const Band band = memory.bands[dense.far + word];
    return {dense.words + static_cast<u64>(dense.rows) * band.first + (word - band.first), band.words};
}

// Moves the lanes' halves one way, fetches the rows that they go to, and writes each column as one word.
KERNEL turn(const Memory memory) {
    __shared__ u32 starts[LANES][MOST_MEMBERS];
    __shared__ u32 won[MOST_MEMBERS];
    const Turn task = own_task<Turn>(memory);
    const u32 way = blockIdx.x % 2;
    const u32 part = blockIdx.x % PARTS / 2;
    const u32 count = task.stride == 1 ? task.width : steps_over(task.members, task.width);
    const Steps steps = share(count, part, PARTS / 2);
    if (part > 0 && steps.first - threadIdx.x >= count) {
        return;
    }
    u32* const out = memory.scratch + (way == 0 ? task.out.way[0] : task.out.way[1]);

    for (u32 at = threadIdx.x; at < LANES * task.members; at += blockDim.x) {
        const u32 lane = memory.lists[task.lanes + at % LANES];
        const u32 partner = memory.lists[task.partners + at / LANES];
        starts[at % LANES][at / LANES] = lane == NONE ? WON_COLUMN : memory.moves[lane + partner].way[way];
    }
    __syncthreads();
    for (u32 member = threadIdx.x; member < task.members; member += blockDim.x) {
        u32 moved = 0;
        u32 wins = 0;
        EACH_LANE(lane) {
            const u32 move = starts[lane][member];
            moved |= static_cast<u32>((move & STILL) == 0) << lane;
            wins |= static_cast<u32>(move == WON_COLUMN) << lane;
            starts[lane][member] = move == WON_COLUMN ? NONE : start_of(task.source, (move & ~STILL) - FIRST_COLUMN);
        }
        won[member] = wins;
        if (part == 0) {
            out[MOVED_COLUMN * task.stride + member] = moved;
            out[WON_COLUMN * task.stride + member] = NONE;
        }
    }
    __syncthreads();

    for (u32 step = steps.first; step < steps.end; step += blockDim.x) {
        const Point at = task.stride == 1 ? Point{0, step} : point_at(step, task.members);
        if (at.x >= task.members || at.y >= task.width) {
            continue;
        }
        // The row of a full half has no full columns.
        const u32 limit = at.y < task.source.short_stride ? NONE : task.source.short_rows * task.source.long_stride;
        const u32* const source = task.source.words + at.y;
        u32 words[LANES];
        EACH_LANE(lane) {
            const u32 start = starts[lane][at.x];
            words[lane] = start < limit ? source[start] : 0;
        }
        transpose(words);
        const u32 wins = won[at.x];
        u32* const first = out + ((FIRST_COLUMN + LANES * at.y) * task.stride + at.x);
        EACH_LANE(column) {
            if (task.stride > 1) {
                first[column * task.stride] = words[column] | wins;
            } else if (column % 4 == 0) {
                *reinterpret_cast<Four*>(first + column) =
                    {{words[column] | wins, words[column + 1] | wins, words[column + 2] | wins, words[column + 3] | wins}};
            }
        }
    }
}

// The lanes for which a move is legal, and wins or gives a safe board.
INLINE u32 saved(const u32* turned, u32 stride, u32 move) {
    const u32 legal = (move & STILL) == 0 ? NONE : turned[MOVED_COLUMN * stride];
    return turned[(move & ~STILL) * stride] & legal;
}

// For each far half, the lanes that survive every spawn in the near half.
KERNEL decide(const Memory memory) {
    const Strip task = own_task<Strip>(memory);
    const Steps steps = share(LANES * task.dense.width);
    for (u32 column = steps.first; column < steps.end; column += blockDim.x) {
        const Far far = memory.far[LANES * task.dense.far + column];
        const u32 spawns = far.stride == 0 ? 0 : task.spawns;
        u32 safe = NONE;
        for (u32 number = 0; number < spawns; number++) {
            const Spawn spawn = memory.spawns[task.first_spawn + number];
            const Both open = memory.moves[spawn.open + far.open];
            const Both across = memory.runs[spawn.across + far.run];
            safe &= saved(memory.scratch + spawn.along.way[0], 1, far.moves.way[0])
                  | saved(memory.scratch + spawn.along.way[1], 1, far.moves.way[1])
                  | saved(memory.scratch + (across.way[0] + far.member), far.stride, open.way[0])
                  | saved(memory.scratch + (across.way[1] + far.member), far.stride, open.way[1]);
        }
        memory.scratch[task.out + column] = safe;
    }
}

// Turns the words of `decide` back into rows of the dense layer.
KERNEL settle(const Memory memory) {
    const Strip task = own_task<Strip>(memory);
    for (u32 word = blockIdx.x % PARTS * blockDim.x + threadIdx.x; word < task.dense.width; word += PARTS * blockDim.x) {
        const Four* const decided = reinterpret_cast<const Four*>(memory.scratch + (task.out + LANES * word));
        u32 words[LANES];
        EACH_LANE(at) {
            if (at % 4 == 0) {
                const Four four = decided[at / 4];
                words[at] = four.word[0];
                words[at + 1] = four.word[1];
                words[at + 2] = four.word[2];
                words[at + 3] = four.word[3];
            }
        }
        transpose(words);
        const Column column = column_of(memory, task.dense, word);
        EACH_LANE(lane) {
            const u32 row = memory.lists[task.rows + lane];
            if (row != NONE) {
                column.first[row * column.stride] = words[lane];
            }
        }
    }
}

// Copies the results among some rows of the dense layer into a kept one, transposed.
KERNEL keep(const Memory memory) {
    const Keep task = own_task<Keep>(memory);
    const Steps steps = share(steps_over(task.kept.short_stride, task.dense.width));
    for (u32 step = steps.first; step < steps.end; step += blockDim.x) {
        const Point at = point_at(step, task.kept.short_stride);
        if (at.y >= task.dense.width) {
            continue;
        }
        const Column column = column_of(memory, task.dense, at.y);
        u32 words[LANES];
        EACH_LANE(lane) {
            const u32 row = memory.lists[task.rows + LANES * at.x + lane];
            words[lane] = row == NONE ? 0 : column.first[row * column.stride];
        }
        transpose(words);
        EACH_LANE(lane) {
            const u32 result = memory.results[LANES * (task.dense.far + at.y) + lane];
            if (result != NONE) {
                task.kept.words[start_of(task.kept, result) + at.x] = words[lane];
            }
        }
    }
}

// Writes the transpose of one matrix over another, or ANDs it in. Two matrices may be joined with each
// other at once, since the outcome is the same whether a word is read before its own join or after.
KERNEL flip(const Memory memory) {
    const Flip task = own_task<Flip>(memory);
    const u32 width = groups_of(LANES, task.from_rows);
    const u32 height = groups_of(LANES, task.to_rows);
    const Steps steps = share(steps_over(width, height));
    for (u32 step = steps.first; step < steps.end; step += blockDim.x) {
        const Point at = point_at(step, width);
        if (at.x >= width || at.y >= height) {
            continue;
        }
        u32 words[LANES];
        EACH_LANE(lane) {
            const u32 row = LANES * at.x + lane;
            words[lane] = row < task.from_rows ? task.from[row * task.from_stride + at.y] : 0;
        }
        transpose(words);
        EACH_LANE(lane) {
            const u32 row = LANES * at.y + lane;
            if (row < task.to_rows) {
                u32& word = task.to[row * task.to_stride + at.x];
                word = task.is_joined == 0 ? words[lane] : word & words[lane];
            }
        }
    }
}
