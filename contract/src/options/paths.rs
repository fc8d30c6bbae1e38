//! Writes the JVM options that hold paths.

use std::ffi::OsStr;
use std::path::PathBuf;

use bstr::BString;

use crate::app::settings::Entry;
use crate::os;

/// This is what `java` makes of `-m`. The module's name follows it.
pub const MAIN_MODULE_OPTION: &str = "-Djdk.module.main=";

/// The option that begins with `prefix` and ends with `value`, which need not be Unicode.
pub fn option_with(prefix: &str, value: impl AsRef<[u8]>) -> BString {
    [prefix.as_bytes(), value.as_ref()].concat().into()
}

/// Joins the paths as in a class path.
pub fn path_list(paths: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    bstr::join([os::PATH_SEPARATOR], paths.into_iter().map(os::bytes))
}

pub fn main_module_option(module_and_class: &str) -> BString {
    option_with(MAIN_MODULE_OPTION, module_and_class.split('/').next().unwrap_or_default())
}

/// What a VM needs to find the app's modules, whether it runs the app or archives its classes.
pub fn module_options(entry: &Entry, module_path: &[PathBuf]) -> Vec<BString> {
    if module_path.is_empty() {
        return Vec::new();
    }
    let root_modules = match entry {
        Entry::Module(module_and_class) => main_module_option(module_and_class),
        _ => "--add-modules=ALL-MODULE-PATH".into(),
    };
    vec![option_with("--module-path=", path_list(module_path)), root_modules]
}
