//! The training run: the app's own launcher, with a time limit.

use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::request::TrainRequest;
use crate::{host, ui};

/// An app that is asked to stop gets this long for its shutdown hooks.
const TIME_TO_STOP: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const LOG_BYTES_SHOWN: usize = 2000;

/// All that the app prints goes to `log`.
pub fn run(launcher: &Path, request: &TrainRequest, log: &Path) -> Result<()> {
    ui::note(format_args!("training: running the app for up to {} s", request.time_limit.as_secs()));
    let output = fs_err::File::create(log)?.into_file();
    let mut command = Command::new(launcher);
    command.args(&request.args).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let mut app = command.spawn().context("cannot start the training run")?;
    match wait(&mut app, request.time_limit)? {
        Some(status) if status.success() => {}
        // This is no error, since checkers and the like report their findings this way.
        Some(status) => ui::warn(format_args!(
            "the training run ended with {status}, so it may not have loaded what a real run does:\n{}",
            end_of_log(log)
        )),
        None => stop(&mut app)?,
    }
    Ok(())
}

fn stop(app: &mut Child) -> Result<()> {
    ui::note("training: stopping the app, which is still running");
    host::ask_to_stop(app)?;
    if wait(app, TIME_TO_STOP)?.is_none() {
        app.kill()?;
        app.wait()?;
    }
    Ok(())
}

/// Returns `None` if the app is still running after `limit`.
fn wait(app: &mut Child, limit: Duration) -> Result<Option<ExitStatus>> {
    let started = Instant::now();
    while app.try_wait()?.is_none() && started.elapsed() < limit {
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(app.try_wait()?)
}

/// The last lines of a log, indented for a message.
pub fn end_of_log(log: &Path) -> String {
    let bytes = fs_err::read(log).unwrap_or_default();
    let end = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(LOG_BYTES_SHOWN)..]);
    end.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}
