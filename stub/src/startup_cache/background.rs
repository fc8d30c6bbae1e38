//! The detached process that builds an archive once a launch has recorded its classes.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use rpack_contract::class_archive::fit::Fit;
use rpack_contract::record::Record;

use super::builder::Builder;
use super::inputs;
use super::recording::Recording;
use super::slot::Slot;
use crate::os;
use crate::plan::{App, Plan, Runtime, java_command};
use crate::support::task::{Task, TaskKind};

/// An app that runs longer than this has finished starting.
const LONGEST_START: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub fn start(plan: &Plan, recording: &Recording, fit: &Fit) -> io::Result<()> {
    let mut details = Record::default();
    details
        .put("home", as_text(&plan.app.home)?)
        .put("index", plan.app.launcher_index)
        .put("libjvm", as_text(&plan.libjvm)?)
        .put("recording", as_text(recording.claim_path())?)
        .put("kind", fit.kind.name())
        .put_all("option", &fit.options);
    if plan.app.is_java_command() {
        details.put_all("jar", &plan.app.settings.class_path);
    }
    Task::spawn(TaskKind::BuildArchive, details)
}

fn as_text(path: &Path) -> io::Result<&str> {
    path.to_str().ok_or_else(|| io::ErrorKind::InvalidFilename.into())
}

/// Runs the task that [`start`] has described.
pub fn build_in_background(task: &Task) -> Option<()> {
    let details = &task.details;
    os::let_go_of_inheritance();
    let recording = Recording::at(details.optional("recording")?);
    let _claim = recording.claim().ok()?;
    os::take_lowest_priority();
    os::volunteer_to_be_killed();

    // A builder has no use for the file that the user started.
    let started_file = PathBuf::new();
    let mut app = App::read(details.optional("home")?, started_file, details.optional("index")?).ok()?;
    java_command::use_as_class_path(&mut app, details.all("jar"));
    let app = &app;
    let runtime = &Runtime::find(app).ok()?;
    let inputs = &inputs::of(app, runtime, &details.optional::<PathBuf>("libjvm")?);
    let fit = &Fit { kind: details.optional("kind")?, options: details.all("option") };
    let slot = &Slot::open(app, fit).ok()?;

    os::wait_for_exit(task.started_by, LONGEST_START);
    let lock_file = slot.open_lock_file().ok()?;
    // A builder that just blocked here would hold the app's files for no purpose of its own.
    while lock_file.try_lock().is_err() {
        if os::is_installer_running() || !recording.claim_path().exists() {
            return None;
        }
        thread::sleep(POLL_INTERVAL);
    }
    Builder { app, runtime, inputs, fit, slot }.build(Some(recording));
    Some(())
}
