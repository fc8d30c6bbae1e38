//! Loads a start script, and works out the paths that it names.

use std::path::{Path, PathBuf};

use fs_err as fs;
use rpack_contract::app::settings::APPHOME;

/// This stands for the distribution's root while a script is read. No script holds it, and no syntax changes it.
pub const ROOT: &str = "\u{1}";
/// Generated scripts are far smaller than this, even with a long class path.
const MAX_SIZE: u64 = 1 << 20;
const SHELLS: [&str; 6] = ["/bin/sh", "/bin/bash", "/bin/ash", "/usr/bin/bash", "/usr/bin/env sh", "/usr/bin/env bash"];

pub struct Script {
    pub root: PathBuf,
    /// The path from the root, with `/` between its parts.
    pub path: String,
    pub text: String,
    pub language: Language,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Shell,
    Batch,
}

impl Script {
    pub fn load(root: &Path, path: &str) -> Option<Self> {
        // The scripts follow a link to find their home, and take their name from the link.
        let metadata = fs::symlink_metadata(root.join(path)).ok()?;
        if !metadata.is_file() || metadata.len() > MAX_SIZE {
            return None;
        }
        // A licence in a comment may be in any encoding.
        let text = String::from_utf8_lossy(&fs::read(root.join(path)).ok()?).into_owned();
        if text.contains(ROOT) || text.contains(APPHOME) {
            return None;
        }
        let language = language_of(path, &text)?;
        Some(Self { root: root.to_owned(), path: path.to_owned(), text, language })
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The script's folder, or the one that `relative` leads to from there. The result begins with [`ROOT`].
    pub fn folder(&self, relative: &str) -> Option<String> {
        let path = self.path_from_root(&format!("{ROOT}/{}/../{relative}", self.path))?;
        // The scripts do not quote every use of their folders.
        if path.contains(char::is_whitespace) {
            return None;
        }
        if path == "." {
            return Some(ROOT.to_owned());
        }
        Some(format!("{ROOT}/{path}").replace('/', self.language.separator()))
    }

    /// Turns a path that begins with [`ROOT`] into one from the root, which itself is `.`.
    /// Returns `None` for a path that leads anywhere else.
    pub fn path_from_root(&self, path: &str) -> Option<String> {
        let path = path.replace(self.language.separator(), "/");
        let mut names = path.split('/');
        if names.next() != Some(ROOT) {
            return None;
        }
        let mut kept = Vec::new();
        for name in names {
            match name {
                "" | "." => {}
                ".." => {
                    kept.pop()?;
                }
                _ if name.contains(ROOT) => return None,
                _ => kept.push(name),
            }
        }
        Some(if kept.is_empty() { ".".to_owned() } else { kept.join("/") })
    }

    /// Does the same for each entry of a class path or a module path.
    pub fn paths_from_root(&self, list: &str) -> Option<Vec<String>> {
        let separator = if self.language == Language::Batch { ';' } else { ':' };
        list.split(separator).map(|path| self.path_from_root(path)).collect()
    }

    pub fn has_file(&self, path_from_root: &str) -> bool {
        self.root.join(path_from_root).exists()
    }
}

impl Language {
    /// What stands between the parts of a path.
    pub fn separator(self) -> &'static str {
        if self == Self::Batch { "\\" } else { "/" }
    }
}

/// A shell that is started with options, such as `-e` or `-l`, is none that we know.
fn language_of(path: &str, text: &str) -> Option<Language> {
    let path = path.to_ascii_lowercase();
    if path.ends_with(".bat") || path.ends_with(".cmd") {
        return Some(Language::Batch);
    }
    let interpreter = text.lines().next()?.strip_prefix("#!")?;
    if SHELLS.contains(&interpreter.trim()) { Some(Language::Shell) } else { None }
}

#[cfg(test)]
impl Script {
    pub fn for_test(path: &str, text: &str) -> Self {
        let language = language_of(path, text).unwrap_or(Language::Shell);
        Self { root: PathBuf::new(), path: path.into(), text: text.into(), language }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_in_the_distribution() {
        let script = Script::for_test("bin/tool", "");
        let paths = script.paths_from_root(&format!("{ROOT}/bin/../lib//a.jar:{ROOT}:{ROOT}/lib/*"));
        assert_eq!(paths.unwrap(), ["lib/a.jar", ".", "lib/*"]);
        for outside in ["", "lib/a.jar", "/lib/a.jar", &format!("{ROOT}/../a.jar"), &format!("{ROOT}x/a.jar")] {
            assert_eq!(script.path_from_root(outside), None, "{outside}");
        }
    }

    #[test]
    fn folders_start_at_the_script() {
        assert_eq!(Script::for_test("bin/tool", "").folder("..").unwrap(), ROOT);
        assert_eq!(Script::for_test("a/bin/tool.BAT", "").folder(r"..\lib").unwrap(), format!(r"{ROOT}\a\lib"));
        assert_eq!(Script::for_test("tool", "").folder(".."), None);
    }

    #[test]
    fn only_a_plain_shell_is_known() {
        assert_eq!(language_of("tool", "#!/usr/bin/env sh\r\n"), Some(Language::Shell));
        for text in ["#!/bin/sh -e\n", "#!/usr/bin/perl\n", ""] {
            assert_eq!(language_of("tool", text), None);
        }
    }
}
