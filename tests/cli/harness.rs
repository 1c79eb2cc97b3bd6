use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_solve2048");

/// An empty folder to run commands in.
pub struct Workspace(TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Words are split at spaces, except inside single quotes.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        for (index, part) in line.split('\'').enumerate() {
            command.args(if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        }
        command.current_dir(self.0.path());
        command
    }

    /// The command, run by a shell that first runs `setup`, such as a `ulimit`.
    #[cfg(unix)]
    pub fn after(&self, setup: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" {line}"), BINARY]).current_dir(self.0.path());
        shell
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// The exit status of a command, and the most bytes that it had in memory.
    ///
    /// The figure is read while the command runs. The one that `wait4` gives afterwards is never below this
    /// process's own peak, which other tests drive up.
    #[cfg(target_os = "linux")]
    pub fn peak_memory(&self, line: &str) -> (Option<i32>, u64) {
        let null = std::process::Stdio::null;
        let mut child = self.command(line).stdout(null()).stderr(null()).spawn().unwrap();
        let (path, mut peak) = (format!("/proc/{}/status", child.id()), None);
        let kibibytes = |status: String| -> Option<u64> {
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
        };
        loop {
            if let Some(status) = child.try_wait().unwrap() {
                return (status.code(), peak.expect("the command ran long enough to be measured") << 10);
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
            peak = fs::read_to_string(&path).ok().and_then(kibibytes).or(peak);
        }
    }

    /// The JSON of a command that must exit with `code`. Any certificate that it names must pass the checker.
    pub fn json(&self, line: &str, code: i32) -> Value {
        let ran = self.run(&format!("{line} --json"));
        assert_eq!(ran.code, Some(code), "{line}: {}{}", ran.stdout, ran.stderr);
        let result: Value = serde_json::from_str(&ran.stdout).unwrap();
        for each in result["certificates"].as_array().into_iter().flatten() {
            self.check(
                &self.path(each["path"].as_str().unwrap()),
                &result["rules"],
                &each["verdict"],
                &each["target"],
            );
        }
        result
    }

    /// The certificate must prove this verdict, for this target under these rules.
    pub fn check(&self, path: &Path, rules: &Value, verdict: &Value, target: &Value) -> Value {
        let (found, mut rules) = (self.json(&format!("check '{}'", path.display()), 0), rules.clone());
        rules["target"] = target.clone();
        assert_eq!((&found["valid"], &found["verdict"], &found["rules"]), (&true.into(), verdict, &rules));
        found
    }

    pub fn verdict(&self, flags: &str) -> Value {
        // The limit only turns a hang into a failure.
        self.json(&format!("verdict {flags} --time-limit 10m"), 0)
    }

    pub fn assert_fails(&self, line: &str, code: i32, message: &str) {
        let ran = self.run(line);
        assert!(
            ran.code == Some(code) && ran.stderr.contains(message),
            "{line}: {:?} {}",
            ran.code,
            ran.stderr
        );
        assert_eq!(ran.stdout, "");
    }

    pub fn copy_in(&self, folder: &Path, name: &str) {
        fs::create_dir(self.path(name)).unwrap();
        for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let inner = format!("{name}/{}", file.file_name().display());
            if file.path().is_dir() {
                self.copy_in(&file.path(), &inner);
            } else {
                fs::copy(file.path(), self.path(&inner)).unwrap();
            }
        }
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// What a result's layers say of the game, without the audit's counts, which depend on the build.
pub fn layer_facts(result: &Value) -> Vec<Value> {
    let mut layers = result["layers"].as_array().cloned().unwrap_or_default();
    layers
        .iter_mut()
        .for_each(|layer| layer.as_object_mut().unwrap().retain(|key, _| !key.starts_with("audited")));
    layers
}

pub fn data(name: &str) -> toml::Table {
    fs::read_to_string(project_file("tests/data").join(name)).unwrap().parse().unwrap()
}

/// The command that a config or a recorded result of this name is for.
pub fn command_for(name: &str) -> &str {
    name.split(['-', '.'])
        .next()
        .filter(|word| ["odds", "count", "limits", "survey"].contains(word))
        .unwrap_or("verdict")
}
