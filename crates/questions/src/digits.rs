//! The one way to write a probability: `0.686532`, or `4.34772e-8` when it is small. Only the number of digits
//! depends on the room that there is. Nothing but a certainty is written as 0 or 1, and a bound holds as printed.

/// Below this a number is written with a power of ten.
pub const SMALL: f64 = 1e-4;
/// With this many digits or more, nothing is rounded.
pub const ALL: usize = 16;
/// A number just below 1 shows at least this many digits after its leading nines.
const DIGITS_AFTER_NINES: usize = 3;

#[derive(Clone, Copy)]
pub enum Rounding {
    /// For a lower bound.
    Down,
    Nearest,
    /// For an upper bound.
    Up,
}

pub fn in_full(number: f64) -> String {
    if number > 0.0 && number < SMALL { format!("{number:e}") } else { number.to_string() }
}

/// To this many significant digits, or more if the number is just below 1.
pub fn rounded(number: f64, digits: usize, rounding: Rounding) -> String {
    in_full(round(number, digits_to_tell_from_one(number).max(digits), rounding))
}

/// For a share that is no probability, such as a player's accuracy.
pub fn percent(share: f64, rounding: Rounding) -> String {
    in_full(round(100.0 * share, digits_to_tell_from_one(share).max(4), rounding)) + "%"
}

/// Bounds on a probability. One that says nothing is left out.
pub fn between(least: f64, most: f64, digits: usize) -> String {
    let at_least = format!("at least {}", rounded(least, digits, Rounding::Down));
    let at_most = format!("at most {}", rounded(most, digits, Rounding::Up));
    if most == 1.0 {
        at_least
    } else if least == 0.0 {
        at_most
    } else {
        format!("{at_least} and {at_most}")
    }
}

fn digits_to_tell_from_one(number: f64) -> usize {
    let nines = if number < 1.0 { -(1.0 - number).log10() } else { 0.0 };
    nines as usize + DIGITS_AFTER_NINES
}

/// It works on the decimal digits, since scaling by a power of ten would itself round.
fn round(number: f64, digits: usize, rounding: Rounding) -> f64 {
    let text = format!("{number:.*e}", digits - 1);
    let Some((mantissa, exponent)) = text.split_once('e').filter(|_| digits < ALL) else { return number };
    let units: i64 = mantissa.replace('.', "").parse().expect("a mantissa is digits");
    let scale = exponent.parse::<i32>().expect("an exponent is a number") - (digits as i32 - 1);
    let value = |units: i64| format!("{units}e{scale}").parse().unwrap_or(number);
    match rounding {
        Rounding::Down if value(units) > number => value(units - 1),
        Rounding::Up if value(units) < number => value(units + 1),
        _ => value(units),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_certainty_is_shown_as_one() {
        for (chance, shown, as_share) in [
            (0.0, "0", "0%"),
            (1.0, "1", "100%"),
            (0.731_26, "0.7313", "73.13%"),
            (0.999_961_23, "0.9999612", "99.99612%"),
            (3.178_49e-9, "3.178e-9", "3.178e-7%"),
            (1f64.next_down(), "0.9999999999999999", "99.99999999999999%"),
        ] {
            assert_eq!(rounded(chance, 4, Rounding::Nearest), shown);
            assert_eq!(percent(chance, Rounding::Nearest), as_share);
        }
    }

    #[test]
    fn a_bound_still_holds_as_printed() {
        assert_eq!(between(1.1670268e-21, 0.89972732, 6), "at least 1.16702e-21 and at most 0.899728");
        let mut random = fastrand::Rng::with_seed(25);
        for _ in 0..10_000 {
            let small = random.f64().powi(random.i32(1..40));
            let chance = if random.bool() { small } else { 1.0 - small };
            let digits = random.usize(4..=ALL);
            let printed = |rounding| rounded(chance, digits, rounding).parse::<f64>().unwrap();
            assert!(printed(Rounding::Down) <= chance && chance <= printed(Rounding::Up), "{chance}");
            assert_eq!(printed(Rounding::Up) == 1.0, chance == 1.0, "{chance}");
        }
    }
}
