//! The end of a proof, in a form that is quick to check: the safe boards of the layers from which the last ones
//! follow. `docs/formats.md` specifies the file. It needs no checksum, since the layers' digests must be the recorded ones.

use std::path::Path;

use checker::solver::{FewSafe, SafeBoards};
use runtime::control::{Control, Pause, Work, base_bytes};
use runtime::error::{Error, Result};
use store::{damaged, numbers};

use super::journal::Journal;
use super::record::RecordedSweep;
use super::report::Difference;

pub const FILE: &str = "last-layers.bin";
const MAGIC: &[u8; 8] = b"S2048END";
const VERSION: u32 = 1;
/// In all the layers that one layer is decided from. This keeps the file to about a megabyte.
const MOST_SAFE_BOARDS: u64 = 1_000_000;
/// For the sets of those boards, and their candidates. It is twice what they take for 512 on 4x4.
const MOST_MEMORY_BYTES: u64 = 256 << 20;
/// Far more than those boards take in the file.
const MOST_FILE_BYTES: u64 = 64 << 20;

/// The highest layer that follows from few safe boards, as do all below it. `None` unless the safe boards die out.
pub fn first_sum(record: &RecordedSweep) -> Option<u64> {
    let follows_from_few = |sum: &u64| {
        let above = sums_above(record, *sum).map(|above| record.expects(above).safe);
        FewSafe::can_decide(&record.solver, *sum) && above.fold(0, u64::saturating_add) <= MOST_SAFE_BOARDS
    };
    let first = record.layers.iter().rev().map(|layer| layer.sum).take_while(follows_from_few).last();
    first.filter(|_| record.sweep.is_dead_end(record.last().sum, record.last().safe))
}

/// The layers that the one with this sum, and those below it, are decided from. They ascend.
pub fn sums_above(record: &RecordedSweep, sum: u64) -> impl Iterator<Item = u64> {
    let game = record.solver.game();
    game.within_a_spawn(sum).skip(1).filter(|&above| game.has_layer(above))
}

pub fn encode(layers: &[(u64, SafeBoards)]) -> Vec<u8> {
    let mut all = Vec::new();
    for (sum, blocks) in layers {
        all.extend([*sum, blocks.len() as u64]);
        for (key, boards) in blocks {
            all.extend(key.map(u64::from));
            all.push(boards.len() as u64);
            let before = [&0].into_iter().chain(boards);
            all.extend(boards.iter().zip(before).map(|(board, before)| board - before));
        }
    }
    [MAGIC, &VERSION.to_le_bytes()[..], &(all.len() as u32).to_le_bytes(), &numbers::pack(all)].concat()
}

fn read(path: &Path) -> Result<Vec<(u64, SafeBoards)>> {
    let unreadable = |cause| {
        Error::Usage(format!(
            "cannot read {}: {cause}. `repeat --out DIR` writes {FILE} on its way to the end",
            path.display()
        ))
    };
    let foreign = || Error::Usage(format!("{} is not a file of last layers", path.display()));
    if path.metadata().map_err(unreadable)?.len() > MOST_FILE_BYTES {
        return Err(foreign());
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let (version, rest) =
        bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(foreign)?;
    match u32::from_le_bytes(*version) {
        VERSION => decode(rest).ok_or_else(|| damaged(path, "it was cut or altered")),
        other => {
            Err(Error::NewerFormat { path: path.into(), what: format!("it has format version {other}") })
        }
    }
}

fn decode(bytes: &[u8]) -> Option<Vec<(u64, SafeBoards)>> {
    let (count, packed) = bytes.split_first_chunk()?;
    let mut all =
        numbers::unpack::<u64>(packed.into(), u32::from_le_bytes(*count) as usize, |number| number)?
            .into_iter();
    let mut layers = Vec::new();
    while let Some(sum) = all.next() {
        let mut blocks = SafeBoards::new();
        for _ in 0..all.next()? {
            let mut key = [0; 7];
            for number in &mut key {
                *number = all.next()?.try_into().ok()?;
            }
            let mut board = 0u64;
            let boards = (0..all.next()?).map(|_| {
                board = board.checked_add(all.next()?)?;
                Some(board)
            });
            blocks.push((key, boards.collect::<Option<_>>()?));
        }
        layers.push((sum, blocks));
    }
    Some(layers)
}

/// Repeats the layers below those in the file, up to the first that differs.
pub fn compare(
    record: &RecordedSweep,
    path: &Path,
    journal: &mut Journal,
    control: &Control,
) -> Work<Option<Difference>> {
    let Some(first) = first_sum(record) else {
        let why = "this result has no last layers to check: that takes a last layer with no safe board, and a sum that no spawn raises to the target or the horizon";
        return Err(Error::Usage(why.into()).into());
    };
    let given = read(path)?;
    control.check_memory(base_bytes(rayon::current_num_threads() as u64) + MOST_MEMORY_BYTES)?;
    let sums = Vec::from_iter(
        record.solver.game().sums_below(first + 1).take_while(|&sum| sum >= record.last().sum),
    );
    let boards = |sum: u64| record.expects(sum).boards;
    let total =
        sums_above(record, first).chain(sums.iter().copied()).map(boards).fold(0, u64::saturating_add);
    control.progress.begin("second solver".into(), 0, Some(total));
    let mut layers = FewSafe::new(&record.solver);
    for sum in sums_above(record, first) {
        control.check_stop()?;
        control.progress.describe(format!("the digest of the sum {sum}"));
        let safe = given.iter().find(|(given, _)| *given == sum);
        if safe.and_then(|(_, safe)| layers.assume(sum, safe)) != Some(record.expects(sum)) {
            return Err(Error::Contradiction(format!(
                "{} does not hold the safe boards that the result records for the sum {sum}",
                path.display()
            ))
            .into());
        }
        control.progress.advance(boards(sum));
    }
    for sum in sums {
        control.progress.describe(format!("sum {sum}"));
        let repeated = layers.decide(sum, &|| control.check_stop().is_err());
        control.check_stop()?;
        let repeated = repeated.ok_or(Pause::Signal)?;
        if repeated != record.expects(sum) {
            return Ok(Some(Difference { recorded: record.expects(sum), repeated }));
        }
        journal.confirm(repeated);
        control.progress.advance(boards(sum));
    }
    Ok(None)
}
