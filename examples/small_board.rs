//! Asks for odds with progress, and looks up a position: `cargo run --release --example small_board`.

use solve2048::{Advisor, Grid, MoveValue, Question, Worth};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::temp_dir().join("solve2048-small-board");
    let question = Question::new().board(2, 4).target(256).spawn([(2, 0.9), (4, 0.1)]);
    let watched = question.on_progress(|now| eprintln!("{}: {} boards", now.task, now.done));
    if let Some(probability) = watched.odds(&folder)? {
        println!("With best play, 256 has the probability {probability}");
    }
    let position = Grid::from_rows(&[[2, 4, 8, 16], [0, 0, 2, 4]])?;
    for (towards, value) in Advisor::open(&folder)?.advise(&position)?.moves {
        if let Some(MoveValue::Worth(Worth::Probability(chance))) = value {
            println!("{towards}: {}", chance.to_win());
        }
    }
    Ok(())
}
