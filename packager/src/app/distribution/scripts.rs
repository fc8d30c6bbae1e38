//! Finds a distribution's start scripts. Nothing is run.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{tree, wildcards};

/// Scripts are looked for in these folders. Of two with one name, the earlier counts.
const FOLDERS: [&str; 3] = ["bin", "", "sbin"];
const SHELL_EXTENSIONS: [&str; 3] = ["sh", "bash", "command"];
const BATCH_EXTENSIONS: [&str; 2] = ["bat", "cmd"];
/// These start a project's build, and not its app.
const BUILD_WRAPPERS: [&str; 2] = ["gradlew", "mvnw"];
/// A file of this size or more is a program, perhaps a jar with a script in front of it.
const SIZE_LIMIT: u64 = 256 << 10;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// One way to start the app. Its paths are from the distribution's root, and at least one is there.
#[derive(Default)]
pub struct Script {
    /// The file name without its extension.
    pub name: String,
    pub shell: Option<String>,
    pub batch: Option<String>,
}

impl Script {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.shell.iter().chain(&self.batch)
    }

    /// A user may also give one of its files, by name or by path.
    pub fn is_named(&self, name: &str) -> bool {
        let name = name.replace('\\', "/");
        self.name == name || self.paths().any(|path| *path == name || tree::file_name(path) == name)
    }
}

/// Returns the scripts in the order of their names.
pub fn find(root: &Path) -> Vec<Script> {
    let mut scripts: BTreeMap<String, Script> = BTreeMap::new();
    for folder in FOLDERS {
        for source in wildcards::find(&root.join(folder), "*") {
            let Some(file_name) = source.file_name().and_then(|name| name.to_str()) else { continue };
            let is_batch = tree::has_extension(file_name, &BATCH_EXTENSIONS);
            let has_extension = is_batch || tree::has_extension(file_name, &SHELL_EXTENSIONS);
            let name = match file_name.rsplit_once('.') {
                Some((stem, _)) if has_extension => stem,
                _ => file_name,
            };
            if BUILD_WRAPPERS.contains(&name) {
                continue;
            }
            let Some(text) = read(&source) else { continue };
            if !has_extension && !text.starts_with("#!") {
                continue;
            }
            // Beside the jars lie all sorts of scripts, so there only those count that speak of Java.
            if folder.is_empty() && !speaks_of_java(&text) {
                continue;
            }
            let script = scripts.entry(name.to_owned()).or_default();
            script.name = name.to_owned();
            let path = if is_batch { &mut script.batch } else { &mut script.shell };
            path.get_or_insert_with(|| tree::join(folder, file_name));
        }
    }
    scripts.into_values().collect()
}

/// Returns `None` for a folder, and for a file that is too large for a script.
pub fn read(source: &Path) -> Option<String> {
    let metadata = source.metadata().ok()?;
    if !metadata.is_file() || metadata.len() >= SIZE_LIMIT {
        return None;
    }
    Some(String::from_utf8_lossy(&fs_err::read(source).ok()?).trim_start_matches(BYTE_ORDER_MARK).to_owned())
}

fn speaks_of_java(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("java") || text.contains(".jar")
}

/// Returns the words of a script's lines that are no comments, without the quotes around them.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        let first_word = line.trim_start().trim_start_matches('@').split_whitespace().next().unwrap_or_default();
        first_word.starts_with('#') || first_word.starts_with("::") || first_word.eq_ignore_ascii_case("rem")
    };
    let lines = text.lines().filter(move |line| !is_comment(line));
    lines.flat_map(str::split_whitespace).map(|word| word.trim_matches(['"', '\'']))
}
