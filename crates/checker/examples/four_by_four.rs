//! Runs `src/four_by_four.rs` alone, for classic 4x4: prints how many boards of each layer are safe, where
//! boards from the horizon up count as safe. It holds three layers in memory, and saves nothing.
//!
//! `cargo run --release -p solve2048-checker --example four_by_four -- TARGET HORIZON`

use rayon::prelude::*;
use solve2048_checker::four_by_four::{FourByFour, Rules};

fn main() {
    let numbers: Vec<u64> = std::env::args().skip(1).filter_map(|word| word.parse().ok()).collect();
    let [target @ (8 | 16 | 32 | 64 | 128 | 256 | 512), horizon] = numbers[..] else {
        return eprintln!("Give a target from 8 to 512 and a horizon, such as: 512 576");
    };
    let target = target.ilog2() as u8;
    let horizon = horizon.next_multiple_of(2);
    let game = FourByFour::new(Rules {
        tiles: 1..target,
        target,
        largest_sum: horizon + 2,
        spawns_on_border: false,
        loses_when_full: false,
        is_pruned: true,
    });

    // The layers that a 2 and a 4 lead to.
    let mut above: Vec<Vec<u64>> = Vec::new();
    for sum in (2..=horizon / 2 + 1).rev().map(|half| 2 * half) {
        let bands = game.bands(sum);
        let mut layer = vec![0; bands.iter().map(|band| band.words.len()).sum()];
        let mut rest = &mut layer[..];
        let words = bands.iter().map(|band| rest.split_off_mut(..band.words.len()).expect("it has room"));
        let mut bands = Vec::from_iter(bands.iter().zip(words));
        bands.iter_mut().for_each(|(band, words)| band.every_board(words));
        if sum < horizon {
            for (tile, safe) in (1..).zip(&above) {
                let moves = game.moves_into(sum + (1 << tile), safe);
                bands.par_iter_mut().for_each(|(band, words)| moves.strike(band, tile, words));
            }
            let safe: u64 = bands.iter().map(|(band, words)| band.count(words)).sum();
            println!("sum {sum}: {safe} safe");
            if safe == 0 && sum < 1 << target {
                return;
            }
        }
        above.truncate(1);
        above.insert(0, layer);
    }
}
