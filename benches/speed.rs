//! Times whole commands: `cargo bench`, or `cargo bench -- WORD` for the cases that mention WORD.
//!
//! With `--features mpi` it also times ranks. `SOLVE2048=PATH` times another binary, such as an earlier release.
//! Run it on an idle machine. `docs/performance.md` explains the figures.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde_json::Value;
use wait4::Wait4;

const TIDY_ENDGAME: &str = include_str!("../configs/4x4-tidy-endgame.toml");
/// Each rank works in a folder of its own, as if on its own disk.
const OWN_DISK: &str = "mkdir -p $OMPI_COMM_WORLD_RANK && cd $OMPI_COMM_WORLD_RANK && exec \"$@\"";
/// The eight widest layers of a long sweep, which far outweigh its move tables.
const WIDE_LAYERS: &str =
    "--target 128 --method sweep --horizon 224 --past-horizon lost --prune --from 5555444432110000";
const ANSWERS: [&str; 7] = [
    "agreement",
    "verdict",
    "guaranteed_tile",
    "probability",
    "probability_at_least",
    "expected_score",
    "states",
];

/// A name, and a command. The cases marked `long` run only when they are asked for.
const CASES: &[(&str, &str)] = &[
    ("verdict 1x16", "verdict --board 1x16 --no-certificate"),
    (
        "verdict 1x16, only 2s, any player",
        "verdict --board 1x16 --spawn 2 --player any --largest --no-certificate",
    ),
    ("verdict 1x16, sequence 2,4", "verdict --board 1x16 --spawn-sequence 2,4 --no-certificate"),
    ("verdict 3x4, largest", "verdict --board 3x4 --largest --no-certificate"),
    ("certificates of 3x4", "verdict --board 3x4 --largest --certificate"),
    ("verdict 4x4 to 32", "verdict --target 32 --no-certificate"),
    ("verdict 4x4 to 32768", "verdict --target 32768"),
    ("verdict 4x4 to 16384", "verdict --target 16384"),
    ("verdict 4x4, tidy endgame", "verdict tidy.toml"),
    ("verdict 4x4 to 8192", "verdict --target 8192 --method coarse"),
    ("verdict 4x4 to 64", "verdict --target 64 --no-certificate"),
    ("long: 4096", "verdict --target 4096 --method coarse --horizon 4160"),
    ("long: 128, pruned", "verdict --target 128 --horizon 224 --past-horizon lost --prune"),
    ("count 3x3", "count --board 3x3"),
    ("odds 3x3 to 1024, one thread", "odds --board 3x3 --target 1024 --threads 1"),
    ("odds 3x3 to 1024, all threads", "odds --board 3x3 --target 1024"),
    ("odds 3x3 score", "odds --board 3x3 --objective score"),
    ("odds 1x16 to 2048", "odds --board 1x16"),
    ("odds L3 to 256, one thread", "odds --formation L3 --target 256 --threads 1"),
    ("odds L3 to 256, all threads", "odds --formation L3 --target 256"),
    ("odds 3x4 to 128, no table, one thread", "odds --board 3x4 --target 128 --no-table --threads 1"),
    ("odds 4x4 to 512, grown", "odds --target 512 --grow 5000"),
    ("long: L3 to 2048 in 2G", "odds --formation L3 --target 2048 --memory 2G"),
];

/// Each is timed on one thread with ample memory, with twice the least that its plan states, and with the least.
const IN_LITTLE_MEMORY: &[(&str, &str)] = &[
    ("memory: 3x4 to 64", "--board 3x4 --target 64 --prune"),
    ("memory: 3x4 to 128", "--board 3x4 --target 128 --horizon 192 --past-horizon safe"),
    ("memory: 2x6 to 64", "--board 2x6 --target 64 --horizon 112 --past-horizon lost"),
    ("memory: 4x4 to 64", "--target 64 --method sweep"),
    ("memory: 16384", "--target 16384 --method coarse"),
    ("long: memory: 8192", "--target 8192 --method coarse"),
    ("long: memory: 128", "--target 128 --horizon 224 --past-horizon lost --prune"),
];

fn binary() -> String {
    std::env::var("SOLVE2048").unwrap_or(env!("CARGO_BIN_EXE_solve2048").into())
}

fn is_wanted(name: &str) -> bool {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    wanted.iter().any(|word| name.contains(word)) || wanted.is_empty() && !name.starts_with("long")
}

/// The most bytes that one run folder holds at any time, until the sender is dropped.
fn peak_disk(folder: &Path, end: Receiver<()>) -> u64 {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let bytes = |disk: &Path| {
        entries(&disk.join("run")).flat_map(|file| file.metadata()).map(|file| file.len()).sum()
    };
    let mut peak = 0;
    loop {
        let has_ended = end.recv_timeout(Duration::from_millis(200)) != Err(RecvTimeoutError::Timeout);
        peak = entries(folder).map(|rank| bytes(&rank.path())).fold(peak.max(bytes(folder)), u64::max);
        if has_ended {
            return peak;
        }
    }
}

/// Prints a row. Of several ranks, the memory and the disk are those of the largest.
fn measure(name: &str, launcher: &[&str], line: &str, folder: &Path) -> Value {
    let binary = binary();
    let mut words = launcher.iter().copied().chain([&*binary]).chain(line.split(' ')).chain(["--json"]);
    let (mut command, started) = (Command::new(words.next().expect("a program")), Instant::now());
    let mut child =
        command.args(words).current_dir(folder).stdout(Stdio::piped()).spawn().expect("it starts");
    let (mut json, (running, end)) = (String::new(), channel());
    let disk = std::thread::scope(|scope| {
        let disk = scope.spawn(|| peak_disk(folder, end));
        child.stdout.take().expect("a pipe").read_to_string(&mut json).expect("text");
        drop(running);
        disk.join().expect("it only reads")
    });
    let (usage, seconds) = (child.wait4().expect("it ends"), started.elapsed().as_secs_f64());
    assert!(usage.status.success() || json.contains("\"finished\": true"), "{line} did not finish");

    let result: Value = serde_json::from_str(&json).expect("JSON");
    let attempts = result["attempts"].as_array().into_iter().flatten();
    let decided = attempts.filter_map(|attempt| attempt["afterstates"].as_f64()).sum();
    // A layer's count has both a board and its flip, which are decided as one.
    let layers = result["layers"].as_array().into_iter().flatten();
    let repeated = result
        .get("agreement")
        .map(|_| layers.filter_map(|layer| layer["boards"].as_f64()).sum::<f64>() / 2.0);
    let work = result["choices"].as_f64().or(result["boards"].as_f64()).or(repeated).unwrap_or(decided);
    let answers = ANSWERS.iter().filter_map(|&field| result.get(field));
    let answer = answers.max_by_key(|answer| answer.is_number()).map_or(String::new(), Value::to_string);
    let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    println!(
        "{name:34} {:>12.12} {seconds:8.3} {cpu_seconds:8.2} {:6} {:8} {work:10.3e} {:8.1}  {}",
        answer.replace('"', ""),
        usage.rusage.maxrss >> 20,
        disk / 1_000_000,
        work.abs() / cpu_seconds / 1e6,
        layers_hash(&result),
    );
    result
}

/// Two rows have the same hash if their sweeps found the same digests.
fn layers_hash(result: &Value) -> String {
    let layers = result["layers"].as_array().into_iter().flatten();
    let digests = String::from_iter(layers.filter_map(|layer| layer["digest"].as_str()));
    if digests.is_empty() { digests } else { blake3::hash(digests.as_bytes()).to_hex()[..8].into() }
}

/// Runs a command in a fresh folder, and then checks the certificates that it left.
fn case(name: &str, launcher: &[&str], line: &str) -> Option<()> {
    let folder = is_wanted(name).then(|| tempfile::tempdir().expect("a scratch folder"))?;
    std::fs::write(folder.path().join("tidy.toml"), TIDY_ENDGAME).expect("room for a config");
    let result = measure(name, launcher, &format!("{line} --quiet --out run"), folder.path());
    for certificate in result["certificates"].as_array()? {
        let bits = 8.0 * certificate["bytes"].as_f64()? / certificate["choices"].as_f64()?;
        let line = format!("check {}", certificate["path"].as_str()?);
        measure(&format!("  check, {bits:.2} bits a choice"), &[], &line, folder.path());
    }
    Some(())
}

fn plan(flags: &str) -> Value {
    let planned = Command::new(binary()).arg("plan").args(flags.split(' ')).arg("--json").output();
    serde_json::from_slice(&planned.expect("it starts").stdout).expect("JSON")
}

/// Prints each run with its plan.
fn memory_cases(name: &str, flags: &str) -> Option<()> {
    let flags = is_wanted(name).then(|| format!("{flags} --threads 1"))?;
    let least = plan(&flags)["least_memory_bytes"].as_u64()?.div_ceil(1 << 20);
    for megabytes in [8192, 2 * least, least] {
        let flags = format!("{flags} --memory {megabytes}M");
        case(&format!("{name} in {megabytes}M"), &[], &format!("verdict {flags}"));
        let planned = plan(&flags);
        let (seconds, bytes) = (planned["seconds"].as_f64()?, planned["memory_bytes"].as_u64()?);
        println!("{:47} {seconds:8.3} {:8} {:6}", "  its plan", "", bytes >> 20);
    }
    Some(())
}

/// Times the second solver on the result of a sweep.
fn repeat_case(name: &str, result: impl FnOnce(&Path) -> String, flags: &str) -> Option<Value> {
    let folder = is_wanted(name).then(|| tempfile::tempdir().expect("a scratch folder"))?;
    std::fs::write(folder.path().join("result.json"), result(folder.path())).expect("room for a result");
    Some(measure(name, &[], &format!("repeat result.json {flags}"), folder.path()))
}

fn main() {
    println!(
        "{:34} {:>12} {:>8} {:>8} {:>6} {:>8} {:>10} {:>8}  layers",
        "case", "answer", "wall s", "CPU s", "MiB", "disk MB", "work", "M/CPU s"
    );
    for &(name, line) in CASES {
        case(name, &[], line);
    }
    for &(name, flags) in IN_LITTLE_MEMORY {
        memory_cases(name, flags);
    }
    let sweep = "verdict --target 64 --prune --horizon 104 --past-horizon safe --quiet --out swept";
    let swept = |folder: &Path| measure("  its sweep", &[], sweep, folder).to_string();
    repeat_case("repeat 4x4 to 64", swept, "--quiet");
    let recorded = |_: &Path| include_str!("../results/recorded/4x4-to-512/result.json").into();
    repeat_case("long: repeat 512, top 3 layers", recorded, "--layers 3 --memory 10G --quiet --out run");
    case("portable path, tidy endgame", &["env", "SOLVE2048_PORTABLE=1"], "verdict tidy.toml");
    for ranks in ["1", "2", "4"].into_iter().filter(|_| cfg!(feature = "mpi")) {
        let launcher =
            ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks, "sh", "-c", OWN_DISK, "sh"];
        let line = "verdict --target 8192 --method coarse --threads 1 --checkpoint-every 5s";
        case(&format!("8192, ranks: {ranks}"), &launcher, line);
        let line = format!("verdict {WIDE_LAYERS} --no-certificate --threads 1 --checkpoint-every 5s");
        case(&format!("long: wide layers, ranks: {ranks}"), &launcher, &line);
    }
}
