//! Makes a JVM write down the classes that it loads, and reads them back.

use std::fs;
use std::path::Path;

use bstr::BString;

use super::class_list::ClassList;
use super::load_log;
use crate::options::paths::option_with;
use crate::os;

/// The log that tells where each class came from has the list's name with this extension.
pub const LOG_EXTENSION: &str = "loaded";
/// Before this release, `-XX:DumpLoadedClassList` prints on stdout for each class that it skips.
const FIRST_QUIET_JAVA: u32 = 17;

/// The options that make a JVM write the classes that it loads into `list`, and their sources into a log beside it.
pub fn record_into(list: &Path, java: u32) -> Vec<BString> {
    let mut options = vec![load_log::option(&list.with_extension(LOG_EXTENSION))];
    if java >= FIRST_QUIET_JAVA {
        options.push(option_with("-XX:DumpLoadedClassList=", os::bytes(list)));
    }
    options
}

/// Adds what [`record_into`] wrote.
pub fn add_recorded(classes: &mut ClassList, list: &Path, java: u32) {
    let log = fs::read(list.with_extension(LOG_EXTENSION)).unwrap_or_default();
    let loaded = load_log::parse(&log);
    if java >= FIRST_QUIET_JAVA {
        classes.add(&fs::read(list).unwrap_or_default());
    } else {
        let names: String = loaded.iter().flat_map(|class| [&class.name, "\n"]).collect();
        classes.add(names.as_bytes());
    }
    for class in loaded.iter().filter(|class| class.is_defined_by_app) {
        classes.exclude(&class.name);
    }
}
