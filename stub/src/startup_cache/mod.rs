//! The start-up cache: a class-data archive that the app ships, or builds for itself.
//!
//! The launch's part is here, and must stay cheap: pick an archive that is known to fit, and now
//! and then record the classes that are loaded. The builder does the rest.

mod builder;
mod code_source;
pub mod recording;
mod slot;
mod sweep;
mod usage;

// Temporary, until the packager takes these from the contract crate.
pub use rpack_contract::class_archive::{class_list, fit};
pub mod dump {
    use std::io;
    use std::path::{Path, PathBuf};

    use rpack_contract::class_archive::dump;
    pub use rpack_contract::class_archive::dump::{Contents as Reach, launch_options};

    pub struct Dump<'a> {
        pub settings: &'a crate::settings::Settings,
        pub runtime: &'a Path,
        pub home: &'a Path,
        pub options: &'a [String],
        pub folder: &'a Path,
        pub must_give_way: &'a dyn Fn() -> bool,
    }

    impl Dump<'_> {
        fn inner(&self) -> dump::Dump<'_> {
            let Self { settings, runtime, home, options, folder, must_give_way } = *self;
            dump::Dump { settings, runtime, app_home: home, options, folder, must_give_way }
        }

        pub fn archive(&self) -> PathBuf {
            self.inner().archive()
        }

        pub fn make(&self, classes: &super::class_list::ClassList, reach: Reach) -> io::Result<bool> {
            self.inner().make(classes, reach)
        }

        pub fn loads(&self) -> io::Result<bool> {
            self.inner().loads()
        }
    }
}

use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use bstr::BString;

pub use crate::os::alias_for_app_home as alias_for_home;
use builder::Builder;
pub(crate) use builder::build_in_background;
use recording::Recording;
use slot::Slot;

use crate::digest::{self, Digest};
use crate::options::split;
use crate::plan::{Plan, VM_VARIABLES};
use crate::record::Record;
use crate::settings::Trained;
use crate::trace::trace;
use crate::{dirs, os, task};

pub(crate) const BUILD_TASK: &str = "build";
pub const SWITCH: &str = "RPACK_STARTUP_CACHE";
/// The most recordings that one slot holds, in use or abandoned.
const MOST_RECORDINGS: usize = 4;
/// One killed builder may be an accident. With this many, builders do not outlive this app.
const KILLED_BUILDERS: usize = 2;

/// What one launch does with the cache.
#[derive(Default)]
struct Usage {
    archive: Option<PathBuf>,
    recording: Option<Recording>,
}

/// The HotSpot options that use and feed the cache. No failure here may stop the app.
pub(crate) fn options(plan: &Plan) -> Vec<BString> {
    let settings = &plan.app.settings;
    let switched_off = env::var_os(SWITCH).is_some_and(|value| value.eq_ignore_ascii_case("off"));
    if switched_off || settings.java < 11 || plan.options.alternate_vm.is_some() {
        return Vec::new();
    }
    let Some(archive_options) = fit::archive_options(&users_options(plan), settings.java) else {
        trace!("start-up cache: none with these JVM options");
        return Vec::new();
    };
    let Usage { archive, recording } = choose(plan, &archive_options);
    trace!("start-up cache: archive {archive:?}, recording {}", recording.is_some());
    if archive.is_none() && recording.is_none() {
        return Vec::new();
    }

    let mut options: Vec<BString> = dump::launch_options(settings.java).iter().map(|&option| option.into()).collect();
    options.extend(archive.map(|archive| [b"-XX:SharedArchiveFile=", &os::bytes(archive)[..]].concat().into()));
    options.extend(recording.iter().flat_map(|recording| recording.vm_options(settings.java)));
    options
}

/// A shipped archive with the app's classes is best, then the app's own, then a shipped one of the JDK's classes.
fn choose(plan: &Plan, archive_options: &[String]) -> Usage {
    let app = &plan.app;
    let trained = app.settings.trained.as_ref().filter(|trained| trained.options == archive_options);
    let is_complete = app.index == 0 && trained.is_some_and(|trained| trained.has_app_classes);
    if is_complete && let Some(archive) = trained.and_then(|trained| shipped(plan, trained)) {
        return Usage { archive: Some(archive), recording: None };
    }

    let mut usage = Usage::default();
    let would_be_thrown_away = env::var_os("CI").is_some() || process::id() == 1;
    // The runtime's `java`, which makes the archive, cannot run from a path beyond the code page.
    if app.settings.self_warming && !would_be_thrown_away && app.system_code_page.is_none() {
        match Slot::of(app, archive_options) {
            Ok(slot) => usage = warm(plan, &slot, archive_options),
            Err(error) => trace!("start-up cache: {error}"),
        }
    }
    if usage.archive.is_none() && !is_complete {
        usage.archive = trained.and_then(|trained| shipped(plan, trained));
    }
    usage
}

fn warm(plan: &Plan, slot: &Slot, options: &[String]) -> Usage {
    let inputs = &slot::inputs(&plan.app, &plan.libjvm, &plan.runtime.root);
    let state = slot.state();
    let archive = slot.intact_archive(&state, inputs);
    let usage = usage::usage(&plan.args);
    if !state.wants_recording(archive.is_some(), &usage, slot.count_launch()) {
        return Usage { archive, recording: None };
    }

    let recordings = Recording::all_in(slot);
    let abandoned = recordings.iter().filter(|recording| recording.is_abandoned()).count();
    // Where nothing collects ended processes, a detached builder would stay behind as a zombie.
    let may_detach = os::orphans_are_collected();
    if abandoned >= if may_detach { KILLED_BUILDERS } else { 1 } {
        trace!("start-up cache: building before the app starts");
        Builder { app: &plan.app, runtime: &plan.runtime.root, inputs, options, slot }.build_now();
        return Usage { archive: slot.intact_archive(&slot.state(), inputs), recording: None };
    }
    if recordings.len() >= MOST_RECORDINGS {
        return Usage { archive, recording: None };
    }

    let Ok((recording, claim)) = Recording::create(slot, &stamps(inputs), &usage) else {
        return Usage { archive, recording: None };
    };
    // The claim lasts as long as this process.
    std::mem::forget(claim);
    // With no builder the recording is abandoned in the end, and a later launch uses it.
    if may_detach && let Err(error) = start_builder(plan, &recording, options) {
        trace!("start-up cache: no builder: {error}");
    }
    Usage { archive, recording: Some(recording) }
}

fn start_builder(plan: &Plan, recording: &Recording, options: &[String]) -> io::Result<()> {
    let text = |path: &Path| path.to_str().map(str::to_owned).ok_or(io::ErrorKind::InvalidFilename);
    let mut job = Record::default();
    job.put("home", text(&plan.app.home)?)
        .put("index", plan.app.index)
        .put("libjvm", text(&plan.libjvm)?)
        .put("recording", text(recording.claim_path())?)
        .put_all("option", options);
    task::spawn(BUILD_TASK, job)
}

/// In the order in which the VM reads them.
fn users_options(plan: &Plan) -> Vec<BString> {
    let [before, after] = VM_VARIABLES.map(|name| {
        let value = env::var_os(name).filter(|_| !plan.app.settings.ignore_user_options).unwrap_or_default();
        split::variable(&os::bytes(value)).unwrap_or_default()
    });
    before.into_iter().chain(plan.options.vm.iter().map(|word| word.text.clone())).chain(after).collect()
}

/// The archive that ships in the app, if it fits this copy of the app.
fn shipped(plan: &Plan, trained: &Trained) -> Option<PathBuf> {
    let (app, archive) = (&plan.app, plan.app.path(&trained.archive));
    if trained.has_app_classes && !code_source::survives_archiving(app) {
        return None;
    }
    let files: Vec<PathBuf> = app.settings.code.iter().map(|jar| app.path(jar)).chain([archive.clone()]).collect();
    let memo = dirs::private(rpack_contract::cache::folders::TRAINED, &app.settings.identifier)
        .ok()
        .map(|folder| folder.join("checked"));
    if !is_unchanged(&files, &trained.digest, memo.as_deref(), || digest::of_files(&files)) {
        return None;
    }
    // The archive names the jars by the alias.
    if trained.has_app_classes { Some(alias_for_home(&app.home, false)?.join(&trained.archive)) } else { Some(archive) }
}

/// Whether `contents()` is still `expected`. Once it was, `memo` holds the files' stamps, and while
/// those stay the same the files are not read again.
fn is_unchanged(files: &[PathBuf], expected: &str, memo: Option<&Path>, contents: impl FnOnce() -> String) -> bool {
    let checked = stamps(files) + expected;
    if memo.is_some_and(|memo| fs::read(memo).is_ok_and(|known| known == checked.as_bytes())) {
        return true;
    }
    trace!("start-up cache: checking contents");
    let unchanged = contents() == expected;
    if let (true, Some(memo)) = (unchanged, memo) {
        let _ = fs::write(memo, checked);
    }
    unchanged
}

fn stamps(files: &[PathBuf]) -> String {
    let mut digest = Digest::default();
    for file in files {
        digest.add(os::file_stamp(file).unwrap_or_default().map(u64::to_le_bytes).as_flattened());
    }
    digest.short_hex()
}
