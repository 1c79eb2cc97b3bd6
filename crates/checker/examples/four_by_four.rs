//! Runs `src/four_by_four.rs` alone, for classic 4x4: prints how many boards of each layer are safe, where
//! boards from the horizon up count as safe. It holds three layers in memory, and saves nothing.
//!
//! `cargo run --release -p solve2048-checker --example four_by_four -- TARGET HORIZON`

use rayon::prelude::*;
use solve2048_checker::four_by_four::{FourByFour, Rules, Tile};

const TWO: Tile = 1;
const FOUR: Tile = 2;

fn main() -> Result<(), &'static str> {
    let numbers = Vec::from_iter(std::env::args().skip(1).map(|word| word.parse::<u64>().ok()));
    let [Some(target @ (8 | 16 | 32 | 64 | 128 | 256 | 512)), Some(horizon @ 6..=4096)] = numbers[..] else {
        return Err("give a target from 8 to 512 and a horizon from 6 to 4096, such as: 512 576");
    };
    let target_tile = target.ilog2() as Tile;
    let horizon = horizon.next_multiple_of(2);
    let game = FourByFour::new(Rules {
        tiles: TWO..target_tile,
        target: target_tile,
        largest_sum: horizon + 2,
        spawns_on_border: false,
        loses_when_full: false,
        is_pruned: true,
    });

    let mut two_above = Vec::new();
    let mut four_above = Vec::new();
    for sum in (4..=horizon + 2).rev().step_by(2) {
        let bands = game.bands(sum);
        let mut layer = vec![0; bands.iter().map(|band| band.words.len()).sum()];
        let mut rest = &mut layer[..];
        let words = bands.iter().map(|band| rest.split_off_mut(..band.words.len()).expect("it has room"));
        let mut bands = Vec::from_iter(bands.iter().zip(words));
        bands.iter_mut().for_each(|(band, words)| band.every_board(words));
        if sum < horizon {
            for (tile, above) in [(TWO, &two_above), (FOUR, &four_above)] {
                let moves = game.moves_into(sum + (1 << tile), above);
                bands.par_iter_mut().for_each(|(band, words)| moves.strike(band, tile, words));
            }
            let safe: u64 = bands.iter().map(|(band, words)| band.count(words)).sum();
            println!("sum {sum}: {safe} safe");
            if safe == 0 && sum < target {
                println!("Spawning only 2s steers every game to that sum, so {target} can be prevented.");
                return Ok(());
            }
        }
        four_above = std::mem::replace(&mut two_above, layer);
    }
    println!("Every layer has safe boards, which proves nothing: the horizon helps the player.");
    Ok(())
}
