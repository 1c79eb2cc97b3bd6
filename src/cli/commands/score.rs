//! `score`: the tile behind a score, or the score of a tile.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::HumanCount;
use library::games::Rules;
use library::settings::{Setup, Topic};
use library::{Error, Grid, Result, Tile, text};
use serde_json::{Value, json};

use crate::cli::flags::{CONFIG, Flags, hide_rules_unless};
use crate::cli::formulas::possible_score::{self, Spawned};
use crate::cli::formulas::score::{MOST_POINTS, Mix};
use crate::cli::output;

#[derive(clap::Args)]
#[command(mut_args(hide_rules_unless(Topic::Score)))]
#[command(mut_arg("from", |flag| flag.help("The board on which the score was reached, in any notation")))]
pub struct Score {
    /// A score, such as 20492, 20,492 or 20 492
    #[arg(allow_negative_numbers = true)]
    points: Vec<String>,
    /// The other way round: what does this tile score?
    #[arg(long, allow_negative_numbers = true)]
    tile: Option<Tile>,
    /// For the playing time
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = parse_pace, allow_negative_numbers = true)]
    seconds_per_merge: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// A TOML file whose keys are the flags' names. Flags override it
    #[arg(id = CONFIG, long = CONFIG, value_name = "CONFIG")]
    _config: Option<PathBuf>,
    #[command(flatten)]
    setup: Flags<Setup>,
}

impl Score {
    pub fn run(&self) -> Result<ExitCode> {
        let rules = library::settings::with_positions_read(&self.setup.0)?
            .validate_for(Topic::Score)
            .map_err(Error::usage)?;
        let (typed, pace) = (self.points.join(" "), self.seconds_per_merge);
        let (mut json, words, tile) = match (self.points.is_empty(), self.tile) {
            (false, None) => {
                let points = parse_points(typed.trim()).map_err(Error::Usage)?;
                possible_score::check(points, &rules).map_err(Error::Usage)?;
                match &rules.from {
                    Some(board) => of_board(points, board, &rules, pace)?,
                    None => of_points(points, &rules, pace),
                }
            }
            (true, Some(tile)) => of_tile(tile, &rules, pace)?,
            _ => return Err(Error::Usage("give either a score or --tile".into())),
        };
        if self.json {
            json["rules"] = json!(rules.setup());
            output::print_json(&json)?;
        } else {
            let ceiling = rules.tile_ceiling();
            let warning =
                (tile > ceiling).then(|| format!("No game on {} makes a tile above {ceiling}.", rules.shape));
            output::print_paragraphs([Some(words), warning])?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn parse_pace(typed: &str) -> std::result::Result<f64, String> {
    let seconds = typed.trim().parse().ok().filter(|seconds| (1e-6..=1e6).contains(seconds));
    seconds.ok_or_else(|| format!("`{typed}` is not a number of seconds from 0.000001 to 1000000"))
}

/// Digits, in groups of three if they are grouped.
fn parse_points(typed: &str) -> std::result::Result<u64, String> {
    let groups: Vec<&str> = typed.split(|c: char| c.is_whitespace() || ",_'’".contains(c)).collect();
    let is_grouped = groups.len() == 1
        || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let digits = groups.concat();
    if !is_grouped || digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!("`{typed}` is not a whole score such as 20492, 20,492 or 20 492"));
    }
    digits
        .parse()
        .ok()
        .filter(|&points| points <= MOST_POINTS)
        .ok_or_else(|| format!("{typed} is above the limit of 2^52"))
}

fn of_points(points: u64, rules: &Rules, pace: f64) -> (Value, String, Tile) {
    let (twos, mix, score) = (Mix::only(Tile::from_exponent(1)), Mix::new(&rules.spawn), points as f64);
    let ((level, tile), (corrected_level, corrected_tile)) =
        ((twos.level(score), twos.tile(score)), (mix.level(score), mix.tile(score)));
    let likely = mix.likely_tiles(score, possible_score::fullest_board(rules));
    let merges = likely.iter().fold(0.0, |merges, &tile| merges + mix.merges(tile));
    let json = json!({
        "score": points, "level": level, "tile": tile, "corrected_level": corrected_level, "corrected_tile": corrected_tile,
        "likely_tiles": likely, "merges": merges, "seconds": merges * pace,
    });
    // Rounding up could show a level that is not reached.
    let short = |level: f64| (level * 1e4).floor() / 1e4;
    let words = format!(
        "A score of {} suggests that the largest tile is {corrected_tile}. This is an estimate: it assumes the \
         usual share of each spawn ({}), and that the tiles are as few and as large as the score allows. With the board, \
         --from gives exact figures.\n\n\
         Likely tiles: {}, besides those that appeared and never merged.\n\
         That is about {} merges, or {}.\n\n\
         A single tile 2^n would score this much with n = {:.4}, which is called the level. If only 2s had \
         appeared, the level would be {:.4}, and the largest tile {tile}.",
        HumanCount(points),
        rules.spawn,
        if likely.is_empty() { "none".into() } else { text::join(&likely, " ") },
        rounded(merges),
        playing_time(merges, pace),
        short(corrected_level),
        short(level),
    );
    (json, words, tile)
}

/// The board is the one on which the score was reached, so nothing is estimated.
fn of_board(points: u64, board: &Grid, rules: &Rules, pace: f64) -> Result<(Value, String, Tile)> {
    let spawned = possible_score::spawned(points, board, rules).map_err(Error::Usage)?;
    let mut tiles = Vec::from_iter(board.tiles());
    tiles.sort_by(|a, b| b.cmp(a));
    let (fewest, most, counts) = match &spawned {
        Spawned::Exactly(counts) => (counts.values().sum(), counts.values().sum(), Some(counts)),
        &Spawned::Between(fewest, most) => (fewest, most, None),
    };
    // Every move is followed by one spawn, and every merge leaves one tile fewer.
    let (opening, kept) = (rules.start_tiles as u64, tiles.len() as u64);
    if most < opening || most == opening && most > kept {
        return Err(Error::Usage(format!(
            "no game has this board and this score: they leave no spawn for a move after the {opening} of the opening"
        )));
    }
    let (moves, merges) = ([fewest.saturating_sub(opening), most - opening], [fewest - kept, most - kept]);
    let (mut json, ..) = of_points(points, rules, pace);
    let mean_merges = (merges[0] + merges[1]) as f64 / 2.0;
    let exact = json!({
        "tile": tiles[0], "corrected_tile": tiles[0], "likely_tiles": tiles,
        "merges": mean_merges, "seconds": mean_merges * pace,
        "moves": counts.and(Some(moves[0])), "moves_at_least": moves[0], "moves_at_most": moves[1],
        "fours": counts.map(|counts| counts.get(&Tile::from_exponent(2)).unwrap_or(&0)),
        "spawned": counts.map(|counts| Vec::from_iter(counts.iter().map(|(tile, count)| json!({ "tile": tile, "count": count })))),
    });
    for (field, value) in exact.as_object().into_iter().flatten() {
        json[field] = value.clone();
    }
    let range = |[least, most]: [u64; 2]| match least == most {
        true => HumanCount(least).to_string(),
        false => format!("from {} to {}", HumanCount(least), HumanCount(most)),
    };
    let appeared = counts.map_or("not known, since three or more values can appear".into(), |counts| {
        text::join(
            counts.iter().map(|(tile, &count)| format!("{} of the tile {tile}", HumanCount(count))),
            ", ",
        )
    });
    let words = format!(
        "With a score of {} on this board, the largest tile is {}.\n\n  \
         moves:  {}\n  merges: {}\n  spawns: {appeared}\n\n\
         The spawns include the opening tiles, and the one after the last move. That is about {}.",
        HumanCount(points),
        tiles[0],
        range(moves),
        range(merges),
        playing_time(mean_merges, pace),
    );
    Ok((json, words, tiles[0]))
}

fn of_tile(tile: Tile, rules: &Rules, pace: f64) -> Result<(Value, String, Tile)> {
    let mix = Mix::new(&rules.spawn);
    let [slow, quick] = mix.extremes(tile).ok_or_else(|| {
        Error::Usage(format!("tile: {tile} is below the smallest spawn, {}", rules.spawn.smallest()))
    })?;
    let [scores, merges] = [Mix::score, Mix::merges].map(|of| [&quick, &mix, &slow].map(|mix| of(mix, tile)));
    let json = json!({
        "tile": tile, "level": tile.exponent(),
        "least_score": scores[0] as u64, "expected_score": scores[1], "most_score": scores[2] as u64,
        "least_merges": merges[0] as u64, "expected_merges": merges[1], "most_merges": merges[2] as u64,
        "seconds": merges[1] * pace,
    });
    let row = |name: &str, numbers: [f64; 3]| {
        format!("{name:8}{}", text::join(numbers.map(|number| format!("{:>16}", rounded(number))), ""))
    };
    let words = format!(
        "Building {tile} with the spawns {}:\n\n{:8}{:>16}{:>16}{:>16}\n{}\n{}\n\nThat is about {}.{}",
        rules.spawn,
        "",
        "least",
        "expected",
        "most",
        row("score", scores),
        row("merges", merges),
        playing_time(merges[1], pace),
        if rules.setup().spawn_sequence.is_some() {
            " The least and the most are bounds that take no account of the order of the spawns."
        } else {
            ""
        },
    );
    Ok((json, words, tile))
}

fn rounded(number: f64) -> String {
    HumanCount(number.round() as u64).to_string()
}

fn playing_time(merges: f64, pace: f64) -> String {
    format!(
        "{} of play at {pace} s a merge",
        humantime::format_duration(Duration::from_secs((merges * pace).round() as u64))
    )
}
