//! Finds the JDKs on this machine, where installers and version managers put them.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use glob::{MatchOptions, Pattern};

use super::java_home::JavaHome;
use super::store;

/// A folder, the variable that moves it, and where the JDKs are in it. `~` is the user's home.
const PLACES: &[(&str, Option<&str>, &[&str])] = &[
    ("/usr", None, &["lib/jvm/*", "lib64/jvm/*", "java/*", "local/*jdk*", "local/java/*"]),
    ("/opt", None, &["java/*", "*jdk*", "*jre*", "graalvm*", "*corretto*", "zulu*", "ibm/*semeru*"]),
    ("/Library/Java/JavaVirtualMachines", None, &["*"]),
    ("/opt/local/Library/Java/JavaVirtualMachines", None, &["*"]),
    ("/opt/homebrew", Some("HOMEBREW_PREFIX"), HOMEBREW),
    ("/usr/local", None, HOMEBREW),
    ("/home/linuxbrew/.linuxbrew", None, HOMEBREW),
    ("C:/Program Files", Some("ProgramFiles"), WINDOWS_PROGRAMS),
    ("~/AppData/Local", Some("LOCALAPPDATA"), &["Programs/*/*jdk*", "Programs/*/*jre*", "mise/installs/java/*"]),
    ("~/scoop", Some("SCOOP"), SCOOP),
    ("C:/ProgramData/scoop", Some("SCOOP_GLOBAL"), SCOOP),
    ("~/.asdf", Some("ASDF_DATA_DIR"), &["installs/java/*"]),
    ("~/.sdkman", Some("SDKMAN_DIR"), &["candidates/java/*"]),
    ("~/.local/share/mise", Some("MISE_DATA_DIR"), &["installs/java/*"]),
    ("~/.gradle", Some("GRADLE_USER_HOME"), &["jdks/*", "jdks/*/*"]),
    ("~/.jabba", Some("JABBA_HOME"), &["jdk/*"]),
    ("~/.jbang", Some("JBANG_DIR"), &["cache/jdks/*"]),
    ("~/.jenv", Some("JENV_ROOT"), &["versions/*"]),
    ("~", None, &[".jdks/*", ".m2/jdks/*", "Library/Java/JavaVirtualMachines/*"]),
    ("/opt/hostedtoolcache", Some("RUNNER_TOOL_CACHE"), &["Java_*/*/*"]),
];
const HOMEBREW: &[&str] = &["opt/openjdk*/libexec/openjdk.jdk", "opt/openjdk*/libexec"];
const SCOOP: &[&str] = &["apps/*/current"];
const WINDOWS_PROGRAMS: &[&str] = &["*/*jdk*", "*/*jre*", "*/*graalvm*", "Java/*", "Zulu/*", "SapMachine/*/*"];

/// The best first: long-term releases before others, early-access builds last, and else the newest.
pub fn all() -> Vec<JavaHome> {
    let folders = in_usual_places().into_iter().chain(on_path()).chain(store::downloaded());
    let mut seen = BTreeSet::new();
    let distinct =
        folders.filter_map(|folder| dunce::canonicalize(folder).ok()).filter(|real| seen.insert(real.clone()));
    let mut homes: Vec<JavaHome> = distinct.filter_map(|folder| JavaHome::at(&folder).ok()).collect();
    homes.sort_by_key(|home| std::cmp::Reverse((!home.is_early_access(), home.version.is_lts(), home.version)));
    homes
}

fn in_usual_places() -> Vec<PathBuf> {
    // Vendors write both `jdk-21` and `LibericaJDK-21`.
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    let mut folders = Vec::new();
    for (usual, variable, patterns) in PLACES {
        let usual = match usual.strip_prefix('~') {
            Some(rest) => env::home_dir().map(|home| home.join(rest.trim_start_matches('/'))),
            None => Some(PathBuf::from(usual)),
        };
        let moved = variable.and_then(env::var_os).map(PathBuf::from);
        // Another system's paths would be relative here, and so lead into the working directory.
        for root in moved.into_iter().chain(usual).filter(|root| root.is_absolute()) {
            let root = Pattern::escape(&root.to_string_lossy());
            for pattern in *patterns {
                folders.extend(glob::glob_with(&format!("{root}/{pattern}"), options).into_iter().flatten().flatten());
            }
        }
    }
    folders
}

fn on_path() -> Vec<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let home_of = |folder: PathBuf| {
        let java = dunce::canonicalize(folder.join("java").with_extension(env::consts::EXE_EXTENSION)).ok()?;
        Some(java.parent()?.parent()?.to_owned())
    };
    env::split_paths(&search_path).filter_map(home_of).collect()
}
