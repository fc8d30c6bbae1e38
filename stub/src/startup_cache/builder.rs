//! The detached process that turns a launch's recording into an archive.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::class_list::ClassList;
use super::dump::{Dump, Reach};
use super::slot::{self, RECORDING_EXTENSION, Slot, State};
use super::{stamps, stand_in, sweep};
use crate::home::{App, Runtime};
use crate::record::Record;
use crate::{digest, os, settings};

/// An app that runs longer than this has finished starting.
const START_UP: Duration = Duration::from_secs(15);
const DAY: u64 = 24 * 60 * 60;

struct Builder {
    app: App,
    runtime: PathBuf,
    inputs: Vec<PathBuf>,
    options: Vec<String>,
    slot: Slot,
}

pub fn build(job: &Record, launcher: u32) -> Option<()> {
    os::enter_background();
    let app = App::at(job.optional("home")?, PathBuf::new(), job.optional("index")?).ok()?;
    let runtime = Runtime::of(&app).ok()?.root;
    let inputs = slot::inputs(&app, &job.optional::<PathBuf>("libjvm")?, &runtime);
    let options = job.all("option");
    let builder = Builder { slot: Slot::of(&app, &options).ok()?, app, runtime, inputs, options };

    os::wait_for_exit(launcher, START_UP);
    let recording = builder.slot.recording_of(launcher);
    let recorded = fs::read(&recording);
    let lock = builder.slot.lock().and_then(|lock| lock.lock().map(|()| lock));
    let _ = fs::remove_file(recording);
    let _lock = lock.ok()?;
    let updated = builder.update(&recorded.ok()?, job.optional("usage")?, &job.optional::<String>("stamps")?);
    builder.tidy();
    sweep::sweep(&builder.slot);
    updated.ok()
}

impl Builder {
    fn update(&self, recorded: &[u8], usage: String, stamps_at_launch: &str) -> io::Result<()> {
        let (slot, list_path) = (&self.slot, self.slot.folder.join("classes"));
        let require_same_inputs = || match stamps(&self.inputs) == stamps_at_launch {
            true => Ok(()),
            false => Err(io::Error::from(io::ErrorKind::Interrupted)),
        };
        let fingerprint = slot::fingerprint(&self.inputs);
        require_same_inputs()?;

        let mut state = slot.state();
        let mut classes = ClassList::default();
        if state.inputs == fingerprint {
            classes.add(&fs::read(&list_path).unwrap_or_default());
        } else {
            let owner = self.app.path(&settings::path(self.app.index)).to_string_lossy().into_owned();
            state = State { owner, inputs: fingerprint, ..State::default() };
        }
        classes.add(recorded);
        if !state.usages.contains(&usage) {
            state.usages.push(usage);
        }
        slot.replace("classes", classes.to_text(true).as_bytes())?;
        let lines = classes.line_count();
        let has_grown = lines > state.archived_lines + state.archived_lines / 50;
        let is_current = slot.intact_archive(&state, &self.inputs).is_some() && !has_grown;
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
        match self.dump(&mut classes).and_then(|archive| require_same_inputs().and_then(|()| self.publish(&archive))) {
            Ok(archive) => {
                (state.archive, state.archived_lines) = (Some(archive), lines);
                (state.failures, state.retry_at) = (0, 0);
                // Checking now spares the next launch from it.
                slot.intact_archive(&state, &self.inputs);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(_) => {
                state.retry_at = retry_at;
                let _ = fs::rename(self.scratch().join("dump.log"), slot.folder.join("failure.log"));
                // On a full disk this makes room for the state.
                let _ = fs::remove_dir_all(self.scratch());
            }
        }
        slot.save(&state)
    }

    fn scratch(&self) -> PathBuf {
        self.slot.folder.join("scratch")
    }

    fn dump(&self, classes: &mut ClassList) -> io::Result<PathBuf> {
        let folder = self.scratch();
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        let stand_in = os::OPEN_FILES_ARE_LOCKED
            .then(|| stand_in::StandIn::make(&self.app, &self.runtime, &folder))
            .transpose()?;
        let (home, runtime) =
            stand_in.as_ref().map_or((&self.app.home, &self.runtime), |copy| (&copy.home, &copy.runtime));
        let dump = Dump { settings: &self.app.settings, runtime, home, options: &self.options, folder: &folder };

        let own_loaders = (classes.has_own_loaders() && stand_in.is_none()).then_some(Reach::OwnLoaders);
        let with_hints = own_loaders.into_iter().chain([Reach::App]).map(|reach| (reach, true));
        for (reach, keeps_hints) in with_hints.chain([(Reach::App, false), (Reach::Jdk, false)]) {
            // A child JVM with the app's options writes into the same recording, and the JVM stops at a garbled hint.
            if !keeps_hints {
                classes.drop_hints();
            }
            if dump.make(classes, reach)? {
                stand_in.as_ref().map_or(Ok(()), |copy| copy.point_at_original(&dump.archive()))?;
                return Ok(dump.archive());
            }
        }
        Err(io::Error::other("the JVM made no archive"))
    }

    /// Returns the archive's digest.
    fn publish(&self, archive: &Path) -> io::Result<String> {
        File::options().write(true).open(archive)?.sync_all()?;
        let digest = digest::of_file(archive)?;
        fs::rename(archive, self.slot.archive_path(&digest))?;
        Ok(digest)
    }

    /// Removes older archives, and what killed launches and builds left.
    fn tidy(&self) {
        let current = self.slot.state().archive.map(|digest| self.slot.archive_path(&digest));
        let archives = self.slot.files("jsa").into_iter().filter(|archive| Some(archive) != current.as_ref());
        let others = [RECORDING_EXTENSION, "draft", "exe"].map(|extension| self.slot.files(extension));
        let abandoned = others.into_iter().flatten().filter(|path| slot::age(path).is_some_and(|age| age > 600));
        for path in archives.chain(abandoned) {
            let _ = fs::remove_file(path);
        }
        let _ = fs::remove_dir_all(self.scratch());
    }
}
