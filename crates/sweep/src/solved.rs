//! The safe boards of one group, in memory and as checkpoint bytes.
//!
//! A block with no safe board takes no room, and one with no other only its entry. A mixed block
//! is held twice, transposed, because the kernel gathers rows by whichever half took the spawn.

use std::io::{self, Read, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::bits::{Matrix, count_ones};
use super::census::{Census, Weight};
use super::cpu::Cpu;
use super::half::{Class, Group};
use super::view::Block;
use super::words::{OVERREAD, Words, carve};

pub struct SolvedBlock {
    pub near: Class,
    pub far: Class,
    /// Rows are members of `near`.
    pub matrix: Matrix,
    pub safe: u64,
    /// Where the bits of a mixed block start. Their transpose follows.
    pub offset: usize,
    pub digest: [u8; 32],
}

impl SolvedBlock {
    pub fn is_mixed(&self) -> bool {
        self.safe < self.matrix.bits()
    }

    pub fn transposed(&self) -> Matrix {
        Matrix::tight(self.matrix.columns, self.matrix.rows)
    }

    /// A group that is its own flip already lists the transpose of each block as another block.
    pub fn has_transpose(&self) -> bool {
        self.near.half != self.far.half
    }

    fn entry(&self) -> [u64; 3] {
        [self.near.weight.large().into(), self.near.weight.small().into(), self.safe]
    }

    fn words(&self) -> usize {
        usize::from(self.is_mixed())
            * (self.matrix.words() + usize::from(self.has_transpose()) * self.transposed().words())
    }

    /// Where its words are, among those of its group.
    pub fn span(&self) -> Range<usize> {
        self.offset..self.offset + self.words()
    }

    /// What tells this block from the others of its layer, as `docs/formats.md` lists it.
    pub fn key(&self) -> [u32; 7] {
        let (near, far) = (self.near, self.far);
        [
            near.half.length.into(),
            near.half.mask,
            far.half.mask,
            near.weight.large(),
            near.weight.small(),
            far.weight.large(),
            far.weight.small(),
        ]
    }
}

/// All of a block but its bits, as ranks send it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Summary {
    pub group: u64,
    /// The near weight's large tiles and small sum, and the safe boards.
    entry: [u64; 3],
    digest: [u8; 32],
}

impl Summary {
    pub fn weight(&self) -> Weight {
        Weight::new(self.entry[1] as u32, self.entry[0] as u32)
    }
}

pub struct SolvedGroup {
    /// Those with a safe board, by ascending near weight.
    pub blocks: Vec<SolvedBlock>,
    pub words: Words,
}

impl SolvedGroup {
    pub fn lost() -> Self {
        Self { blocks: Vec::new(), words: Words::zeroed(0) }
    }

    /// From the blocks of a view that have a safe board. With `is_flipped`, rows are members of the far class.
    pub fn from_bits(cpu: Cpu, group: &Group, blocks: &[(&Block, &[u64])], is_flipped: bool) -> Self {
        let entries: Vec<_> = blocks
            .par_iter()
            .map(|&(block, words)| {
                let Matrix { rows, columns, .. } = block.matrix;
                let (weight, matrix) = match is_flipped {
                    false => (block.row_weight, Matrix::tight(rows, columns)),
                    true => (block.column_weight, Matrix::tight(columns, rows)),
                };
                (
                    weight,
                    matrix,
                    cpu.run(
                        #[inline(always)]
                        || count_ones(words),
                    ),
                )
            })
            .collect();
        let mut solved = Self::allocate(group, entries);
        solved.complete(|index, block, listed, transposed| {
            let (matrix, words) = (blocks[index].0.matrix, blocks[index].1);
            let (same, other, other_stride) = match is_flipped {
                false => (listed, transposed, block.transposed().stride),
                true => (transposed, listed, block.matrix.stride),
            };
            let stride = matrix.columns.div_ceil(64);
            for (to, from) in same.chunks_exact_mut(stride).zip(words.chunks_exact(matrix.stride)) {
                to.copy_from_slice(&from[..stride]);
            }
            matrix.transpose(cpu, words, other, other_stride);
        });
        solved
    }

    fn allocate(group: &Group, entries: Vec<(Weight, Matrix, u64)>) -> Self {
        let (mut blocks, mut offset) = (Vec::with_capacity(entries.len()), 0);
        for (weight, matrix, safe) in entries.into_iter().filter(|&(_, _, safe)| safe > 0) {
            let (near, far) = group.classes(weight);
            let block = SolvedBlock { near, far, matrix, safe, offset, digest: [0; 32] };
            offset += block.words();
            blocks.push(block);
        }
        Self { blocks, words: Words::zeroed(offset + OVERREAD) }
    }

    /// Lets `fill` write each mixed block and its transpose, then takes the digests.
    fn complete(&mut self, fill: impl Fn(usize, &SolvedBlock, &mut [u64], &mut [u64]) + Sync) {
        let parts = carve(&mut self.words, self.blocks.iter().map(SolvedBlock::words));
        self.blocks.par_iter_mut().zip(parts).enumerate().with_max_len(1).for_each(
            |(index, (block, words))| {
                let mut hasher = blake3::Hasher::new();
                hasher.update(bytemuck::cast_slice(&block.key()));
                if block.is_mixed() {
                    let (listed, transposed) = words.split_at_mut(block.matrix.words());
                    fill(index, block, listed, transposed);
                    hasher.update(bytemuck::cast_slice(listed));
                }
                block.digest = hasher.finalize().into();
            },
        );
    }

    pub fn safe(&self) -> u64 {
        self.blocks.iter().map(|block| block.safe).sum()
    }

    pub fn bytes(&self) -> u64 {
        // The factor covers the layer's index of the blocks.
        self.words.bytes() + (3 * size_of::<SolvedBlock>() * self.blocks.len()) as u64
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&(self.blocks.len() as u64).to_le_bytes())?;
        for block in &self.blocks {
            out.write_all(bytemuck::cast_slice(&block.entry()))?;
        }
        self.blocks.iter().filter(|block| block.is_mixed()).try_for_each(|block| {
            out.write_all(bytemuck::cast_slice(&self.words[block.offset..][..block.matrix.words()]))
        })
    }

    pub fn summaries(&self, group: usize) -> impl Iterator<Item = Summary> {
        self.blocks.iter().map(move |block| Summary {
            group: group as u64,
            entry: block.entry(),
            digest: block.digest,
        })
    }

    /// With room for the bits, which are yet to come.
    pub fn outline(census: &Census, group: &Group, summaries: impl Iterator<Item = Summary> + Clone) -> Self {
        let entries = summaries.clone().map(|summary| Ok(summary.entry));
        let mut solved = Self::from_entries(census, group, entries).expect("the ranks play the same game");
        solved.blocks.iter_mut().zip(summaries).for_each(|(block, summary)| block.digest = summary.digest);
        solved
    }

    fn from_entries(
        census: &Census,
        group: &Group,
        entries: impl Iterator<Item = io::Result<[u64; 3]>>,
    ) -> io::Result<Self> {
        let mut shares = group.shares(census).into_iter();
        let sized = entries.map(|entry| {
            let [large, small, safe] = entry?;
            let share = shares
                .find(|share| (share.first.large().into(), share.first.small().into()) == (large, small))
                .filter(|share| safe <= share.first_count * share.second_count)
                .ok_or_else(|| io::Error::other("it lists a block that these rules do not have"))?;
            Ok((share.first, Matrix::tight(share.first_count as usize, share.second_count as usize), safe))
        });
        Ok(Self::allocate(group, sized.collect::<io::Result<_>>()?))
    }

    pub fn read(input: &mut dyn Read, cpu: Cpu, census: &Census, group: &Group) -> io::Result<Self> {
        let mut count = [0u64];
        input.read_exact(bytemuck::cast_slice_mut(&mut count))?;
        let entries = (0..count[0]).map(|_| {
            let mut entry = [0u64; 3];
            input.read_exact(bytemuck::cast_slice_mut(&mut entry)).map(|()| entry)
        });
        let mut solved = Self::from_entries(census, group, entries)?;
        for block in solved.blocks.iter().filter(|block| block.is_mixed()) {
            input.read_exact(bytemuck::cast_slice_mut(
                &mut solved.words[block.offset..][..block.matrix.words()],
            ))?;
        }
        solved.complete(|_, block, listed, transposed| {
            block.matrix.transpose(cpu, listed, transposed, block.transposed().stride);
        });
        Ok(solved)
    }
}
