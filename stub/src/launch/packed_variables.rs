//! Sets the variables that the app was packed with, for the app and its children.

use std::env;
use std::path::Path;

use crate::os;
use crate::plan::App;
use crate::support::failure::Failure;
use crate::support::handoff;
use crate::support::trace::trace;

/// Returns whether one of them has changed that takes effect only when a program starts, as `LD_LIBRARY_PATH` does.
pub fn set(app: &App) -> bool {
    let changes = app.packed_variables();
    let needs_restart = changes.iter().any(|(name, value)| os::is_read_by_loader(name) && env::var_os(name) != *value);
    os::change_env(changes);
    needs_restart
}

/// Runs the launcher again in this process's place.
pub fn restart(app: &App, executable: &Path) -> Result<i32, Failure> {
    trace!("starting again, with the variables for the dynamic loader");
    os::run_in_place(executable, handoff::to_restarted_launcher(&app.started_file), None)
        .map_err(|error| Failure::cannot_run(executable, error))
}
