//! An agent's process: one line goes to it, and one line comes back, within a time limit.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use runtime::error::{Error, Result};

/// No more of a line is read. A move is a few letters, so the rest only serves the error message.
const LONGEST_LINE: u64 = 200;
/// How often a wait looks for Ctrl-C, or for the end of the process.
const TICK: Duration = Duration::from_millis(20);
/// How long the process may take to end by itself, once its input or its output is closed.
const PARTING_TIME: Duration = Duration::from_secs(5);

pub enum Reply {
    Line(String),
    TooLate,
    /// It closed its output. With how it exited, if it did.
    Gone(Option<ExitStatus>),
    Interrupted,
}

/// Dropping it kills the process, and all that the process started.
pub struct AgentProcess {
    child: Child,
    questions: Option<Sender<String>>,
    answers: Receiver<String>,
}

impl AgentProcess {
    /// The command is run by the system's shell, and its standard error is ours.
    pub fn start(command_line: &str) -> Result<Self> {
        let mut child = shell(command_line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|cause| Error::Failed(format!("cannot start the agent: {cause}")))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are pipes");
        let ((questions, asked), (answered, answers)) = (mpsc::channel::<String>(), mpsc::channel());
        // Writing to a pipe can block, as reading can, so both are left to a thread that nobody waits for.
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            for question in asked {
                // An agent that has closed its input shows that by its answer, or by the lack of one.
                let (_, mut line) = (input.write_all(question.as_bytes()), Vec::new());
                let length = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).unwrap_or(0);
                if length == 0 || answered.send(String::from_utf8_lossy(&line).into()).is_err() {
                    break;
                }
            }
            // The output stays open until the agent ends, so that a parting word does not kill it.
            drop((input, answered));
            let _ = std::io::copy(&mut output, &mut std::io::sink());
        });
        Ok(Self { child, questions: Some(questions), answers })
    }

    pub fn ask(&mut self, line: &str, time: Duration, cancel: &AtomicBool) -> Reply {
        let asked = Instant::now();
        // If the thread has ended, the wait below says so.
        let _ = self.questions.as_ref().map(|questions| questions.send(format!("{line}\n")));
        while !cancel.load(Relaxed) {
            match self.answers.recv_timeout(TICK) {
                Ok(line) => return Reply::Line(line),
                Err(RecvTimeoutError::Disconnected) => return Reply::Gone(self.finish()),
                Err(RecvTimeoutError::Timeout) if asked.elapsed() > time => return Reply::TooLate,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Reply::Interrupted
    }

    /// Closes the agent's input, and gives it a while to save its work and exit.
    pub fn finish(&mut self) -> Option<ExitStatus> {
        self.questions = None;
        let closed = Instant::now();
        while closed.elapsed() < PARTING_TIME {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            std::thread::sleep(TICK);
        }
        None
    }
}

impl Drop for AgentProcess {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// In a process group of its own, so that everything that the shell starts can be stopped together.
#[cfg(unix)]
fn shell(command_line: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new("sh");
    command.args(["-c", command_line]).process_group(0);
    command
}

#[cfg(windows)]
fn shell(command_line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.arg("/C").raw_arg(command_line);
    command
}
