//! Puts a launcher in the place of the runtime's `java`, for an app that starts through a script or has child JVMs.
//!
//! Those JVMs then get the start-up cache, and a script's get the app's JVM options too.

use anyhow::Result;
use memchr::memmem;
use rpack_contract::app::layout::{JAVA_COMMAND_INDEX, RUNTIME_DIR, original_name};
use rpack_contract::executable::stamp::Stamp;

use super::executable;
use super::laid_out::Layout;
use crate::app::App;
use crate::target::Os;

/// A Linux launcher looks for the runtime's libraries here, which suits one in the app's home.
const LIBRARIES_FROM_APP_HOME: &[u8; 15] = b"$ORIGIN/jre/lib";
const LIBRARIES_FROM_BIN: &[u8; 15] = b"$ORIGIN/../lib/";
/// This is `java` with no console, which only Windows has.
const WINDOWED_JAVA: &str = "javaw";

pub fn add(layout: &mut Layout<'_>, app: &App) -> Result<()> {
    let has_child_jvms = app.findings.mentions.values().any(|mentions| mentions.runtime_command.is_some());
    let is_needed = layout.runs_script() || (has_child_jvms && layout.main_launcher().settings.self_warming);
    if !is_needed {
        return Ok(());
    }
    for name in ["java", WINDOWED_JAVA] {
        let path = path_of(layout, name);
        let Some(original) = layout.tree.files.remove(&path) else { continue };
        layout.tree.files.insert(path_of(layout, &original_name(name)), original);
        let launcher = program(layout, name)?;
        layout.tree.put_executable(path, launcher);
    }
    Ok(())
}

/// The place of the `java` command, from the root, if a launcher stands there.
pub fn launcher_path(layout: &Layout<'_>) -> Option<String> {
    let is_replaced = layout.tree.files.contains_key(&path_of(layout, &original_name("java")));
    if is_replaced { Some(path_of(layout, "java")) } else { None }
}

fn path_of(layout: &Layout<'_>, name: &str) -> String {
    layout.folder.in_home(&format!("{RUNTIME_DIR}/bin/{}", layout.target.os().executable(name)))
}

fn program(layout: &Layout<'_>, name: &str) -> Result<Vec<u8>> {
    let mut bytes = executable::build(layout, name, name == WINDOWED_JAVA)?;
    executable::stamp(&mut bytes, Stamp { index: JAVA_COMMAND_INDEX, payload_offset: 0 })?;
    if layout.target.os() == Os::Linux {
        while let Some(start) = memmem::find(&bytes, LIBRARIES_FROM_APP_HOME) {
            bytes[start..start + LIBRARIES_FROM_BIN.len()].copy_from_slice(LIBRARIES_FROM_BIN);
        }
    }
    Ok(bytes)
}
