//! The records that the kernels read. Each has a twin of the same name and layout in `kernels.cu`.
//!
//! A `u64` is an address on the device. A *word* has 32 bits here. A pair is for the two ways to move
//! along one axis: towards position 0, and away from it.

use bytemuck::{Pod, Zeroable};

/// The blocks of threads that share a task.
pub const PARTS: u32 = 8;
pub const LANES: usize = 32;
/// The longest run of quadrants that `turn` takes.
pub const MOST_MEMBERS: usize = 64;
pub const NONE: u32 = u32::MAX;

/// A *move* of a half is the column of a turned strip that it leads to: this one if it makes the target,
pub const WON_COLUMN: u32 = 1;
/// and else this one plus the number of its result,
pub const FIRST_COLUMN: u32 = 8;
/// with this bit if the half stays as it was.
pub const STILL: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    Turn,
    Decide,
    Settle,
    Keep,
    Flip,
}

impl Kernel {
    /// In the order of the variants.
    pub const NAMES: [&str; 5] = ["turn", "decide", "settle", "keep", "flip"];
}

/// The argument of every kernel.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    pub tasks: u64,
    /// The pair of moves of any half, by its code.
    pub moves: u64,
    /// For each column of the dense layer a [`Far`], and its number as a result.
    pub far: u64,
    pub results: u64,
    /// For each word of those columns, its [`Band`].
    pub bands: u64,
    /// Lists of codes and of rows, which tasks name by their starts.
    pub lists: u64,
    pub spawns: u64,
    /// For [`Spawn::across`]: by run of quadrant C, where its pair of turned strips is in the scratch memory.
    pub runs: u64,
    pub scratch: u64,
}

/// A far half. A column that is only padding is all zeros.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Far {
    pub moves: [u32; 2],
    /// Quadrant D's part of the code of the open half.
    pub open: u32,
    /// Quadrant C's run, its place there, and the run's [`Turn::stride`].
    pub run: u16,
    pub member: u8,
    pub stride: u8,
}

/// The words of a row that belong to one class of far halves.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Band {
    pub first: u32,
    pub words: u32,
}

/// The boards of a kept layer whose rows have one sum. Halves with an empty cell come first, on both sides.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Kept {
    pub words: u64,
    /// The rows with an empty cell, which have `long_stride` words.
    pub short_rows: u32,
    pub long_stride: u32,
    /// The words of a full row, which has only the columns with an empty cell.
    pub short_stride: u32,
    pub unused: u32,
}

/// The boards of the dense layer whose near halves have one sum. They are stored band after band.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Dense {
    pub words: u64,
    pub rows: u32,
    /// The far halves: their first word in the tables, and how many words they fill.
    pub far: u32,
    pub width: u32,
    pub unused: u32,
}

/// A strip for each partner. The code of a lane and that of a partner add up to the code of a half.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Turn {
    pub source: Kept,
    pub out: [u32; 2],
    pub lanes: u32,
    pub partners: u32,
    pub members: u32,
    /// The strips are interleaved, and this is the distance from one column to the next.
    pub stride: u32,
    /// How many words of each row are needed.
    pub width: u32,
    pub unused: u32,
}

/// The near halves of one bundle with one quadrant B.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Strip {
    pub dense: Dense,
    /// The list of each lane's row.
    pub rows: u32,
    /// Where `decide` leaves its words for `settle`.
    pub out: u32,
    pub first_spawn: u32,
    pub spawns: u32,
}

/// One tile in one cell of a [`Strip`]'s near halves.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spawn {
    /// The turned strips for left and right.
    pub along: [u32; 2],
    /// Quadrant B's part of the code of the open half.
    pub open: u32,
    /// Where the strips for up and down are listed in [`Memory::runs`].
    pub across: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Keep {
    pub dense: Dense,
    /// Its rows are the dense layer's far halves.
    pub kept: Kept,
    /// The list of the dense row of each result.
    pub rows: u32,
    pub unused: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Flip {
    pub to: u64,
    pub from: u64,
    pub to_rows: u32,
    pub to_stride: u32,
    pub from_rows: u32,
    pub from_stride: u32,
    /// 1 to AND the transpose in, and 0 to overwrite.
    pub is_joined: u32,
    pub unused: u32,
}
