//! Settles two targets on 2x3, and checks a proof: `cargo run --example small_board`.

use solve2048::{Question, Verdict};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runs = tempfile::tempdir()?;
    for target in [16, 32] {
        let question = Question::new().set("board", "2x3").set("target", target);
        let folder = runs.path().join(format!("to-{target}"));
        let verdict = question.verdict(&folder)?;
        if verdict != Verdict::Unknown {
            let checked = solve2048::check(folder.join(format!("{verdict}-{target}.cert")))?;
            println!("{target} is {}, by a proof that was checked", checked.verdict);
        }
        if let Some(probability) = question.odds(runs.path().join(format!("odds-of-{target}")))? {
            println!("  under best play its probability is {probability}");
        }
    }
    Ok(())
}
