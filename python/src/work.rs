//! Long work: other Python threads run meanwhile, progress is reported, and Ctrl-C stops it.

use std::ffi::CString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use library::runs::{
    Askable, BestCaseQuestion, CountQuestion, Limits, Observer, OddsQuestion, Run, Runner, Task,
    VerdictQuestion, lock,
};
use library::settings::Request;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

use crate::convert::{Texts, exception, refusal, settings};

/// Asks a question, named by its command, and gives the folder that the answer is in.
#[pyfunction]
pub fn ask(
    py: Python,
    command: &str,
    texts: Texts,
    out: Option<PathBuf>,
    progress: Option<Py<PyAny>>,
) -> PyResult<PathBuf> {
    match command {
        VerdictQuestion::COMMAND => answer::<VerdictQuestion>(py, &texts, out, progress),
        OddsQuestion::COMMAND => answer::<OddsQuestion>(py, &texts, out, progress),
        CountQuestion::COMMAND => answer::<CountQuestion>(py, &texts, out, progress),
        BestCaseQuestion::COMMAND => answer::<BestCaseQuestion>(py, &texts, out, progress),
        _ => Err(refusal(format!("`{command}` is no question"))),
    }
}

fn answer<Q: Askable>(
    py: Python,
    texts: &Texts,
    out: Option<PathBuf>,
    progress: Option<Py<PyAny>>,
) -> PyResult<PathBuf>
where
    Q::Preferences: Sync,
{
    let request: Request<Q> = settings(texts)?;
    let question = request.question().map_err(exception)?;
    let folder = out.unwrap_or_else(|| library::runs::usual_folder(&question));
    let preferences = &request.preferences;
    watched(py, &request.limits, progress, |runner| {
        Run::open(&folder, question, preferences)?.answer(runner)
    })?;
    Ok(folder)
}

/// An exception from a signal or from `progress` makes the work save and stop, and is raised once it has.
pub fn watched<T: Send>(
    py: Python,
    limits: &Limits,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Runner) -> library::Result<T> + Send,
) -> PyResult<T> {
    let mut runner = Runner::new(limits).map_err(exception)?;
    let watcher = Arc::new(Watcher { progress, cancel: runner.cancel.clone(), raised: Mutex::default() });
    runner.observer = watcher.clone();
    let outcome = py.detach(|| work(&runner));
    let raised = lock(&watcher.raised).take();
    raised.map_or(outcome.map_err(exception), Err)
}

struct Watcher {
    progress: Option<Py<PyAny>>,
    cancel: Arc<AtomicBool>,
    raised: Mutex<Option<PyErr>>,
}

impl Watcher {
    fn call(&self, python_code: impl FnOnce(Python) -> PyResult<()>) {
        if !self.cancel.load(Relaxed)
            && let Err(raised) = Python::attach(python_code)
        {
            *lock(&self.raised) = Some(raised);
            self.cancel.store(true, Relaxed);
        }
    }
}

impl Observer for Watcher {
    /// Python runs its signal handlers only on its main thread and only when asked, so this asks.
    fn progress(&self, task: &Task, done: u64) {
        self.call(|py| {
            py.check_signals()?;
            let callback = self.progress.as_ref().filter(|_| task.started.is_some());
            callback.map_or(Ok(()), |callback| {
                callback.call1(py, (&task.name, &task.detail, done, task.total)).map(drop)
            })
        });
    }

    fn warning(&self, text: &str) {
        self.call(|py| PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(text)?, 1));
    }
}
