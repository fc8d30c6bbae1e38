//! Runs an app's own start script, with the app's runtime as the only Java that it finds.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use bstr::ByteSlice;
use rpack_contract::cache::folders;
use rpack_contract::options::paths::path_list;

use crate::os::{self, EnvChanges};
use crate::plan::{App, ScriptPlan};
use crate::support::failure::Failure;
use crate::support::handoff;
use crate::support::trace::trace;

/// Scripts prefer these to `JAVA_HOME` and `PATH`, and without them fall back on those two.
const OTHER_JAVA_VARIABLES: [&str; 11] = [
    "JRE_HOME",
    "JDK_HOME",
    "JAVA",
    "JAVACMD",
    "JAVA_CMD",
    "JAVA_BIN",
    "JAVA_BINDIR",
    "JAVA_EXE",
    "JAVA_EXEC",
    "JAVA_PATH",
    "_RUNJAVA",
];
/// An app may have a variable of its own for its Java, such as `TOOL_JAVA_HOME`.
const OWN_JAVA_VARIABLE_ENDINGS: [&str; 6] = ["_JAVA_HOME", "_JRE_HOME", "_JDK_HOME", "_JAVACMD", "_JAVA_CMD", "_JDK"];
/// A larger file is no script.
const LARGEST_SCRIPT: u64 = 256 << 10;

/// Returns the script's exit status, unless this process becomes the script.
pub fn run(app: &App, plan: &ScriptPlan) -> Result<i32, Failure> {
    os::change_env(leading_to_runtime(app, plan));
    os::change_env(handoff::to_java_command(&plan.jvm_options, app.settings.optimizes_startup));
    trace!("running {}", plan.script.display());
    os::run_script(&plan.script, &plan.args).map_err(|error| Failure::cannot_run(&plan.script, error))
}

fn leading_to_runtime(app: &App, plan: &ScriptPlan) -> EnvChanges {
    let mut changes = vec![("JAVA_HOME".to_owned(), Some(plan.runtime.root.clone().into()))];
    for (name, _) in env::vars_os() {
        if let Some(name) = name.to_str()
            && leads_to_another_java(name, &plan.script)
        {
            changes.push((name.to_owned(), None));
        }
    }
    changes.retain(|(name, _)| !app.has_packed_variable(name));
    changes.push(("PATH".to_owned(), Some(path_beginning_with(&plan.runtime.root.join("bin")))));
    changes
}

/// A variable that the app's scripts do not name is for some other program, which the app may start.
fn leads_to_another_java(variable: &str, script: &Path) -> bool {
    let variable = os::variable_name(variable);
    if OTHER_JAVA_VARIABLES.contains(&variable.as_str()) {
        return true;
    }
    OWN_JAVA_VARIABLE_ENDINGS.iter().any(|ending| variable.ends_with(ending)) && is_named_beside(script, &variable)
}

/// Scripts often leave the search for Java to another one in their folder.
fn is_named_beside(script: &Path, variable: &str) -> bool {
    for file in folders::entries(script.parent().unwrap_or(script)) {
        let may_be_script = fs::metadata(&file).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SCRIPT);
        if may_be_script && fs::read(&file).is_ok_and(|text| text.contains_str(variable)) {
            return true;
        }
    }
    false
}

fn path_beginning_with(folder: &Path) -> OsString {
    // An empty entry would stand for the working directory.
    let rest = match env::var_os("PATH") {
        Some(path) if !path.is_empty() => path,
        _ => os::DEFAULT_PATH.into(),
    };
    os::text_from_bytes(&path_list([folder.as_os_str(), &rest]))
}
