//! Whether loose tiles can be merged into a target, and the input format of Codeforces problem 1221A.

use rules::text;

const LARGEST: u64 = 1 << 29;

/// The tile that each merge joins two of, in an order that works. `None` if the target cannot be made.
///
/// Taken largest first, tiles that are not above the target never overshoot it, since each divides what is missing.
pub fn merges(tiles: &[u64], target: u64) -> Option<Vec<u64>> {
    let mut counts = [0u64; 64];
    tiles.iter().filter(|&&tile| tile <= target).for_each(|tile| counts[tile.ilog2() as usize] += 1);
    let (mut wanted, mut merges) = (1u64, Vec::new());
    for exponent in (0..=target.ilog2()).rev() {
        let missing = wanted.saturating_sub(counts[exponent as usize]);
        // More merges than there are tiles cannot be made, and are not worth listing.
        if missing > 0 && (exponent == 0 || missing + merges.len() as u64 > tiles.len() as u64) {
            return None;
        }
        merges.extend((0..missing).map(|_| 1 << (exponent - 1)));
        wanted = 2 * missing;
    }
    merges.reverse();
    Some(merges)
}

pub fn parse_tile(typed: &str) -> Result<u64, String> {
    match typed.trim_matches('"').trim_end_matches(".0").parse::<u64>() {
        Ok(tile) if tile.is_power_of_two() && tile <= LARGEST => Ok(tile),
        _ => Err(format!("`{typed}` is not a power of two from 1 to 2^29")),
    }
}

/// A query's tiles follow its count on the same line, or fill the next one. A file of one line may hold everything.
pub fn parse_queries(content: &str) -> Result<Vec<Vec<u64>>, String> {
    let lines = (1..).zip(content.lines());
    let words: Vec<(usize, &str)> =
        lines.flat_map(|(number, line)| text::items(line).map(move |word| (number, word))).collect();
    let (Some(&(first_line, _)), Some(&(last_line, _))) = (words.first(), words.last()) else {
        return Err("there is no input: it starts with the number of queries".into());
    };
    let count = |what: &str, (line, word): (usize, &str)| {
        word.trim_matches('"')
            .parse::<usize>()
            .map_err(|_| format!("line {line}: `{word}` is not a number of {what}"))
    };
    let (promised, mut rest, mut queries) = (count("queries", words[0])?, &words[1..], Vec::new());
    while let Some(&(count_line, word)) = rest.split_off_first() {
        if queries.len() == promised {
            return Err(format!(
                "line {count_line}: more follows the {promised} queries that line {first_line} announces"
            ));
        }
        let size = count("tiles", (count_line, word))?;
        let line = rest.first().filter(|_| size > 0).map_or(count_line, |&(line, _)| line);
        let on_line = rest.iter().take_while(|&&(each, _)| each == line).count();
        if on_line < size || on_line > size && first_line != last_line {
            return Err(format!(
                "line {line}: it has {on_line} tiles, but the count on line {count_line} is {size}"
            ));
        }
        let tiles = rest.split_off(..size).unwrap_or_default().iter();
        queries.push(
            tiles
                .map(|(_, word)| parse_tile(word).map_err(|why| format!("line {line}: {why}")))
                .collect::<Result<_, _>>()?,
        );
    }
    match queries.len() {
        found if found == promised => Ok(queries),
        found => Err(format!(
            "line {first_line}: it announces {promised} queries, but the input ends at line {last_line} after {found}"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes two equal tiles out and puts their sum in.
    fn merge(tiles: &mut Vec<u64>, tile: u64) {
        for _ in 0..2 {
            tiles.swap_remove(tiles.iter().position(|&each| each == tile).expect("the tile is there"));
        }
        tiles.push(2 * tile);
    }

    #[test]
    fn agrees_with_a_simulation_and_its_merges_work() {
        let (random, mut yes) = (&mut fastrand::Rng::with_seed(7), 0);
        for _ in 0..3000 {
            let given: Vec<u64> = (0..random.usize(..40)).map(|_| 1 << random.u32(..9)).collect();
            let (target, mut tiles) = (1 << random.u32(..13), given.clone());
            while let Some(&pair) = tiles
                .iter()
                .find(|&&tile| tile != target && tiles.iter().filter(|&&each| each == tile).count() > 1)
            {
                merge(&mut tiles, pair);
            }
            let plan = merges(&given, target);
            assert_eq!(plan.is_some(), tiles.contains(&target), "{given:?} to {target}");
            if let Some(plan) = plan {
                let mut tiles = given;
                plan.into_iter().for_each(|tile| merge(&mut tiles, tile));
                assert!(tiles.contains(&target));
                yes += 1;
            }
        }
        assert!((600..2400).contains(&yes), "the queries are one-sided: {yes}");
    }

    #[test]
    fn queries_are_read_however_they_are_laid_out() {
        for content in
            ["3\n2\n1 4\n0\n1\n536870912", "\n3\n\n2 1 4\n0\n\n1\t536870912\n\n", "3 2 1 4 0 1 536870912"]
        {
            assert_eq!(parse_queries(content), Ok(vec![vec![1, 4], vec![], vec![LARGEST]]), "{content}");
        }
    }

    #[test]
    fn faults_name_their_line() {
        for (content, expected) in [
            ("", "no input"),
            ("x", "line 1: `x`"),
            ("1\n2\n4 6", "line 3: `6` is not a power of two"),
            ("1\n1\n1073741824", "line 3"),
            ("1\n1\n0", "line 3"),
            ("2\n3\n2 4\n1\n2048", "line 3: it has 2 tiles, but the count on line 2 is 3"),
            ("1\n1\n2 4", "line 3: it has 2 tiles"),
            ("1\n99999999999999", "line 2: it has 0 tiles"),
            ("2\n1\n2", "line 1: it announces 2"),
            ("1\n1\n2\n\n1\n2", "line 5: more follows"),
        ] {
            let error = parse_queries(content).unwrap_err();
            assert!(error.contains(expected), "{content}: {error}");
        }
    }
}
