//! Which files of an app are configuration: its user may edit them, and an upgrade keeps the edits.

use std::collections::BTreeSet;

use anyhow::Result;
use rpack_stub::settings::PRIVATE_DIR;

use crate::error::misuse;
use crate::layout::Package;
use crate::tree;

/// At any depth. The upgrade code in `msi-actions` knows these names too.
pub const FOLDER_NAMES: [&str; 3] = ["conf", "config", "etc"];
const RUNTIME: &str = "jre";
/// Many apps have a Java package named `config`.
const CODE_EXTENSIONS: [&str; 2] = ["class", "jar"];

/// The launchers' options files, the files in [`FOLDER_NAMES`], and what `--config` names. Paths are
/// as in the package's tree. Fails if `--config` names nothing.
pub fn files(package: &Package<'_>) -> Result<BTreeSet<String>> {
    let named: Vec<String> = package.request.config.iter().map(|typed| check(package, typed)).collect::<Result<_>>()?;
    let options_files: Vec<String> =
        package.launchers.iter().map(|launcher| launcher.settings.options_file_name()).collect();
    let home = package.shape.in_home("");

    let mut files = BTreeSet::new();
    for path in package.tree.files.keys() {
        let Some(from_home) = below(path, &home) else { continue };
        if is_rpacks_own(package, from_home) {
            continue;
        }
        let is_config = if is_within(from_home, RUNTIME) {
            named.iter().any(|name| is_within(name, RUNTIME) && is_within(from_home, name))
        } else {
            is_in_config_folder(from_home) || named.iter().chain(&options_files).any(|name| is_within(from_home, name))
        };
        if is_config {
            files.insert(path.clone());
        }
    }
    Ok(files)
}

/// Returns the path from the app's home.
fn check(package: &Package<'_>, typed: &str) -> Result<String> {
    let portable = typed.replace('\\', "/");
    let path = match tree::normalize(&portable) {
        Some(path) if !portable.starts_with('/') && !typed.is_empty() => path,
        _ => misuse!("--config {typed} is not a path in the app"; "give it from the app's folder, as in lib/app.ini"),
    };
    if is_rpacks_own(package, &path) {
        misuse!("--config {typed} names a part of the launcher, which each upgrade must replace";
                "leave it out; the app's user can set JVM options in the .vmoptions file");
    }
    let all_paths = || package.tree.files.keys().map(String::as_str).chain(package.tree.folders());
    let in_tree = package.shape.in_home(&path);
    if path.is_empty() || all_paths().any(|present| present == in_tree) {
        return Ok(path);
    }

    let (home, ending) = (package.shape.in_home(""), format!("/{}", tree::file_name(&path)));
    let hint = match all_paths().filter_map(|present| below(present, &home)).find(|present| present.ends_with(&ending))
    {
        Some(namesake) => format!("the path is from the app's folder, which has {namesake}"),
        None => "the path is from the app's folder; --include puts a file there".to_owned(),
    };
    misuse!("--config {typed} names nothing in the app for {}", package.request.target; "{hint}")
}

fn is_rpacks_own(package: &Package<'_>, from_home: &str) -> bool {
    let is_launcher = |path: &str| {
        let console_twin = from_home.strip_suffix("-console.exe");
        from_home == path || console_twin.is_some_and(|stem| path.strip_suffix(".exe") == Some(stem))
    };
    is_within(from_home, PRIVATE_DIR) || package.launchers.iter().any(|launcher| is_launcher(&launcher.path))
}

fn is_in_config_folder(path: &str) -> bool {
    let is_config_name = |folder: &str| FOLDER_NAMES.iter().any(|name| folder.eq_ignore_ascii_case(name));
    tree::parent(path).split('/').any(is_config_name) && !tree::has_extension(path, &CODE_EXTENSIONS)
}

/// Whether `path` is `place`, or lies below it.
fn is_within(path: &str, place: &str) -> bool {
    path == place || below(path, place).is_some()
}

fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return Some(path);
    }
    path.strip_prefix(folder)?.strip_prefix('/')
}
