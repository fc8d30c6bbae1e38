//! Takes a distribution's name and version from the app itself, and never from one of its libraries.

use rpack_java_files::manifest::Manifest;

use super::folder::Distribution;
use super::start::{Start, Starts};
use crate::app::start_script::Main;
use crate::jar::manifest_of;
use crate::names::JarName;
use crate::{tree, wildcards};

/// Build tools and people give such names to the folder of any app.
const COMMON_NAMES: [&str; 16] = [
    "app",
    "appassembler",
    "application",
    "bin",
    "build",
    "deps",
    "dist",
    "distribution",
    "extracted",
    "layers",
    "lib",
    "libs",
    "out",
    "quarkus-app",
    "stage",
    "target",
];

pub fn suggested_name(distribution: &Distribution, starts: &Starts) -> JarName {
    let stated = &distribution.stated;
    let mut suggested = match &starts.main {
        Start::Java { command, script: None } => match &command.main {
            Main::Jar(jar) => of_main_jar(distribution, jar),
            Main::Class(_) | Main::Module(_) => distribution.unpacked_manifest().as_ref().and_then(of_manifest),
        },
        Start::Java { .. } | Start::Script(_) => None,
    }
    .unwrap_or_else(|| JarName { name: stated.name.clone(), version: None });

    if let Some(script) = &starts.main_script_name
        && is_common(&suggested.name)
    {
        suggested.name = script.clone();
    }
    if suggested.version.is_none() {
        let mut names = [&suggested.name].into_iter().chain(&starts.main_script_name);
        suggested.version =
            stated.version.clone().or_else(|| names.find_map(|name| version_of_jar(distribution, name)));
    }
    suggested
}

fn is_common(name: &str) -> bool {
    COMMON_NAMES.iter().any(|common| name.eq_ignore_ascii_case(common))
}

/// A framework's boot jar has the framework's name. Quarkus puts the app's into its manifest, and Eclipse nowhere.
fn of_main_jar(distribution: &Distribution, path: &str) -> Option<JarName> {
    if !["", "lib"].contains(&tree::parent(path)) {
        return None;
    }
    let manifest = manifest_of(&distribution.root.join(path)).ok()?;
    let mut named = JarName::parse(tree::file_name(path));
    if named.name == "quarkus-run" || is_common(&named.name) {
        return of_manifest(&manifest);
    }
    named.version = named.version.or_else(|| version_in(&manifest));
    Some(named)
}

fn of_manifest(manifest: &Manifest) -> Option<JarName> {
    let title = manifest.get("Implementation-Title").filter(|title| !title.contains(['/', '\\']))?;
    Some(JarName { name: title, version: version_in(manifest) })
}

/// Manifests often add a commit or a date after the version.
pub fn version_in(manifest: &Manifest) -> Option<String> {
    Some(manifest.get("Implementation-Version")?.split_whitespace().next()?.to_owned())
}

/// Returns the version of the jar that has the app's name. sbt puts the maker's name and a dot before that.
fn version_of_jar(distribution: &Distribution, app_name: &str) -> Option<String> {
    let with_maker = format!(".{}", app_name.to_lowercase());
    for pattern in ["*.jar", "lib/*.jar", "repo/**/*.jar"] {
        for jar in wildcards::find(&distribution.root, pattern) {
            let named = JarName::parse(&jar.file_name()?.to_string_lossy());
            if named.name.eq_ignore_ascii_case(app_name) || named.name.to_lowercase().ends_with(&with_maker) {
                return named.version.or_else(|| version_in(&manifest_of(&jar).ok()?));
            }
        }
    }
    None
}
