//! Finds the JDKs on this machine, where installers and version managers put them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::java_home::JavaHome;
use super::store;

const PLACES: &[Place] = &[
    Place::fixed("/usr", &["lib/jvm/*", "lib64/jvm/*", "java/*", "local/*jdk*", "local/java/*"]),
    Place::fixed("/opt", &["java/*", "*jdk*", "*jre*", "graalvm*", "*corretto*", "zulu*", "ibm/*semeru*"]),
    Place::fixed("/Library/Java/JavaVirtualMachines", &["*"]),
    Place::fixed("/opt/local/Library/Java/JavaVirtualMachines", &["*"]),
    Place::movable("/opt/homebrew", "HOMEBREW_PREFIX", HOMEBREW),
    Place::fixed("/usr/local", HOMEBREW),
    Place::fixed("/home/linuxbrew/.linuxbrew", HOMEBREW),
    Place::movable("C:/Program Files", "ProgramFiles", WINDOWS_PROGRAMS),
    Place::movable(
        "~/AppData/Local",
        "LOCALAPPDATA",
        &["Programs/*/*jdk*", "Programs/*/*jre*", "mise/installs/java/*"],
    ),
    Place::movable("~/scoop", "SCOOP", SCOOP),
    Place::movable("C:/ProgramData/scoop", "SCOOP_GLOBAL", SCOOP),
    Place::movable("~/.asdf", "ASDF_DATA_DIR", &["installs/java/*"]),
    Place::movable("~/.sdkman", "SDKMAN_DIR", &["candidates/java/*"]),
    Place::movable("~/.local/share/mise", "MISE_DATA_DIR", &["installs/java/*"]),
    Place::movable("~/.gradle", "GRADLE_USER_HOME", &["jdks/*", "jdks/*/*"]),
    Place::movable("~/.jabba", "JABBA_HOME", &["jdk/*"]),
    Place::movable("~/.jbang", "JBANG_DIR", &["cache/jdks/*"]),
    Place::movable("~/.jenv", "JENV_ROOT", &["versions/*"]),
    Place::fixed("~", &[".jdks/*", ".m2/jdks/*", "Library/Java/JavaVirtualMachines/*"]),
    Place::movable("/opt/hostedtoolcache", "RUNNER_TOOL_CACHE", &["Java_*/*/*"]),
];
const HOMEBREW: &[&str] = &["opt/openjdk*/libexec/openjdk.jdk", "opt/openjdk*/libexec"];
const SCOOP: &[&str] = &["apps/*/current"];
const WINDOWS_PROGRAMS: &[&str] = &["*/*jdk*", "*/*jre*", "*/*graalvm*", "Java/*", "Zulu/*", "SapMachine/*/*"];

/// A folder that may have JDKs in it.
struct Place {
    /// A `~` at its start stands for the user's home folder.
    usual_folder: &'static str,
    /// The environment variable that names another folder to search as well.
    variable: Option<&'static str>,
    /// Where the JDKs are in the folder.
    patterns: &'static [&'static str],
}

impl Place {
    const fn fixed(usual_folder: &'static str, patterns: &'static [&'static str]) -> Self {
        Self { usual_folder, variable: None, patterns }
    }

    const fn movable(usual_folder: &'static str, variable: &'static str, patterns: &'static [&'static str]) -> Self {
        Self { usual_folder, variable: Some(variable), patterns }
    }

    fn folders(&self) -> Vec<PathBuf> {
        let moved = self.variable.and_then(env::var_os).map(PathBuf::from);
        let usual = match self.usual_folder.strip_prefix('~') {
            Some(rest) => env::home_dir().map(|user_folder| user_folder.join(rest.trim_start_matches('/'))),
            None => Some(PathBuf::from(self.usual_folder)),
        };
        // Another system's paths would be relative here, and so lead into the working directory.
        moved.into_iter().chain(usual).filter(|folder| folder.is_absolute()).collect()
    }

    /// Returns the paths that match, which need not be JDKs.
    fn candidates(&self) -> Vec<PathBuf> {
        // Vendors write both `jdk-21` and `LibericaJDK-21`.
        let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let mut candidates = Vec::new();
        for folder in self.folders() {
            let folder = Pattern::escape(&folder.to_string_lossy());
            for pattern in self.patterns {
                if let Ok(matches) = glob::glob_with(&format!("{folder}/{pattern}"), options) {
                    candidates.extend(matches.flatten());
                }
            }
        }
        candidates
    }
}

/// Returns the best JDKs first: long-term releases before others, early-access builds last, and else the newest.
pub fn all() -> Vec<JavaHome> {
    let candidates = PLACES.iter().flat_map(Place::candidates).chain(on_path()).chain(store::downloaded());
    let mut seen = BTreeSet::new();
    let mut jdks = Vec::new();
    for candidate in candidates {
        let Ok(real_path) = dunce::canonicalize(candidate) else { continue };
        if seen.insert(real_path.clone())
            && let Ok(jdk) = JavaHome::at(&real_path)
        {
            jdks.push(jdk);
        }
    }
    jdks.sort_by_key(|jdk| (jdk.is_early_access(), !jdk.version.is_lts(), Reverse(jdk.version)));
    jdks
}

fn on_path() -> Vec<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&search_path).filter_map(|folder| jdk_of_java_in(&folder)).collect()
}

/// If the folder has a `java`, or a link to one, this returns the JDK in whose `bin` that program is.
fn jdk_of_java_in(folder: &Path) -> Option<PathBuf> {
    let java = dunce::canonicalize(folder.join("java").with_extension(env::consts::EXE_EXTENSION)).ok()?;
    let bin = java.parent()?;
    Some(bin.parent()?.to_owned())
}
