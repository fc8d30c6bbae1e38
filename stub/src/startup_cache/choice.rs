//! Chooses the class archive for a launch, and writes the options that use and feed the cache.

use std::{env, process};

use bstr::BString;
use rpack_contract::class_archive::fit::{self, Fit, Kind};
use rpack_contract::options::paths::option_with;
use rpack_contract::options::variables;

use super::slot::Slot;
use super::trained;
use super::warming::{self, CacheUse};
use crate::os;
use crate::plan::{Plan, tuning};
use crate::support::trace::trace;

/// `given` are the launch's other options. Only HotSpot understands the result.
pub fn vm_options(plan: &Plan, given: &[String]) -> Vec<BString> {
    let java = plan.app.settings.java;
    let is_switched_off = env::var_os(variables::STARTUP_CACHE).is_some_and(|value| value.eq_ignore_ascii_case("off"));
    if is_switched_off || plan.options.alternate_vm.is_some() {
        return Vec::new();
    }
    if plan.has_class_path_prefix() {
        trace!("start-up cache: none with this class path");
        return Vec::new();
    }
    let Some(fit) = Fit::of(given, java, wanted_kind(plan)) else {
        trace!("start-up cache: none with this Java and these options");
        return Vec::new();
    };
    let CacheUse { archive, recording } = choose(plan, &fit);
    trace!("start-up cache: archive {archive:?}, recording {}", recording.is_some());
    if archive.is_none() && recording.is_none() {
        return Vec::new();
    }

    let mut options: Vec<BString> = fit::launch_options(java).iter().map(|&option| option.into()).collect();
    options.extend(tuning::with_cache(given).iter().map(|&option| option.into()));
    if let Some(archive) = archive {
        options.push(option_with("-XX:SharedArchiveFile=", os::bytes(archive)));
    }
    if let Some(recording) = recording {
        options.extend(recording.vm_options(java));
    }
    options
}

fn wanted_kind(plan: &Plan) -> Kind {
    // The launcher would not notice a change to the modules that a command line names.
    let names_modules = plan.app.is_java_command() && plan.options.last("--module-path=").is_some();
    if names_modules { Kind::Jdk } else { Kind::wanted_by(&plan.app.settings) }
}

/// A shipped archive with the app's classes is best, then the app's own, then a shipped one of the JDK's classes.
fn choose(plan: &Plan, fit: &Fit) -> CacheUse {
    let app = &plan.app;
    let trained = app.settings.trained.as_ref().filter(|trained| trained::suits(trained, fit));
    let Some(trained) = trained else { return own_cache(plan, fit) };

    // The training ran the first launcher, so the archive may lack what the others load.
    let is_complete = app.launcher_index == 0 && trained.has_app_classes;
    if is_complete {
        return match trained::archive_if_it_fits(app, trained) {
            Some(archive) => CacheUse::without_recording(Some(archive)),
            None => own_cache(plan, fit),
        };
    }
    let mut cache_use = own_cache(plan, fit);
    if cache_use.archive.is_none() {
        cache_use.archive = trained::archive_if_it_fits(app, trained);
    }
    cache_use
}

fn own_cache(plan: &Plan, fit: &Fit) -> CacheUse {
    let app = &plan.app;
    // A CI job's or a container's cache folder does not outlive it.
    let would_be_thrown_away = env::var_os("CI").is_some() || process::id() == 1;
    // The runtime's `java`, which makes the archive, cannot run from a path that needs the UTF-8 twin.
    if !app.settings.self_warming || would_be_thrown_away || app.runs_in_twin() {
        return CacheUse::default();
    }
    match Slot::open(app, fit) {
        Ok(slot) => warming::use_slot(plan, &slot, fit),
        Err(error) => {
            trace!("start-up cache: {error}");
            CacheUse::default()
        }
    }
}
