//! Whether loose tiles can be merged into a target, and the input format of Codeforces problem 1221A.

use library::text;

const LARGEST: u32 = 1 << 29;

/// The tile that each merge joins two of, in an order that works. `None` if the target cannot be made.
///
/// Taken largest first, tiles that are not above the target never overshoot it, since each divides what is missing.
pub fn merges(tiles: &[u32], target: u32) -> Option<Vec<u32>> {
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

pub fn parse_tile(typed: &str) -> Result<u32, String> {
    match typed.trim_matches('"').trim_end_matches(".0").parse::<u32>() {
        Ok(tile) if tile.is_power_of_two() && tile <= LARGEST => Ok(tile),
        _ => Err(format!("`{typed:.40}` is not a power of two from 1 to 2^29")),
    }
}

/// The tiles of each query. They lie in one list, with a 0 after each query, since there can be millions.
#[derive(Debug)]
pub struct Queries(Vec<u32>);

impl Queries {
    pub fn one(mut tiles: Vec<u32>) -> Self {
        tiles.push(0);
        Self(tiles)
    }

    /// A query's tiles follow its count on the same line, or fill the next one. A file of one line may hold everything.
    pub fn parse(content: &str) -> Result<Self, String> {
        let lines = || (1..).zip(content.lines()).filter(|(_, line)| text::items(line).next().is_some());
        let mut words =
            lines().flat_map(|(number, line)| text::items(line).map(move |word| (number, word))).peekable();
        let (Some((first_line, first)), Some((last_line, _))) = (words.next(), lines().last()) else {
            return Err("there is no input: it starts with the number of queries".into());
        };
        let count = |what: &str, line: usize, word: &str| {
            let count = word.trim_matches('"').parse::<usize>();
            count.map_err(|_| format!("line {line}: `{word:.40}` is not a number of {what}"))
        };
        let (promised, mut found, mut tiles) = (count("queries", first_line, first)?, 0, Vec::new());
        while let Some((count_line, word)) = words.next() {
            if found == promised {
                return Err(format!(
                    "line {count_line}: more follows the {promised} queries that line {first_line} announces"
                ));
            }
            let size = count("tiles", count_line, word)?;
            let line = words.peek().filter(|_| size > 0).map_or(count_line, |&(line, _)| line);
            let (before, most) = (tiles.len(), if first_line == last_line { size } else { usize::MAX });
            for (_, word) in std::iter::from_fn(|| words.next_if(|&(each, _)| each == line)).take(most) {
                tiles.push(parse_tile(word).map_err(|why| format!("line {line}: {why}"))?);
            }
            let on_line = tiles.len() - before;
            if on_line != size {
                return Err(format!(
                    "line {line}: it has {on_line} tiles, but the count on line {count_line} is {size}"
                ));
            }
            tiles.push(0);
            found += 1;
        }
        if found < promised {
            return Err(format!(
                "line {first_line}: it announces {promised} queries, but the input ends at line {last_line} after {found}"
            ));
        }
        Ok(Self(tiles))
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.0.split_inclusive(|&tile| tile == 0).map(|query| &query[..query.len() - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes two equal tiles out and puts their sum in.
    fn merge(tiles: &mut Vec<u32>, tile: u32) {
        for _ in 0..2 {
            tiles.swap_remove(tiles.iter().position(|&each| each == tile).expect("the tile is there"));
        }
        tiles.push(2 * tile);
    }

    #[test]
    fn agrees_with_a_simulation_and_its_merges_work() {
        let (random, mut yes) = (&mut fastrand::Rng::with_seed(7), 0);
        for _ in 0..3000 {
            let given: Vec<u32> = (0..random.usize(..40)).map(|_| 1 << random.u32(..9)).collect();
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
            let queries = Queries::parse(content).unwrap();
            assert_eq!(Vec::from_iter(queries.iter()), [&[1, 4][..], &[], &[LARGEST]], "{content}");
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
            let error = Queries::parse(content).unwrap_err();
            assert!(error.contains(expected), "{content}: {error}");
        }
    }
}
