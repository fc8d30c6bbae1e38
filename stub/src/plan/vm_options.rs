//! Writes the options that the VM is created with.

use std::{env, process};

use bstr::BString;
use rpack_contract::app::layout;
use rpack_contract::app::settings::Entry;
use rpack_contract::options::paths::{module_options, option_with, path_list};
use rpack_contract::options::variables;

use super::decision::Plan;
use crate::os;
use crate::support::{code_page, trace};

/// Later options win, so rpack's defaults come before the user's options, and what `java` itself sets after them.
pub fn vm_options(plan: &Plan) -> Vec<BString> {
    let app = &plan.app;
    let settings = &app.settings;
    let mut options = Vec::new();
    if !app.is_java_command() {
        options.push(property("rpack.app.home", os::bytes(&app.home)));
        options.push(property("rpack.app.launcher", os::bytes(&app.started_file)));
        options.push(property("rpack.app.version", &settings.version));
    }
    options.extend(encodings(plan));
    if trace::is_enabled() {
        options.push(property("sun.java.launcher.diag", "true"));
    }
    if settings.native_libraries {
        options.push(property("java.library.path", library_path(plan)));
    }
    options.extend(module_options(&settings.entry, &app.paths(&settings.module_path)));

    options.extend(plan.options.vm.iter().map(|word| word.text.clone()));

    options.push(property("java.class.path", path_list(&plan.class_path)));
    options.push(property("sun.java.command", command_line(plan)));
    options.push(property("sun.java.launcher", "SUN_STANDARD"));
    if settings.java <= 11 && os::IS_LINUX {
        options.push(property("sun.java.launcher.pid", process::id().to_string()));
    }
    options
}

fn property(name: &str, value: impl AsRef<[u8]>) -> BString {
    option_with(&format!("-D{name}="), value)
}

/// In the UTF-8 twin, these options make Java use the system's code page all the same.
fn encodings(plan: &Plan) -> Vec<BString> {
    let Some(system_code_page) = plan.app.system_code_page else { return Vec::new() };
    // The JVM reads this variable before these options, and yet what the user set there must win.
    let tool_options = plan.variable_for_jvm(variables::TOOL_OPTIONS).unwrap_or_default();
    let tool_options = tool_options.to_str().unwrap_or_default();
    let mut options = Vec::new();
    for name in code_page::encoding_properties(plan.app.settings.java) {
        if !tool_options.contains(&format!("-D{name}=")) {
            options.push(property(name, system_code_page.charset()));
        }
    }
    options
}

/// The app's own folder comes first, and then what HotSpot would search by itself.
fn library_path(plan: &Plan) -> Vec<u8> {
    let mut folders = vec![plan.app.path(layout::LIB_DIR).into_os_string()];
    folders.extend(env::var_os(os::LIBRARY_PATH_VARIABLE));
    folders.push(os::SYSTEM_LIBRARY_PATH.into());
    path_list(folders)
}

/// What tools such as `jps` show: the jar, class or module that was started, and its arguments.
fn command_line(plan: &Plan) -> Vec<u8> {
    let started = match &plan.app.settings.entry {
        Entry::Jar => plan.main_jar().map(os::bytes).unwrap_or_default(),
        Entry::Script(name)
        | Entry::Class(name)
        | Entry::Module(name)
        | Entry::JavaFx(name)
        | Entry::Method { class: name, .. } => name.clone().into_bytes(),
    };
    let mut words = vec![started];
    words.extend(plan.args.iter().map(|arg| os::bytes(&arg.text)));
    bstr::join(" ", words)
}
