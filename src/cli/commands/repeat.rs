//! `repeat`: solves a sweep's layers again with the second solver, and compares them.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::HumanCount;
use library::runs::repeat::{Agreement, Difference, LAST_LAYERS, Layer, RecordedSweep, Repetition, Scope};
use library::runs::{Contents, Limits, Runner};
use library::settings::{parse_size, parse_time};
use library::{Error, Result};
use serde_json::json;

use crate::cli::flags::Printing;
use crate::cli::invocation::Invocation;
use crate::cli::output;
use crate::cli::words::common;

#[derive(clap::Args)]
pub struct Repeat {
    /// The result.json of a sweep, or its run folder
    result_or_run_dir: PathBuf,
    /// Repeat only the top N layers [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    layers: Option<u64>,
    /// Save the work in this folder, and go on from there. It keeps --memory by using the disk
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Start at this tile sum. The sweep makes the layers above it, which must have the recorded digests
    #[arg(long, value_name = "SUM", requires = "out")]
    from_sum: Option<u64>,
    /// End at this tile sum
    #[arg(long, value_name = "SUM")]
    to_sum: Option<u64>,
    /// Count the layers of this earlier repeat.json as confirmed. It can be given more than once
    #[arg(long, value_name = "FILE", requires = "out")]
    confirmed: Vec<PathBuf>,
    /// Instead, check only the end of the proof, from the safe boards in last-layers.bin beside the result, or in FILE
    #[arg(long, value_name = "FILE", conflicts_with_all = ["layers", "out", "to_sum", "blocks"])]
    last_layers: Option<Option<PathBuf>>,
    /// Instead, check up to N blocks of an unfinished run's last layer against the layers stored above it
    #[arg(long, value_name = "N", conflicts_with_all = ["layers", "out", "to_sum"])]
    blocks: Option<NonZero<usize>>,
    /// Chooses the blocks [default: at random]
    #[arg(long, value_name = "N", requires = "blocks")]
    seed: Option<u64>,
    /// [default: one a core]
    #[arg(long, value_name = "N", help_heading = "Running")]
    threads: Option<u64>,
    /// Such as 8G or 500M [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Running")]
    memory: Option<u64>,
    /// Stop after this long, such as 90s or 2h. With --out, each finished layer is saved
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Running")]
    time_limit: Option<Duration>,
    #[command(flatten)]
    printing: Printing,
}

impl Repeat {
    pub fn run(self, invocation: &Invocation) -> Result<ExitCode> {
        let Self { threads, memory, time_limit, .. } = self;
        let limits = Limits { threads, memory, time_limit, ..Limits::default() };
        let runner = invocation.runner(&limits, self.printing.quiet)?;
        if let Some(blocks) = self.blocks {
            return self.check_blocks(blocks.get(), &runner);
        }
        let sweep = RecordedSweep::open(&self.result_or_run_dir)?;
        let scope = Scope {
            layers: self.layers.map(|count| count as usize),
            from_sum: self.from_sum,
            to_sum: self.to_sum,
            out: self.out.clone(),
            confirmed: self.confirmed.clone(),
            last_layers: self.last_layers_file(),
            command: self.command(),
        };
        let repetition = sweep.repeat(&scope, &runner)?;
        match self.printing.json {
            true => output::print_json(&repetition),
            false => output::print_paragraphs(words(&repetition, self.out.is_some())),
        }?;
        Ok(match repetition.agreement {
            Agreement::Different => ExitCode::from(output::FAILED),
            agreement => output::exit_code(agreement == Agreement::Same),
        })
    }

    fn last_layers_file(&self) -> Option<PathBuf> {
        let given = self.last_layers.as_ref()?;
        let path = given.as_ref().unwrap_or(&self.result_or_run_dir);
        Some(match given {
            _ if path.is_dir() => path.join(LAST_LAYERS),
            Some(file) => file.clone(),
            None => path.with_file_name(LAST_LAYERS),
        })
    }

    /// Without the limits, on which no answer depends.
    fn command(&self) -> String {
        let numbers = [("layers", self.layers), ("from-sum", self.from_sum), ("to-sum", self.to_sum)];
        let numbers = numbers.into_iter().filter_map(|(flag, number)| Some(format!(" --{flag} {}", number?)));
        let last = self.last_layers_file().map(|path| format!(" --last-layers={}", output::quoted(&path)));
        let out = self.out.iter().map(|path| format!(" --out {}", output::quoted(path)));
        format!(
            "solve2048 repeat {}{}",
            output::quoted(&self.result_or_run_dir),
            String::from_iter(numbers.chain(out).chain(last))
        )
    }

    fn check_blocks(&self, blocks: usize, runner: &Runner) -> Result<ExitCode> {
        let (folder, seed) = (&self.result_or_run_dir, self.seed.unwrap_or_else(|| fastrand::u32(..).into()));
        let Contents::Verdict(checkpoint) = Contents::read(folder)? else {
            return Err(Error::Usage(format!("{} is not the run of a verdict", folder.display())));
        };
        let checked = checkpoint.recheck(folder, blocks, seed, runner)?;
        let (agreement, words) = match &checked {
            Ok(layer) => (
                Agreement::Same,
                format!(
                    "SAME: the second solver agrees on {} blocks of the layer with the tile sum {}. They hold {} \
                     boards, of which {} are safe. `--seed {seed}` chooses the same blocks.",
                    layer.blocks,
                    layer.sum,
                    HumanCount(layer.boards),
                    HumanCount(layer.safe)
                ),
            ),
            Err(why) => (Agreement::Unknown, format!("NOT REPEATED: {why}.")),
        };
        let (stopped, layer) = (checked.as_ref().err(), checked.as_ref().ok());
        match self.printing.json {
            true => output::print_json(
                &json!({ "agreement": agreement, "checked": layer, "seed": seed, "stopped": stopped }),
            ),
            false => output::print_paragraphs([Some(words)]),
        }?;
        Ok(output::exit_code(checked.is_ok()))
    }
}

fn words(repetition: &Repetition, is_saved: bool) -> [Option<String>; 7] {
    let Repetition { layers, recorded_layers, rests_on, taken_on_trust, .. } = repetition;
    let agreed = layers.last().map(|last| {
        format!(
            "Confirmed: {} of the {recorded_layers} layers of the {}, with {} boards. The lowest has the tile sum {}, \
             and {} of its {} boards are safe.",
            layers.len(),
            repetition.sweep,
            HumanCount(layers.iter().map(|layer| layer.boards).fold(0, u64::saturating_add)),
            last.sum,
            HumanCount(last.safe),
            HumanCount(last.boards),
        )
    });
    let trusted = (*taken_on_trust > 0).then(|| {
        format!("Of those layers, {taken_on_trust} came from reports that --confirmed took on trust.")
    });
    let assumed = (!rests_on.is_empty()).then(|| {
        let sums = library::text::join(rests_on.iter().map(|layer| layer.sum), ", ");
        format!(
            "The confirmed layers rest on others that have the recorded digests, but have not been repeated (tile sums: {sums})."
        )
    });
    let loss = format!(
        "The adversary can steer play to the lowest sum, so {} can be prevented",
        repetition.rules.target
    );
    let proof = match (repetition.complete, repetition.ends_in_a_loss) {
        (true, true) => Some(format!("{loss}.")),
        (false, true) => Some(format!("{loss}, if the layers that have not been repeated are right.")),
        (true, false) => Some(
            "This confirms the layers. It does not judge which verdict follows from them, if any.".into(),
        ),
        (false, false) => None,
    };
    let way_on = (is_saved && repetition.stopped.is_some()).then(|| {
        format!(
            "To go on (add --threads, --memory or --time-limit if you want them):\n  {}",
            repetition.command
        )
    });
    let verdict = match (&repetition.difference, &repetition.stopped) {
        (Some(Difference { recorded, repeated }), _) => format!(
            "DIFFERENT: the second solver disagrees with this result at the tile sum {}.\n\n  \
             recorded: {}\n  repeated: {}",
            recorded.sum,
            facts(recorded),
            facts(repeated)
        ),
        (None, Some(why)) if layers.is_empty() => format!("NOT REPEATED: {why}."),
        (None, Some(why)) => format!("NOT FINISHED: {why}."),
        (None, None) if repetition.complete => {
            "SAME: the second solver agrees with every layer of this result.".into()
        }
        (None, None) if layers.len() < *recorded_layers => {
            "SAME so far: the second solver agrees with the layers that were asked for.".into()
        }
        (None, None) => {
            "SAME so far: the second solver agrees with every layer of this result. But they end \
            above the start, and before the adversary is shown to win, so they prove no verdict."
                .into()
        }
    };
    [Some(verdict), agreed, trusted, assumed, proof, way_on, Some(common::rules(&repetition.rules))]
}

fn facts(layer: &Layer) -> String {
    let Layer { safe, boards, digest, safe_by_large_tiles, boards_by_large_tiles, .. } = layer;
    if *boards == 0 {
        return "no such layer".into();
    }
    format!(
        "{safe} of {boards} boards are safe\n    by large tiles: {safe_by_large_tiles:?} of \
         {boards_by_large_tiles:?}\n    digest: {digest:.64}"
    )
}
