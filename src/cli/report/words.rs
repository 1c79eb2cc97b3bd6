//! Rules, tiles and probabilities in words that any player of 2048 can follow.

use indicatif::HumanCount;
use library::games::{Rules, Spawn};
use library::settings::Settings;
use library::text::digits::{self, Rounding, SMALL};
use library::text::join;
use library::{Loss, Player, SpawnCells};
use maud::{Markup, html};

use super::finding::{Chance, Guarantee};

/// Of a probability.
pub const DIGITS: usize = 6;
/// `odds` gives any smaller chance as this one.
const SMALLEST: f64 = 1e-300;

/// Each rule that is not the classic one, apart from the board, the target and the keys in `without`.
pub fn variant(rules: &Rules, without: &[&str]) -> Vec<String> {
    let notable = rules.setup().notable().into_iter();
    let shown =
        notable.filter(|(rule, _)| !["board", "target"].contains(&rule.key) && !without.contains(&rule.key));
    let words = shown.map(|(rule, text)| match (rule.key, &rules.player) {
        ("spawn" | "spawn-sequence", _) => spawn(&rules.spawn, true),
        ("spawn-cells", _) if rules.spawn_cells == SpawnCells::Border => "new tiles on the border".into(),
        ("loss", _) if rules.loss == Loss::BoardFull => "a full board loses".into(),
        ("start-tiles", _) => format!("opening of {text}"),
        ("player", Player::Random) => "random moves".into(),
        ("player", Player::Any) => "any moves at all".into(),
        ("player", Player::Keys(keys)) => format!("keys {} in turn", join(keys, ", ")),
        ("keep", _) => format!("tiles from {text} up stay in place"),
        ("horizon", _) => format!("lost once the tiles add up to {text}"),
        (key, _) => format!("{key} {text}"),
    });
    words.collect()
}

/// The same for a verdict, which depends on the values that can appear and not on their weights.
pub fn unweighted_variant(rules: &Rules) -> Vec<String> {
    let is_classic = spawn(&rules.spawn, false) == "2 or 4";
    let values = (!is_classic).then(|| spawn(&rules.spawn, false));
    values.into_iter().chain(variant(rules, &["spawn", "spawn-sequence"])).collect()
}

fn spawn(spawn: &Spawn, has_weights: bool) -> String {
    match (spawn, spawn.tiles()) {
        (_, [only]) => format!("only {only}s"),
        (Spawn::Sequence(_), tiles) => format!("{} in turn", join(tiles, ", ")),
        _ if has_weights => format!("new tiles {spawn}"),
        (_, tiles) => format!("{} or {}", join(&tiles[..tiles.len() - 1], ", "), tiles[tiles.len() - 1]),
    }
}

/// Such as `3x3`, or `3x3 (only 2s; a full board loses)`.
pub fn game(rules: &Rules, variant: &[String]) -> String {
    match variant {
        [] => rules.shape.to_string(),
        _ => format!("{} ({})", rules.shape, variant.join("; ")),
    }
}

pub fn guarantee(Guarantee { least, most }: Guarantee) -> String {
    match (least, most) {
        (Some(least), Some(most)) if least == most => least.to_string(),
        (Some(least), Some(most)) if 2 * least == most => format!("{least} or {most}"),
        (Some(least), Some(most)) => format!("{least} to {most}"),
        (Some(least), None) => format!("at least {least}"),
        (None, Some(most)) => format!("at most {most}"),
        (None, None) => "not settled".into(),
    }
}

pub fn chance(Chance { least, most, losing }: Chance) -> String {
    let nearest = |chance| digits::rounded(chance, DIGITS, Rounding::Nearest);
    match losing {
        _ if least == 0.0 && most == 1.0 => "not known".into(),
        _ if least < most => digits::between(least, most, DIGITS),
        Some(losing) if losing > 0.0 && losing < SMALL => format!("1 − {}", nearest(losing)),
        _ if least > 0.0 && least <= SMALLEST => digits::between(0.0, SMALLEST, DIGITS),
        _ => nearest(least),
    }
}

pub fn power_of_ten(exponent: i32) -> String {
    let raised = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
    format!("10{}", String::from_iter(exponent.to_string().chars().map(|digit| raised(digit).unwrap_or('⁻'))))
}

/// A browser would break a line at the hyphens of a flag, so each word is a box of its own.
pub fn command(command: &str) -> Markup {
    html! { code { @for word in command.split(' ') { span { (word) } " " } } }
}

/// A whole number of which bounds are known.
pub fn between(least: u64, most: Option<u64>) -> String {
    match most {
        Some(most) if most == least => HumanCount(least).to_string(),
        Some(most) => format!("between {} and {}", HumanCount(least), HumanCount(most)),
        None => format!("at least {}", HumanCount(least)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_still_holds_as_printed() {
        for (least, most, losing, expected) in [
            (0.68653159, 1.0, None, "at least 0.686531"),
            (0.99999999, 1.0, None, "at least 0.99999999"),
            (1.1670218e-21, 0.99972732, None, "at least 1.16702e-21 and at most 0.999728"),
            (0.0, 0.25, None, "at most 0.25"),
            (0.68653159, 0.68653159, Some(0.31346841), "0.686532"),
            (1.0, 1.0, Some(4.347718e-20), "1 − 4.34772e-20"),
            (1.0, 1.0, Some(0.0), "1"),
            (0.0, 0.0, Some(1.0), "0"),
        ] {
            assert_eq!(chance(Chance { least, most, losing }), expected);
        }
    }
}
