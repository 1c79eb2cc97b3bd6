//! The *landings* of a class: the members on which a move can land.
//!
//! A full line with equal neighbours is never one, since the move would have merged them. Only landings are looked up,
//! so a pruned pass holds nothing else. On 4x4 that leaves about a third of the boards.

use super::transpose::low_bits;
use crate::game::Game;

pub struct Landings {
    /// For each 64 members: which of them are landings, and how many landings come before them.
    words: Vec<(u64, u32)>,
    pub count: usize,
}

impl Landings {
    /// The place of a member among the landings, if it is one.
    #[inline(always)]
    pub fn number(&self, member: u32) -> Option<u32> {
        let &(word, before) = self.words.get(member as usize / 64)?;
        let bit = 1 << (member % 64);
        (word & bit != 0).then(|| before + (word & (bit - 1)).count_ones())
    }

    /// How many landings come before a member, or before the end.
    #[inline(always)]
    pub fn before(&self, member: usize) -> usize {
        let within = |&(word, before): &(u64, u32)| before + (word & low_bits(member % 64)).count_ones();
        self.words.get(member / 64).map_or(self.count, |word| within(word) as usize)
    }

    /// The member that has this place among the landings.
    pub fn member(&self, number: u32) -> u32 {
        let at = self.words.partition_point(|&(_, before)| before <= number) - 1;
        let (word, before) = self.words[at];
        64 * at as u32 + (before..number).fold(word, |word, _| word & (word - 1)).trailing_zeros()
    }
}

/// From whether each member is a landing.
impl FromIterator<bool> for Landings {
    fn from_iter<I: IntoIterator<Item = bool>>(members: I) -> Self {
        let (mut words, mut count) = (Vec::new(), 0);
        members.into_iter().enumerate().for_each(|(member, is_landing)| {
            if member % 64 == 0 {
                words.push((0, count as u32));
            }
            words[member / 64].0 |= u64::from(is_landing) << (member % 64);
            count += usize::from(is_landing);
        });
        Self { words, count }
    }
}

/// Tells the lines that no move can give.
#[derive(Clone, Copy)]
pub struct LineTest {
    length: usize,
    /// The code of tiles that need not merge when they meet.
    large: Option<u8>,
}

impl LineTest {
    pub fn new(game: &Game, length: usize) -> Self {
        Self { length, large: game.is_coarse().then(|| game.code(game.top)) }
    }

    /// The fewest merges that these neighbouring tiles have taken.
    pub fn pairs(self, codes: impl Iterator<Item = u8>) -> usize {
        let mut unpaired = 0;
        let is_second_of_a_pair = |&code: &u8| {
            let is_pair = code == unpaired && Some(code) != self.large;
            unpaired = if is_pair { 0 } else { code };
            is_pair
        };
        codes.filter(is_second_of_a_pair).count()
    }

    /// Takes packed lines, one after another, with four bits a cell. Cells nearer the wall than a line's first
    /// tile count as unequal tiles, so a quadrant fails only if every half that has it does.
    pub fn passes(self, mut cells: u128) -> bool {
        const LOWEST_BITS: u128 = u128::MAX / 15;
        let nonzero = |cells: u128| (cells | cells >> 1 | cells >> 2 | cells >> 3) & LOWEST_BITS;
        // Most halves that pass have no equal neighbours at all.
        if nonzero(cells) & !nonzero(cells ^ cells >> 4) == 0 {
            return true;
        }
        while cells != 0 {
            // Of two equal neighbours, one has just been made from two tiles, which took a cell more.
            let (mut used, mut pairs, mut unpaired) = (0, 0, 0);
            for position in 0..self.length {
                let code = (cells >> (4 * position) & 15) as u8;
                let is_pair = code != 0 && code == unpaired && Some(code) != self.large;
                if is_pair && code == 1 {
                    return false;
                }
                used = if code == 0 { used } else { position + 1 };
                pairs += usize::from(is_pair);
                unpaired = if is_pair { 0 } else { code };
            }
            if used + pairs > self.length {
                return false;
            }
            cells >>= 4 * self.length;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_neighbours_need_room_for_a_merge() {
        let exact = LineTest { length: 4, large: None };
        for (lines, passes) in [
            (0x3232, true),
            (0x0322, true),
            (0x0333, true),
            (0x4322, false),
            (0x0011, false),
            (0x2200, false),
            (0x2300, true),
        ] {
            assert_eq!([exact.passes(lines), exact.passes(lines << 16 | 0x0021)], [passes; 2], "{lines:x}");
        }
        assert!(LineTest { large: Some(3), ..exact }.passes(0x3333) && !exact.passes(0x3333));
    }
}
