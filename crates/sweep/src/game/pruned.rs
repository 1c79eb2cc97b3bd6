//! Counts the boards of a pruned pass: those in which every line is the outcome of some slide.
//!
//! It finds those lines by sliding every line, and so checks the layout, which knows them by a rule.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Game, Weight};

/// How many there are of each weight: by the large tiles, and then by the sum of the small ones.
#[derive(Clone, Default)]
struct Counts(FxHashMap<u32, Vec<u64>>);

pub struct PrunedCensus {
    /// For each frame: its halves, near and far, and then those among them that are full.
    frames: Vec<[[Counts; 2]; 2]>,
}

impl PrunedCensus {
    pub fn new(game: &Game) -> Self {
        let frames = game.frames.iter().map(|frame| {
            let lines = slid_lines(game.greatest_code(), frame.length);
            [0, frame.length].map(|least_tiles| {
                let mut weights = FxHashMap::<Weight, u64>::default();
                for line in lines.iter().filter(|line| line.len() >= least_tiles) {
                    let weight = line.iter().fold(Weight::default(), |all, &code| all + game.weight_of(code));
                    *weights.entry(weight).or_default() += 1;
                }
                let empty = Counts([(0, vec![1])].into_iter().collect());
                frame
                    .half_lines()
                    .map(|lines| (0..lines).fold(empty.clone(), |half, _| half.longer(&weights)))
            })
        });
        Self { frames: frames.collect() }
    }

    /// With no reduction by symmetry, for each frame.
    pub fn boards(&self, weight: Weight) -> impl Iterator<Item = u64> {
        self.frames.iter().map(move |frame| {
            let [all, full] = frame.each_ref().map(|[near, far]| near.pairs_with(far, weight));
            u64::try_from(all - full).unwrap_or(u64::MAX)
        })
    }
}

impl Counts {
    /// With one line more.
    fn longer(&self, lines: &FxHashMap<Weight, u64>) -> Self {
        let mut longer = Self::default();
        for (large, counts) in &self.0 {
            for (line, ways) in lines {
                let (sums, small) =
                    (longer.0.entry(large + line.large()).or_default(), line.small() as usize);
                sums.resize(sums.len().max(small + counts.len()), 0);
                sums[small..].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count * ways);
            }
        }
        longer
    }

    /// The ways to take one of these and one of `others` that have this weight together.
    fn pairs_with(&self, others: &Self, weight: Weight) -> u128 {
        let parts = self.0.iter().filter(|&(&large, _)| Weight::new(0, large).is_part_of(weight));
        let pairs = parts.filter_map(|(large, own)| {
            let (others, small) = (others.0.get(&(weight.large() - large))?, weight.small() as usize);
            let shares = (small + 1).saturating_sub(others.len())..own.len().min(small + 1);
            Some(shares.map(|share| u128::from(own[share]) * u128::from(others[small - share])).sum::<u128>())
        });
        pairs.sum()
    }
}

/// The codes of each line that a slide gives, but for those with a code above `greatest`.
fn slid_lines(greatest: u8, length: usize) -> BTreeSet<Vec<u8>> {
    // A line so far, and whether its last tile is still free to merge.
    let (mut lines, mut all) = (BTreeSet::from([(Vec::new(), false)]), BTreeSet::from([Vec::new()]));
    for _ in 0..length {
        let slide_in = |(line, is_free): &(Vec<u8>, bool), code: u8| match line.split_last() {
            Some((&last, rest)) if *is_free && last == code => ([rest, &[code + 1]].concat(), false),
            _ => ([line, &[code][..]].concat(), true),
        };
        lines = lines.iter().flat_map(|line| (1..=greatest).map(move |code| slide_in(line, code))).collect();
        lines.retain(|(line, _)| line.last() <= Some(&greatest));
        all.extend(lines.iter().map(|(line, _)| line.clone()));
    }
    all
}
