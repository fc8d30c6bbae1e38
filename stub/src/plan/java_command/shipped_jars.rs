//! Finds the part of a class path that may go into a class archive.
//!
//! An archive fits every class path that begins with its own. So it is made for the leading jars that
//! lie in the app's home, and one archive serves all launches that differ only in what follows them.

use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::os;
use crate::plan::app::App;

/// Earlier JVMs accept an archive only if the class path is spelled as it was for the archive.
const FIRST_JAVA_THAT_COMPARES_FILES: u32 = 13;

/// The leading jars of `class_path` that lie in the app's home, by their paths from there.
pub fn leading_jars(app: &App, class_path: &[PathBuf]) -> Vec<String> {
    let mut jars = Vec::new();
    for entry in class_path {
        let Some(jar) = path_from_home(app, &os::real_path(entry.clone())) else { break };
        let path = app.path(&jar);
        let is_recognized =
            app.settings.java >= FIRST_JAVA_THAT_COMPARES_FILES || path.as_os_str() == entry.as_os_str();
        if !is_recognized || !path.is_file() {
            break;
        }
        jars.push(jar);
    }
    jars
}

/// Makes `jars` the app's class path, and notes every file that they name through `Class-Path` as its code.
///
/// The class path ends before the first jar of which that is not certain.
pub fn use_as_class_path(app: &mut App, jars: Vec<String>) {
    for jar in jars {
        let known = app.settings.code.len();
        if add_with_named_jars(app, jar.clone()).is_none() {
            app.settings.code.truncate(known);
            return;
        }
        app.settings.class_path.push(jar);
    }
}

fn add_with_named_jars(app: &mut App, jar: String) -> Option<()> {
    let mut waiting = vec![jar];
    while let Some(jar) = waiting.pop() {
        if app.settings.code.contains(&jar) {
            continue;
        }
        let path = app.path(&jar);
        // A jar that is missing counts too, since its coming would change what the app loads.
        if path.exists() {
            // Java takes a named jar's path as it is written, and an archive with its links resolved.
            if os::real_path(path.clone()) != path {
                return None;
            }
            let class_path = Manifest::of_jar(&path)?.get("Class-Path").unwrap_or_default();
            for url in class_path.split_ascii_whitespace() {
                waiting.push(named_by(&jar, url)?);
            }
        }
        app.settings.code.push(jar);
    }
    Some(())
}

fn path_from_home(app: &App, path: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> = path.strip_prefix(&app.home).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

/// Returns `None` unless `url` is a plain relative path of a file in the app's home.
fn named_by(jar: &str, url: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-/".contains(letter);
    if !url.chars().all(is_plain) || url.ends_with('.') {
        return None;
    }
    let mut parts: Vec<&str> = jar.split('/').collect();
    parts.pop();
    for part in url.split('/') {
        match part {
            "" => return None,
            "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::named_by;

    #[test]
    fn only_plain_paths_within_the_home_are_followed() {
        assert_eq!(named_by("bin/a.jar", "../lib/./b.jar").unwrap(), "lib/b.jar");
        for url in ["../../b.jar", "/b.jar", "file:b.jar", "a%20b.jar", "conf/", "."] {
            assert_eq!(named_by("bin/a.jar", url), None, "{url}");
        }
    }
}
