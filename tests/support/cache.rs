//! Watches the start-up cache of the apps in a sandbox.

use std::fs;
use std::path::Path;

use super::{Sandbox, contains, wait_until};

/// The ids of the sandbox's background processes: builders and their JVMs.
pub fn builders(sandbox: &Sandbox) -> Vec<String> {
    let is_builder = |id: &String| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        contains(&environment, "_RPACK_TASK=")
            && contains(&environment, sandbox.root().file_name().unwrap().as_encoded_bytes())
    };
    sandbox.names_in("/proc").into_iter().filter(is_builder).collect()
}

pub fn wait_for_builders(sandbox: &Sandbox) {
    wait_until("the builders have ended", || builders(sandbox).is_empty());
}

/// The classes that came from an archive by a log of `-Xlog:class+load`, each between two line ends.
pub fn shared_classes(log: &Path) -> String {
    let mut classes = String::from("\n");
    for line in String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).lines() {
        if let Some((start, _)) = line.split_once(" source: shared objects file") {
            classes += start.rsplit(' ').next().unwrap();
            classes.push('\n');
        }
    }
    classes
}
