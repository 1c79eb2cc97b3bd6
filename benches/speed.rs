//! Times whole commands: `cargo bench`, or `cargo bench -- WORD` for the cases that mention WORD.
//! With `--features mpi` it also times ranks. Run it on an idle machine. `docs/performance.md` explains the figures.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

const BINARY: &str = env!("CARGO_BIN_EXE_solve2048");
/// Five exact layers of over half a billion afterstates each. The position only sets the lowest sum.
const LAYERS: &str = "verdict --method sweep --target 64 --horizon 140 --from 5555100000000000";
const ANSWERS: [&str; 5] = ["verdict", "guaranteed_tile", "probability", "expected_score", "states"];

struct Measured {
    seconds: f64,
    result: Value,
    stderr: String,
}

fn is_wanted(name: &str) -> bool {
    let mut wanted = std::env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
    wanted.peek().is_none() || wanted.any(|word| name.contains(&word))
}

/// `launcher` and `line` are words with spaces between them.
fn measure(name: &str, launcher: &str, line: &str, folder: &Path) -> Measured {
    let mut words = launcher.split_whitespace().chain([BINARY]).chain(line.split(' ')).chain(["--json"]);
    let (mut command, started) = (Command::new(words.next().expect("a program")), Instant::now());
    command.args(words).current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, mut json, mut stderr) =
        (command.spawn().expect("it starts"), String::new(), String::new());
    child.stdout.take().expect("a pipe").read_to_string(&mut json).expect("text");
    child.stderr.take().expect("a pipe").read_to_string(&mut stderr).expect("text");
    let (usage, seconds) = (child.wait4().expect("it ends"), started.elapsed().as_secs_f64());
    assert!(usage.status.success(), "{line} gave no answer: {stderr}");

    let result: Value = serde_json::from_str(&json).expect("JSON");
    let attempts = result["attempts"].as_array().into_iter().flatten();
    let decided = attempts.filter_map(|attempt| attempt["afterstates"].as_f64()).sum();
    let work = result["choices"].as_f64().or(result["boards"].as_f64()).unwrap_or(decided);
    let answer = ANSWERS.iter().find_map(|&field| result.get(field)).map_or(String::new(), Value::to_string);
    let files = std::fs::read_dir(folder.join("run")).into_iter().flatten().flatten();
    let disk: u64 = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    println!(
        "{name:32} {:>12.12} {seconds:8.3} {cpu_seconds:8.2} {:6} {:8} {work:10.3e} {:8.1}",
        answer.replace('"', ""),
        usage.rusage.maxrss >> 20,
        disk / 1_000_000,
        work.abs() / cpu_seconds / 1e6,
    );
    Measured { seconds, result, stderr }
}

/// Runs a command in a fresh folder, and then each of `uses` on what it left.
fn case(name: &str, launcher: &str, line: &str, uses: &[&str]) -> Option<Measured> {
    let folder = is_wanted(name).then(|| tempfile::tempdir().expect("a scratch folder"))?;
    let measured = measure(name, launcher, &format!("{line} --quiet --out run"), folder.path());
    for line in uses {
        measure(&format!("  {line}"), "", line, folder.path());
    }
    for certificate in measured.result["certificates"].as_array().into_iter().flatten() {
        let bits = 8.0 * certificate["bytes"].as_f64()? / certificate["choices"].as_f64()?;
        let line = format!("check {}", certificate["path"].as_str()?);
        measure(&format!("  check, {bits:.2} bits a choice"), "", &line, folder.path());
    }
    Some(measured)
}

fn compare(what: &str, [one, two]: &[Option<Measured>; 2]) {
    if let (Some(one), Some(two)) = (one, two) {
        println!(
            "two {what} are {:.2} times as fast as one. {}",
            one.seconds / two.seconds,
            two.stderr.trim()
        );
    }
}

fn main() {
    println!(
        "{:32} {:>12} {:>8} {:>8} {:>6} {:>8} {:>10} {:>8}",
        "case", "answer", "wall s", "CPU s", "MiB", "disk MB", "work", "M/CPU s"
    );
    for (name, flags) in [
        ("1x16", "--board 1x16"),
        ("1x16, only 2s, any player", "--board 1x16 --spawn 2 --player any --largest"),
        ("1x16, sequence 2,4", "--board 1x16 --spawn-sequence 2,4"),
        ("3x4, largest", "--board 3x4 --largest"),
        ("4x4 to 32", "--target 32"),
        ("4x4 to 32, search", "--target 32 --method search"),
        ("4x4 to 32768", "--target 32768"),
        ("4x4 to 16384", "--target 16384"),
    ] {
        case(&format!("verdict {name}"), "", &format!("verdict {flags} --no-certificate"), &[]);
    }
    case(
        "certificates of 3x4",
        "",
        "verdict --board 3x4 --largest --certificate",
        &["best run 110000000000"],
    );
    case("portable path, threads: 2", "env SOLVE2048_PORTABLE=1", &format!("{LAYERS} --threads 2"), &[]);
    case("count 3x3", "", "count --board 3x3 --threads 1", &[]);
    for (name, line, uses) in [
        ("layers", LAYERS, &[][..]),
        ("odds 3x3 to 1024", "odds --board 3x3 --target 1024", &["best run 987123100"]),
        ("odds 3x3 score", "odds --board 3x3 --objective score", &[]),
        ("odds 2x5 to 128", "odds --board 2x5 --target 128", &[]),
    ] {
        let run = |threads| {
            case(&format!("{name}, threads: {threads}"), "", &format!("{line} --threads {threads}"), uses)
        };
        compare("threads", &[1, 2].map(run));
    }
    if cfg!(feature = "mpi") {
        let run = |ranks| {
            let launcher = format!("mpirun --bind-to none -n {ranks}");
            case(
                &format!("4x4 to 8192, ranks: {ranks}"),
                &launcher,
                "verdict --target 8192 --method coarse --threads 1",
                &[],
            )
        };
        compare("ranks", &[1, 2].map(run));
    }
}
