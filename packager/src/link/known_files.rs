//! Judges by its path alone what a file in a JDK is. `known_files.toml` has the table.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glob::{MatchOptions, Pattern};
use serde::{Deserialize, Deserializer};

use crate::jdk::Jdk;
use crate::tree;

pub const BASE: &str = "java.base";

const HOTSPOT_FOLDERS: [&str; 5] = ["server", "client", "minimal", "zero", "dcevm"];
/// OpenJ9 lives in the first two. The others hold a `libjvm` that leads there.
const OPENJ9_FOLDERS: [&str; 4] = ["default", "compressedrefs", "j9vm", "server"];
/// A VM's folder holds these files besides its libraries.
const VM_FILES: [&str; 4] = ["xusage.txt", "j9ddr.dat", "options.default", "vm.jar"];

const KEY_EXTENSIONS: [&str; 18] = [
    "p12", "pfx", "jks", "jceks", "bks", "bcfks", "ks", "kdb", "pem", "key", "crt", "cer", "der", "p7b", "p8",
    "keytab", "gpg", "env",
];
const BACKUP_EXTENSIONS: [&str; 12] =
    ["bak", "backup", "old", "orig", "save", "swp", "tmp", "rpmnew", "rpmsave", "dpkg-dist", "dpkg-new", "dpkg-old"];
/// A file whose name contains one of these is private.
const PRIVATE_WORDS: [&str; 6] = ["cacerts", "keystore", "truststore", "password", "secret", "credentials"];
/// A file in `legal/` whose name contains one of these is a licence.
const LICENCE_WORDS: [&str; 10] =
    ["licen", "notice", "copying", "copyright", "exception", "readme", "gpl", "epl-", "mpl-", "apache"];

#[derive(Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    /// This module needs the file. In Java 8, that is always `java.base`.
    Of(&'a str),
    /// The file is part of a JDK, and of no use to an app.
    Unused,
    /// The file is a key store, a password file or a backup. It never ships, whoever claims it.
    Private,
    Unknown,
}

#[derive(Deserialize)]
struct Table {
    modules: BTreeMap<String, Group>,
    /// Java 8 ships these, and the files of all modules.
    java8: Group,
    unused: Group,
}

/// The files of one owner. `known_files.toml` explains the three fields.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Group {
    libraries: Patterns,
    commands: Patterns,
    files: Patterns,
}

/// The table writes these as one text, with spaces between them.
#[derive(Default)]
struct Patterns(Vec<Pattern>);

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("known_files.toml")).expect("every test reads this table"));

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let patterns: Result<_, _> = text.split_whitespace().map(Pattern::new).collect();
        patterns.map(Self).map_err(serde::de::Error::custom)
    }
}

impl Patterns {
    fn matches(&self, text: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.0.iter().any(|pattern| pattern.matches_with(text, options))
    }
}

/// The ways in which the table can name one file.
struct Names<'a> {
    path: &'a str,
    library: Option<&'a str>,
    command: Option<&'a str>,
}

impl<'a> Names<'a> {
    fn of(path: &'a str, library_folder: &str) -> Self {
        let folder = tree::parent(path);
        let file = tree::file_name(path);
        let mut names = Self { path, library: None, command: None };
        if matches!(folder.strip_prefix(library_folder), Some("" | "/jli" | "/javafx")) {
            names.library = library_name(file);
        }
        let command = file.strip_suffix(".exe").unwrap_or(file);
        if folder == "bin" && !command.contains('.') {
            names.command = Some(command);
        }
        names
    }
}

impl Group {
    fn has(&self, names: &Names<'_>) -> bool {
        names.library.is_some_and(|library| self.libraries.matches(library))
            || names.command.is_some_and(|command| self.commands.matches(command))
            || self.files.matches(names.path)
    }
}

/// Returns `awt` for `libawt.so`, `libawt.so.6`, `libawt.6.dylib` and `awt.dll`, and `None` for a file that is no
/// native library.
pub fn library_name(file: &str) -> Option<&str> {
    let (stem, extension) = without_version(file).rsplit_once('.')?;
    match extension.to_ascii_lowercase().as_str() {
        "dll" => Some(stem),
        "so" | "dylib" | "jnilib" => Some(without_version(stem.strip_prefix("lib").unwrap_or(stem))),
        _ => None,
    }
}

fn without_version(mut name: &str) -> &str {
    while let Some((front, last)) = name.rsplit_once('.')
        && last.parse::<u32>().is_ok()
    {
        name = front;
    }
    name
}

/// `path` is from the top of the JDK.
pub fn kind<'a>(jdk: &'a Jdk, path: &str) -> Kind<'a> {
    let lower_case = path.to_lowercase();
    let names = Names::of(&lower_case, jdk.java_home.libraries);
    if is_private(tree::file_name(&lower_case)) {
        // The JDK's own `cacerts` is among the unused files, so that the user is not told of it.
        return if TABLE.unused.has(&names) { Kind::Unused } else { Kind::Private };
    }
    if let Some(kind) = kind_of_licence(jdk, path) {
        return kind;
    }
    if let Some(kind) = kind_of_vm_file(jdk, &lower_case) {
        return kind;
    }
    if let Some(module) = owner_in_table(jdk, &names) {
        return Kind::Of(module);
    }
    if TABLE.unused.has(&names) { Kind::Unused } else { Kind::Unknown }
}

/// Where several modules match, the last in the alphabet that the JDK has is the owner.
fn owner_in_table(jdk: &Jdk, names: &Names<'_>) -> Option<&'static str> {
    if !jdk.has_modules() {
        let is_known = TABLE.modules.values().any(|group| group.has(names)) || TABLE.java8.has(names);
        return if is_known { Some(BASE) } else { None };
    }
    let (module, _) =
        TABLE.modules.iter().rfind(|(module, group)| group.has(names) && jdk.modules.contains_key(*module))?;
    Some(module)
}

fn is_private(file: &str) -> bool {
    if file == "jmxremote.password.template" || library_name(file).is_some() {
        return false;
    }
    tree::has_extension(file, &KEY_EXTENSIONS)
        || tree::has_extension(file, &BACKUP_EXTENSIONS)
        || file.ends_with('~')
        || file.starts_with("id_")
        || PRIVATE_WORDS.iter().any(|word| file.contains(word))
}

/// A folder in `legal/` is named after a module, or else after a library.
fn kind_of_licence<'a>(jdk: &'a Jdk, path: &str) -> Option<Kind<'a>> {
    let rest = path.strip_prefix("legal/")?;
    let (folder, _) = rest.split_once('/').unwrap_or_default();
    let file = tree::file_name(rest).to_lowercase();
    let is_licence = file.ends_with(".md") || LICENCE_WORDS.iter().any(|word| file.contains(word));
    if !is_licence && !folder.starts_with("lib") {
        return None;
    }
    Some(match jdk.modules.get_key_value(folder) {
        Some((module, _)) => Kind::Of(module),
        // The folder is that of a module which the JDK lacks.
        None if folder.contains('.') && jdk.has_modules() => Kind::Unused,
        None => Kind::Of(BASE),
    })
}

/// Each VM has a folder among the libraries, and only the default VM ships.
fn kind_of_vm_file(jdk: &Jdk, path: &str) -> Option<Kind<'static>> {
    let java_home = &jdk.java_home;
    let (folder, _) = path.strip_prefix(java_home.libraries)?.strip_prefix('/')?.split_once('/')?;
    let file = tree::file_name(path);
    if library_name(file).is_none() && !VM_FILES.contains(&file) {
        return None;
    }
    if folder == java_home.vm || (OPENJ9_FOLDERS.contains(&folder) && java_home.is_openj9()) {
        Some(Kind::Of(BASE))
    } else if HOTSPOT_FOLDERS.contains(&folder) {
        // Java 8 keeps its own jvm.cfg, which names them all.
        Some(if jdk.has_modules() { Kind::Unused } else { Kind::Of(BASE) })
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_known_by_its_plain_name_and_its_copies_are_not() {
        for file in ["libawt.so", "libawt.so.6.1", "libawt.6.dylib", "awt.dll", "awt.DLL"] {
            assert_eq!(library_name(file), Some("awt"), "{file}");
        }
        for file in ["libawt.so.bak", "awt.dll~", "libawt", "awt.sound"] {
            assert_eq!(library_name(file), None, "{file}");
        }
    }

    #[test]
    fn the_table_is_in_lower_case() {
        for group in TABLE.modules.values().chain([&TABLE.java8, &TABLE.unused]) {
            for pattern in [&group.libraries, &group.commands, &group.files].into_iter().flat_map(|all| &all.0) {
                assert_eq!(pattern.as_str(), pattern.as_str().to_lowercase());
            }
        }
    }
}
