//! Turns recordings into an archive: in a detached process after a launch, or, where such a process
//! does not survive, in the launcher before the app starts.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::class_list::ClassList;
use super::dump::{Dump, Reach};
use super::recording::{LIST_EXTENSION, LOG_EXTENSION, Recording};
use super::slot::{self, Slot, State};
use super::{code_source, stamps, sweep};
use crate::home::{App, Runtime};
use crate::record::Record;
use crate::{digest, os, retry, settings};

/// An app that runs longer than this has finished starting.
const START_UP: Duration = Duration::from_secs(15);
const DAY: u64 = 24 * 60 * 60;
/// The JVM that makes an archive peaks at about this much memory, plus this much for each class.
const BASE_MEMORY: u64 = 80 << 20;
const MEMORY_PER_CLASS: u64 = 16 << 10;
/// A build is given up when less memory than this is left for the app.
const RESERVED_MEMORY: u64 = 96 << 20;

pub struct Builder<'a> {
    pub app: &'a App,
    pub runtime: &'a Path,
    /// The files that the archive is made from.
    pub inputs: &'a [PathBuf],
    pub options: &'a [String],
    pub slot: &'a Slot,
}

/// The detached process. `launcher` is the process that writes the recording.
pub fn build_in_background(job: &Record, launcher: u32) -> Option<()> {
    os::let_go_of_inherited_files();
    let recording = Recording::at(job.optional("recording")?);
    let _claim = recording.claim().ok()?;
    os::take_lowest_priority();
    let app = App::at(job.optional("home")?, PathBuf::new(), job.optional("index")?).ok()?;
    let runtime = Runtime::of(&app).ok()?.root;
    let inputs = slot::inputs(&app, &job.optional::<PathBuf>("libjvm")?, &runtime);
    let options = job.all("option");
    let slot = Slot::of(&app, &options).ok()?;

    os::wait_for_exit(launcher, START_UP);
    let lock = slot.lock_file().ok()?;
    // A builder that waited here would hold the app's files for no purpose of its own.
    while lock.try_lock().is_err() {
        if os::is_installer_running() || !recording.claim_path().exists() {
            return None;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Builder { app: &app, runtime: &runtime, inputs: &inputs, options: &options, slot: &slot }.build(Some(recording));
    Some(())
}

impl Builder<'_> {
    /// Uses the abandoned recordings, unless another build is under way.
    pub fn build_now(&self) {
        if let Ok(lock) = self.slot.lock_file()
            && lock.try_lock().is_ok()
        {
            self.build(None);
        }
    }

    /// The caller holds the slot's lock.
    fn build(&self, own: Option<Recording>) {
        let mut recordings = Recording::all_in(self.slot);
        recordings.retain(Recording::is_abandoned);
        recordings.extend(own);
        let updated = self.update(&recordings);
        // The recordings of an interrupted build stay. If they pile up, a launch does the build itself.
        if !updated.is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
            recordings.iter().for_each(Recording::remove);
        }
        self.tidy();
        sweep::sweep(self.slot);
    }

    fn update(&self, recordings: &[Recording]) -> io::Result<()> {
        let slot = self.slot;
        let stamps_at_start = stamps(self.inputs);
        let (mut state, mut classes) = self.earlier_work();
        for recording in recordings {
            // A recording of another version of the app is of no use.
            let Some(usage) = recording.usage_with(&stamps_at_start) else { continue };
            recording.add_to(&mut classes, self.app.settings.java);
            if !state.usages.iter().any(|known| known == usage) {
                state.usages.push(usage.to_owned());
            }
        }
        slot.replace("classes", classes.to_stored_text().as_bytes())?;
        let lines = classes.line_count();
        let has_grown = lines > state.archived_lines + state.archived_lines / 50;
        let is_current = slot.intact_archive(&state, self.inputs).is_some() && !has_grown;
        if is_current || state.retry_at > slot::now() || lines == 0 {
            return slot.save(&state);
        }

        // Counted beforehand, since a build that is killed cannot count itself. One or two kills are free.
        state.failures += 1;
        let retry_at = slot::now() + DAY.min(15 << (2 * state.failures.min(8)));
        if state.failures > 2 {
            state.retry_at = retry_at;
        }
        slot.save(&state)?;
        match self.dump(&mut classes, &stamps_at_start).and_then(|archive| self.publish(&archive)) {
            Ok(archive) => {
                (state.archive, state.archived_lines) = (Some(archive), lines);
                (state.failures, state.retry_at) = (0, 0);
                // Checking now spares the next launch from it.
                slot.intact_archive(&state, self.inputs);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Err(error),
            Err(error) => {
                state.retry_at = retry_at;
                let log = fs::read(self.scratch().join("dump.log")).unwrap_or_default();
                // On a full disk this makes room for the state.
                let _ = fs::remove_dir_all(self.scratch());
                let _ = slot.replace("failure.log", &[log, format!("{error}\n").into()].concat());
            }
        }
        slot.save(&state)
    }

    /// What earlier builds left, or a fresh start if the app's files have changed since.
    fn earlier_work(&self) -> (State, ClassList) {
        let fingerprint = slot::fingerprint(self.inputs);
        let state = self.slot.state();
        let mut classes = ClassList::default();
        if state.inputs != fingerprint {
            let owner = self.app.path(&settings::path(self.app.index)).to_string_lossy().into_owned();
            return (State { owner, inputs: fingerprint, ..State::default() }, classes);
        }
        classes.add(&fs::read(self.slot.folder.join("classes")).unwrap_or_default());
        (state, classes)
    }

    fn scratch(&self) -> PathBuf {
        self.slot.folder.join("scratch")
    }

    fn dump(&self, classes: &mut ClassList, stamps_at_start: &str) -> io::Result<PathBuf> {
        let is_short_of = |bytes: u64| os::spare_memory().is_some_and(|spare| spare < bytes);
        if is_short_of(BASE_MEMORY + MEMORY_PER_CLASS * classes.line_count() as u64 + RESERVED_MEMORY) {
            return Err(io::Error::other("there is not enough free memory to build an archive"));
        }
        let folder = self.scratch();
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        // On Windows the JVM's open files would block an upgrade, so the build gives way to one.
        let must_give_way =
            || is_short_of(RESERVED_MEMORY) || os::is_installer_running() || stamps(self.inputs) != stamps_at_start;
        let dump = Dump {
            settings: &self.app.settings,
            runtime: self.runtime,
            home: &self.app.home,
            options: self.options,
            folder: &folder,
            must_give_way: &must_give_way,
        };

        let mut reaches = Vec::new();
        if code_source::survives_archiving(self.app) {
            if classes.has_own_loaders() {
                reaches.push(Reach::OwnLoaders);
            }
            reaches.push(Reach::App);
        }
        reaches.push(Reach::Jdk);
        for reach in reaches {
            // The JVM stops at a hint that it cannot follow, such as one for a class that it does not find.
            if reach == Reach::Jdk {
                classes.drop_hints();
            }
            if dump.make(classes, reach)? {
                return Ok(dump.archive());
            }
            if reach == Reach::App && classes.drop_hints() && dump.make(classes, reach)? {
                return Ok(dump.archive());
            }
        }
        Err(io::Error::other("the JVM made no archive"))
    }

    /// Returns the archive's digest.
    fn publish(&self, archive: &Path) -> io::Result<String> {
        File::options().write(true).open(archive)?.sync_all()?;
        let digest = digest::of_file(archive)?;
        retry::while_held(|| fs::rename(archive, self.slot.archive_path(&digest)))?;
        Ok(digest)
    }

    /// Removes older archives, and what killed launches and builds left.
    fn tidy(&self) {
        let current = self.slot.state().archive.map(|digest| self.slot.archive_path(&digest));
        let mut unwanted = self.slot.files("jsa");
        unwanted.retain(|archive| Some(archive) != current.as_ref());
        unwanted.extend(self.slot.files("draft"));
        // Launchers of version 0.1.0 left copies of themselves here.
        unwanted.extend(self.slot.files("exe"));
        let recorded = [LIST_EXTENSION, LOG_EXTENSION].map(|extension| self.slot.files(extension));
        unwanted.extend(recorded.into_iter().flatten().filter(|list| slot::age(list).is_some_and(|age| age > DAY)));
        for path in unwanted {
            let _ = fs::remove_file(path);
        }
        let _ = fs::remove_dir_all(self.scratch());
    }
}
