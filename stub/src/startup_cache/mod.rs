//! The start-up cache: a class-data archive that the app ships, or builds for itself.
//!
//! The launch's part is here, and must stay cheap: pick an archive that is known to fit, and now
//! and then record the classes that are loaded. A detached process does the rest.

mod builder;
pub mod class_list;
pub mod dump;
pub mod fit;
mod slot;
mod stand_in;
mod sweep;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use bstr::BString;

pub use crate::os::alias_for_home;
pub(crate) use builder::build;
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

/// The VM options that use and feed the cache. No failure here may stop the app.
pub(crate) fn options(plan: &Plan) -> Vec<BString> {
    let settings = &plan.app.settings;
    let switched_off = env::var_os(SWITCH).is_some_and(|value| value.eq_ignore_ascii_case("off"));
    if switched_off || settings.java < 11 || plan.options.alternate_vm.is_some() {
        return Vec::new();
    }
    let Some(archive_options) = fit::archive_options(&users_options(plan)) else {
        trace!("start-up cache: none with these JVM options");
        return Vec::new();
    };
    let trained = settings.trained.as_ref().filter(|trained| trained.options == archive_options);
    let is_trained_well = plan.app.index == 0 && trained.is_some_and(|trained| trained.has_app_classes);
    let mut archive = trained.filter(|_| is_trained_well).and_then(|trained| shipped(plan, trained));
    let mut recording = None;

    let would_be_thrown_away = env::var_os("CI").is_some() || process::id() == 1;
    if archive.is_none()
        && settings.self_warming
        && !would_be_thrown_away
        && let Ok(slot) = Slot::of(&plan.app, &archive_options).inspect_err(|error| trace!("start-up cache: {error}"))
    {
        let state = slot.state();
        archive = slot.intact_archive(&state, &slot::inputs(&plan.app, &plan.libjvm, &plan.runtime.root));
        let usage = fit::usage(&plan.args);
        if state.wants_recording(archive.is_some(), &usage, slot.count_launch()) {
            recording = start_recording(plan, &slot, &archive_options, &usage);
        }
    }
    let archive = archive.or_else(|| shipped(plan, trained.filter(|_| !is_trained_well)?));
    trace!("start-up cache: archive {archive:?}, recording {recording:?}");

    let with_path = |option: &str, path: PathBuf| BString::from([option.as_bytes(), &os::bytes(path)].concat());
    let mut options: Vec<BString> = Vec::new();
    options.extend(archive.map(|archive| with_path("-XX:SharedArchiveFile=", archive)));
    options.extend(recording.map(|recording| with_path("-XX:DumpLoadedClassList=", recording)));
    if !options.is_empty() {
        options.splice(..0, dump::launch_options(settings.java).iter().map(|&option| option.into()));
    }
    options
}

/// In the order in which the VM reads them.
fn users_options(plan: &Plan) -> Vec<BString> {
    let [before, after] = VM_VARIABLES.map(|name| {
        let value = env::var_os(name).filter(|_| !plan.app.settings.ignore_user_options).unwrap_or_default();
        split::variable(&os::bytes(value)).unwrap_or_default()
    });
    before.into_iter().chain(plan.options.vm.iter().map(|word| word.text.clone())).chain(after).collect()
}

fn shipped(plan: &Plan, trained: &Trained) -> Option<PathBuf> {
    let (app, archive) = (&plan.app, plan.app.path(&trained.archive));
    let files: Vec<PathBuf> = app.settings.code.iter().map(|jar| app.path(jar)).chain([archive.clone()]).collect();
    let memo = dirs::private("trained-v1", &app.settings.identifier).ok().map(|folder| folder.join("checked"));
    is_unchanged(&files, &trained.digest, memo.as_deref(), || digest::of_files(&files)).then_some(())?;
    // The archive names the jars by the alias. A child JVM has no alias, and so finds no archive either.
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
    digest.hex()
}

fn start_recording(plan: &Plan, slot: &Slot, archive_options: &[String], usage: &str) -> Option<PathBuf> {
    let recording = slot.new_recording()?;
    let mut job = Record::default();
    job.put("home", plan.app.home.to_str()?)
        .put("index", plan.app.index)
        .put("libjvm", plan.libjvm.to_str()?)
        .put("stamps", stamps(&slot::inputs(&plan.app, &plan.libjvm, &plan.runtime.root)))
        .put("usage", usage)
        .put_all("option", archive_options);
    let started = slot.builder_program().and_then(|program| task::spawn(&program, BUILD_TASK, job));
    if started.is_err() {
        let _ = fs::remove_file(&recording);
    }
    started.ok().map(|()| recording)
}
