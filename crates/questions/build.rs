//! Records the commit that this build is made from, which results name in `built_from`.

use std::path::Path;
use std::process::Command;

/// What the program is built from, relative to the root of the workspace.
const SOURCES: [&str; 4] = ["Cargo.toml", "Cargo.lock", "src", "crates"];

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let git = |arguments: &[&str]| {
        let output =
            Command::new("git").arg("--no-optional-locks").args(arguments).current_dir(&root).output();
        let output = output.ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_string())
    };
    // A copy of the sources inside another project's repository must not report that project's commit.
    let is_checkout = git(&["rev-parse", "--show-prefix"]).is_some_and(|prefix| prefix.is_empty());
    let commit = git(&["rev-parse", "HEAD"]).filter(|_| is_checkout);
    let changes = git(&[&["status", "--porcelain", "--"], &SOURCES[..]].concat());
    if let (Some(commit), Some(changes)) = (commit, changes) {
        println!("cargo::rustc-env=SOLVE2048_COMMIT={commit}");
        println!("cargo::rustc-env=SOLVE2048_MODIFIED={}", !changes.is_empty());
    }

    // Git rewrites one of these whenever HEAD moves.
    let heads = ["HEAD", "logs/HEAD"].into_iter().filter_map(|name| git(&["rev-parse", "--git-path", name]));
    for path in SOURCES.map(String::from).into_iter().chain(heads).map(|name| root.join(name)) {
        if path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
}
