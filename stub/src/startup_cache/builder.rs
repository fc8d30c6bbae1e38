//! Adds recordings to a slot's class list, and replaces its archive if that is worth it.
//!
//! This runs in a detached process after a launch. Where such a process does not survive, it runs in
//! the launcher before the app starts.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rpack_contract::app::layout;
use rpack_contract::class_archive::class_list::ClassList;
use rpack_contract::class_archive::fit::Fit;
use rpack_contract::{digest, retry};

use super::recording::Recording;
use super::scratch::Scratch;
use super::slot::Slot;
use super::state::State;
use super::{inputs, sweep};
use crate::plan::{App, Runtime};

const CLASS_LIST_FILE: &str = "classes";
const FAILURE_LOG_FILE: &str = "failure.log";
/// This many builds in a row may be killed before the next one has to wait.
const FREE_KILLS: u32 = 2;

pub struct Builder<'a> {
    pub app: &'a App,
    pub runtime: &'a Runtime,
    /// The files that the archive is made from.
    pub inputs: &'a [PathBuf],
    pub fit: &'a Fit,
    pub slot: &'a Slot,
}

impl Builder<'_> {
    /// Builds from the abandoned recordings, unless another build is under way.
    pub fn build_unless_busy(&self) {
        if let Ok(lock_file) = self.slot.open_lock_file()
            && lock_file.try_lock().is_ok()
        {
            self.build(None);
        }
    }

    /// Builds from the abandoned recordings and this builder's own. The caller holds the slot's lock.
    pub fn build(&self, own_recording: Option<Recording>) {
        let mut recordings = Recording::all_in(self.slot);
        recordings.retain(Recording::is_abandoned);
        recordings.extend(own_recording);
        let was_interrupted = self.update(&recordings).is_err_and(|error| is_interruption(&error));
        // The recordings of an interrupted build stay. If they pile up, a launch does the build itself.
        if !was_interrupted {
            for recording in &recordings {
                recording.remove();
            }
        }
        sweep::tidy(self.slot);
        sweep::remove_unwanted_slots(self.slot);
    }

    fn update(&self, recordings: &[Recording]) -> io::Result<()> {
        let slot = self.slot;
        let metadata_at_start = inputs::metadata_digest(self.inputs);
        let (mut state, mut classes) = self.earlier_work();
        for recording in recordings {
            // A recording of another version of the app is of no use.
            let Some(command_kind) = recording.command_kind_if_made_from(&metadata_at_start) else { continue };
            recording.add_to(&mut classes, self.app.settings.java);
            state.add_command_kind(command_kind);
        }
        slot.replace_file(CLASS_LIST_FILE, classes.to_stored_text().as_bytes())?;

        let lines = classes.line_count();
        let is_current = slot.intact_archive(&state, self.inputs).is_some() && !state.is_outgrown_by(lines);
        if !is_current && !state.waits_for_retry() && lines > 0 {
            self.replace_archive(&mut state, classes, &metadata_at_start)?;
        }
        slot.save(&state)
    }

    /// What earlier builds left, or a fresh start if the app's files have changed since.
    fn earlier_work(&self) -> (State, ClassList) {
        let fingerprint = inputs::fingerprint(self.inputs);
        let state = self.slot.state();
        let mut classes = ClassList::default();
        if state.fingerprint != fingerprint {
            let settings_file = self.app.path(&layout::settings_path(self.app.launcher_index));
            let owner = settings_file.to_string_lossy().into_owned();
            return (State { owner, fingerprint, ..State::default() }, classes);
        }
        classes.add(&fs::read(self.slot.folder.join(CLASS_LIST_FILE)).unwrap_or_default());
        (state, classes)
    }

    /// Notes the success or the failure in `state`. Returns an error if the build was interrupted.
    fn replace_archive(&self, state: &mut State, classes: ClassList, metadata_at_start: &str) -> io::Result<()> {
        // The failure is counted beforehand, since a build that is killed cannot count itself.
        state.failures += 1;
        let retry_at = state.next_retry_time();
        if state.failures > FREE_KILLS {
            state.retry_at = retry_at;
        }
        self.slot.save(state)?;

        let lines = classes.line_count();
        let Self { app, runtime, inputs, fit, slot } = *self;
        let scratch = Scratch { folder: slot.scratch_folder(), app, runtime, inputs, fit, metadata_at_start };
        match scratch.make_archive(classes).and_then(|archive| self.publish(&archive)) {
            Ok(archive_digest) => {
                state.note_new_archive(archive_digest, lines);
                // Checking the archive now spares the next launch from it.
                slot.intact_archive(state, inputs);
            }
            Err(error) if is_interruption(&error) => return Err(error),
            Err(error) => {
                state.retry_at = retry_at;
                let mut log = scratch.into_log();
                log.extend(format!("{error}\n").bytes());
                let _ = slot.replace_file(FAILURE_LOG_FILE, &log);
            }
        }
        Ok(())
    }

    /// Moves a new archive into the slot, and returns its digest.
    fn publish(&self, archive: &Path) -> io::Result<String> {
        File::options().write(true).open(archive)?.sync_all()?;
        let digest = digest::of_file(archive)?;
        retry::while_held(|| fs::rename(archive, self.slot.archive_path(&digest)))?;
        Ok(digest)
    }
}

fn is_interruption(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::Interrupted
}
