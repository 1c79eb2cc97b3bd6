//! One layer of the best round so far, in order of value.

use rayon::prelude::*;
use rules::board::Word;
use runtime::error::Result;
use store::Log;

use crate::layers::{Entry, Hashed, Stored};
use crate::snapshot::Layer;
use crate::value::Chance;

pub struct Guide<W> {
    /// Each key with its *place*, which counts from 1 for the worst board. The place 0 is no board's.
    pub places: Hashed<W, 1>,
    /// By place: the part of the best board's chance to win that this board lacks, from 0 to 1.
    pub shortfalls: Vec<f32>,
}

impl<W: Word> Guide<W> {
    /// The first round has no guide, and so an empty one.
    pub fn load(layer: Option<(&Log, &Layer)>) -> Result<Self> {
        let mut boards: Vec<(u64, W)> = Vec::new();
        if let Some((log, layer)) = layer {
            let stored = Stored::load(log, Some(layer))?;
            for (number, block) in stored.keys.blocks.iter().enumerate() {
                let codes = stored.values::<1>(log, number)?.into_flattened();
                boards.extend(codes.into_iter().zip(block.read::<W>(log)?));
            }
        }
        boards.par_sort_unstable();
        let mut places = Hashed::new(boards.len() as u64, None);
        for (place, &(_, key)) in (1..).zip(&boards) {
            places.entries[place] = Entry { key, value: [place as u64] };
        }
        boards
            .chunks(4096)
            .for_each(|boards| places.slots.insert(&Vec::from_iter(boards.iter().map(|board| board.1))));
        let best = Chance::of_code(boards.last().map_or(0, |board| board.0));
        let shortfalls = boards.iter().map(|&(code, _)| Chance::of_code(code).shortfall(best) as f32);
        Ok(Self { places, shortfalls: [1.0].into_iter().chain(shortfalls).collect() })
    }

    /// Whether any of its boards can win.
    pub fn has_hope(&self) -> bool {
        self.shortfalls.last().is_some_and(|&shortfall| shortfall < 1.0)
    }
}
