//! Where one thread puts the keys that it finds, repeats and all, and how the sinks of all become one set.

use rayon::prelude::*;
use rules::board::Word;
use runtime::Vectors;

use super::ordinals::{Ordinals, WORD_BITS};
use super::sieve::{self, Sieve};
use crate::moves::Moves;

/// A piece of a dense set has about this many keys, and at most this many words of the bitmap.
const PIECE_KEYS: u64 = 1 << 14;
const PIECE_WORDS: usize = 1 << 12;

pub enum Sink<'a, W> {
    Dense(Marks<'a>),
    Sifted(Sieve<W>),
}

pub struct Marks<'a> {
    ordinals: &'a Ordinals<'a>,
    vectors: Vectors,
    /// A bit for each ordinal.
    words: Vec<u32>,
    batch: Vec<u32>,
}

impl<'a> Marks<'a> {
    pub fn new(ordinals: &'a Ordinals<'a>, vectors: Vectors) -> Self {
        Self { ordinals, vectors, words: vec![0; ordinals.words], batch: Vec::new() }
    }
}

impl<W: Word> Sink<'_, W> {
    pub fn take(&mut self, keys: &[W]) {
        match self {
            Self::Dense(marks) => {
                marks.batch.clear();
                marks.batch.extend(keys.iter().map(|&key| key.into() as u64).map(marks.ordinals.function()));
                mark(&mut marks.words, &marks.batch);
            }
            Self::Sifted(sieve) => sieve.take(keys),
        }
    }

    /// Takes the keys of the open moves.
    pub fn take_moves(&mut self, moves: &Moves<W>) {
        match self {
            Self::Dense(marks) => marks.vectors.run(
                #[inline(always)]
                || {
                    let ordinals = marks.ordinals.of_moves(moves.groups(), &marks.words, &mut marks.batch);
                    mark(&mut marks.words, ordinals)
                },
            ),
            Self::Sifted(sieve) => sieve.take_moves(moves),
        }
    }

    /// The keys that take up memory. A bitmap never grows.
    pub fn held(&self) -> usize {
        if let Self::Sifted(sieve) = self { sieve.dealt } else { 0 }
    }
}

/// Ordinals are found first and marked afterwards, so that no look-up of an ordinal waits for a store.
#[inline(always)]
fn mark(words: &mut [u32], ordinals: &[u32]) {
    for &ordinal in ordinals {
        words[(ordinal / WORD_BITS) as usize] |= 1 << (ordinal % WORD_BITS);
    }
}

/// Cuts the keys of all sinks into ascending pieces, without repeats, and has each prepared.
/// The sinks are of one kind, and hold about `size` different keys.
pub fn drain<W: Word, T: Send>(
    sinks: Vec<Sink<W>>,
    size: u64,
    prepare: impl Fn(Vec<W>) -> T + Sync,
) -> Vec<T> {
    let (mut bitmaps, mut sieves, mut dense) = (Vec::new(), Vec::new(), None);
    for sink in sinks {
        match sink {
            Sink::Dense(Marks { ordinals, vectors, words, .. }) => {
                dense = Some((ordinals, vectors));
                bitmaps.push(words);
            }
            Sink::Sifted(sieve) => sieves.push(sieve),
        }
    }
    let Some((ordinals, vectors)) = dense else { return sieve::sort(sieves, prepare) };
    let list = |piece| {
        let span = ordinals.words_of(&piece);
        let mut words = bitmaps[0][span.clone()].to_vec();
        for bitmap in &bitmaps[1..] {
            words.iter_mut().zip(&bitmap[span.clone()]).for_each(|(word, more)| *word |= more);
        }
        prepare(vectors.run(
            #[inline(always)]
            || ordinals.keys(piece, &words),
        ))
    };
    let count = ((size / PIECE_KEYS) as usize).max(ordinals.words / PIECE_WORDS) + 1;
    ordinals.pieces(count).into_par_iter().with_max_len(1).map(list).collect()
}
