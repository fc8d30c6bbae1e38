//! Watches the start-up cache of the apps in a sandbox.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::files::contains;
use super::run::wait_until;
use super::sandbox::Sandbox;

/// With this option, the JVM writes where each class came from to `loaded.log`.
pub const LOG_CLASSES: &str = "-Xlog:class+load:file=loaded.log";

/// Returns the ids of the sandbox's background processes, which are the builders and their JVMs.
pub fn builders(sandbox: &Sandbox) -> Vec<String> {
    let sandbox_name = sandbox.root().file_name().unwrap().as_encoded_bytes();
    let is_builder = |id: &String| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        contains(&environment, "_RPACK_TASK=") && contains(&environment, sandbox_name)
    };
    sandbox.names_in("/proc").into_iter().filter(is_builder).collect()
}

pub fn wait_for_builders(sandbox: &Sandbox) {
    wait_until("the builders have ended", || builders(sandbox).is_empty());
}

/// Returns the classes that came from a class archive, by a log of `-Xlog:class+load`. Java 8 writes no log.
pub fn shared_classes(log: &Path) -> BTreeSet<String> {
    let mut classes = BTreeSet::new();
    for line in String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).lines() {
        if let Some((start, _)) = line.split_once(" source: shared objects file") {
            classes.insert(start.rsplit(' ').next().unwrap().to_owned());
        }
    }
    classes
}
