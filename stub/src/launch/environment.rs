//! The changes that the launcher makes to the environment for the JVM's sake.

use std::ffi::OsString;
use std::process;

use rpack_contract::options::parser::MacOptions;
use rpack_contract::options::variables;

use crate::os::{self, EnvChanges};
use crate::plan::Plan;

/// These are undone before the app's main class is loaded, so that the app and its children see the
/// caller's environment.
pub fn while_creating_vm(plan: &Plan) -> EnvChanges {
    let mut changes = Vec::new();
    for name in variables::READ_BY_JVM {
        if !plan.app.heeds_variable(name) {
            changes.push((name.to_owned(), None));
        }
    }
    if plan.essential_texts().iter().any(|text| !text.is_ascii()) {
        changes.extend(os::unicode_locale());
    }
    changes
}

/// `java` passes its macOS options on to AWT in these variables, whose names end in the process's id.
pub fn for_awt_on_macos(options: &MacOptions) -> EnvChanges {
    let mut changes = Vec::new();
    let mut set = |name: &str, value: OsString| changes.push((format!("{name}_{}", process::id()), Some(value)));
    if let Some(name) = &options.dock_name {
        set("APP_NAME", os::text_from_bytes(name));
    }
    if let Some(icon) = &options.dock_icon {
        set("APP_ICON", os::text_from_bytes(icon));
    }
    if options.first_thread {
        set("JAVA_STARTED_ON_FIRST_THREAD", "1".into());
    }
    changes
}
