//! Tells what the user means by a path: a distribution, or a jar that is packed alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rpack_java_files::manifest::MAIN_CLASS;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::folder::{Distribution, MainCode};
use super::frameworks;
use super::unpacked::Unpacked;
use crate::app::discover::{self, Found};
use crate::error::fail;
use crate::jar::manifest_of;
use crate::names::JarName;
use crate::{tree, wildcards};

const ARCHIVE_ENDINGS: [&str; 4] = [".zip", ".tar", ".tar.gz", ".tgz"];
/// Build tools leave distributions in these folders of a project.
const BUILT_FOLDERS: [&str; 5] =
    ["build/install/*", "build/quarkus-app", "target/quarkus-app", "target/appassembler", "target/universal/stage"];
/// These count only in a project that has no other app. Each is enough by itself, so the first that matches decides.
const OTHER_BUILD_OUTPUT: [&str; 6] = [
    "build/distributions/*.zip",
    "build/distributions/*.tar",
    "build/docker/main/layers",
    "target/universal/*.zip",
    "target/*-bin.zip",
    "target/*-bin.tar.gz",
];
/// A folder with one of these is where an app is made, and holds much that must not ship.
const PROJECT_FILES: [&str; 8] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "build.sbt", "build.xml", "rpack.toml", "src", ".git"];
/// A distribution has a jar within this many levels.
const DEEPEST_JAR: usize = 6;

pub enum Located {
    Distribution(Distribution),
    Jar(Found),
}

/// `main_class` is the one that the user named.
pub fn locate(path: &Path, main_class: Option<&str>, unpacked: &mut Unpacked) -> Result<Located> {
    if path.is_dir() {
        return in_folder(path, main_class, unpacked);
    }
    if let Some(stem) = archive_stem(path) {
        let scratch = unpacked.archive(path)?;
        let mut distribution = in_scratch(scratch, path, main_class)?;
        // The folder in an archive lacks additions such as `-bin`, but may lack the version too.
        if distribution.stated.version.is_none() {
            distribution.stated = JarName::of_folder(&stem);
        }
        return Ok(Located::Distribution(distribution));
    }
    alone_or_in_layout(Found { jar: path.to_owned(), main_class: None, libraries: Vec::new() })
}

/// Returns the file's name without its ending, unless it is no archive. A zip that `java -jar` can start is a jar.
fn archive_stem(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let ending = ARCHIVE_ENDINGS.iter().find(|ending| name.to_ascii_lowercase().ends_with(*ending))?;
    if !path.is_file() || manifest_of(path).is_ok_and(|manifest| manifest.get(MAIN_CLASS).is_some()) {
        return None;
    }
    Some(name[..name.len() - ending.len()].to_owned())
}

fn alone_or_in_layout(found: Found) -> Result<Located> {
    let Some(root) = frameworks::root_of_boot_jar(&found.jar) else { return Ok(Located::Jar(found)) };
    let mut distribution = Distribution::at(&root)?;
    distribution.main = Some(main_code_of(&found, &distribution.root)?);
    // The user has chosen the jar over any script.
    distribution.scripts.clear();
    Ok(Located::Distribution(distribution))
}

fn in_folder(folder: &Path, main_class: Option<&str>, unpacked: &mut Unpacked) -> Result<Located> {
    if let Some(built) = built_folder(folder, "")? {
        return Ok(Located::Distribution(whole(&built, main_class)?));
    }
    if let Some(found) = discover::in_build_output(folder, main_class)? {
        return alone_or_in_layout(found);
    }
    let layers = frameworks::layers(folder);
    if !layers.is_empty() {
        let mut distribution = in_scratch(unpacked.layers(folder, &layers)?, folder, main_class)?;
        distribution.stated = Distribution::at(folder)?.stated;
        return Ok(Located::Distribution(distribution));
    }
    if let Some(root) = root_with_a_start(folder)? {
        return Ok(Located::Distribution(whole(&root, main_class)?));
    }
    if let Some(found) = discover::among_own_jars(folder, main_class)? {
        if is_project(folder) {
            return alone_or_in_layout(found);
        }
        return Ok(Located::Distribution(whole(folder, main_class)?));
    }

    if let Some(built) = built_folder(folder, "*/")? {
        return Ok(Located::Distribution(whole(&built, main_class)?));
    }
    if let Some(only) = only_subfolder(folder)
        && let Some(root) = root_with_a_start(&only)?
    {
        return Ok(Located::Distribution(whole(&root, main_class)?));
    }
    if let Some(found) = discover::in_subfolders(folder, main_class)? {
        return alone_or_in_layout(found);
    }
    for pattern in OTHER_BUILD_OUTPUT {
        if let Some(output) = only_one(folder, wildcards::find(folder, pattern))? {
            return locate(&output, main_class, unpacked);
        }
    }
    discover::refuse(folder, main_class)
}

/// Returns the distribution that a build has left in the project, or with `prefix` in one of its subprojects.
fn built_folder(project: &Path, prefix: &str) -> Result<Option<PathBuf>> {
    let mut folders: Vec<PathBuf> =
        BUILT_FOLDERS.iter().flat_map(|pattern| wildcards::find(project, &format!("{prefix}{pattern}"))).collect();
    folders.retain(|folder| folder.is_dir() && has_a_jar(folder));
    only_one(project, folders)
}

fn only_one(folder: &Path, mut apps: Vec<PathBuf>) -> Result<Option<PathBuf>> {
    if apps.len() > 1 {
        fail!("{} holds several apps:{}", folder.display(), discover::as_lines(&apps); "name the one to pack");
    }
    Ok(apps.pop())
}

/// Returns the root of the distribution if `folder` is one by its scripts or by a framework's layout.
fn root_with_a_start(folder: &Path) -> Result<Option<PathBuf>> {
    if frameworks::main_code(folder).is_some() {
        return Ok(Some(folder.to_owned()));
    }
    let candidate = Distribution::at(folder)?;
    // A project's scripts at its top build or test it.
    let is_start_script = |path: &String| path.contains('/') || !is_project(folder);
    if candidate.scripts.iter().flat_map(|script| script.paths()).any(is_start_script) && has_a_jar(folder) {
        return Ok(Some(folder.to_owned()));
    }
    // People also name the folder of a distribution's jars.
    let parent = folder.join("..");
    if candidate.root.ends_with(discover::JARS_FOLDER) && parent.join("bin").is_dir() && !is_project(&parent) {
        return root_with_a_start(&parent);
    }
    Ok(None)
}

fn is_project(folder: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| folder.join(name).exists())
}

/// The jars of a build's wrapper do not count.
fn has_a_jar(folder: &Path) -> bool {
    let mut files = WalkDir::new(folder).max_depth(DEEPEST_JAR).follow_links(true).into_iter().flatten();
    files.any(|file| {
        let name = file.file_name().to_string_lossy();
        tree::has_extension(&name, &["jar", "war"]) && !name.ends_with("-wrapper.jar")
    })
}

fn only_subfolder(folder: &Path) -> Option<PathBuf> {
    match wildcards::find(folder, "*").as_slice() {
        [only] if only.is_dir() => Some(only.clone()),
        _ => None,
    }
}

/// Opens what rpack has put into `scratch` from `source`. An archive often has one folder around everything.
fn in_scratch(scratch: Arc<TempDir>, source: &Path, main_class: Option<&str>) -> Result<Distribution> {
    let mut root = scratch.path().to_owned();
    if let Some(only) = only_subfolder(&root)
        && !only.ends_with(discover::JARS_FOLDER)
    {
        root = only;
    }
    let mut distribution = whole(&root, main_class)?;
    distribution.shown = source.display().to_string();
    if root == scratch.path() {
        distribution.stated.version = None;
    }
    distribution.scratch = Some(scratch);
    Ok(distribution)
}

/// Opens a folder that is to ship whole, and finds what could start it if no script does.
fn whole(folder: &Path, main_class: Option<&str>) -> Result<Distribution> {
    let mut distribution = Distribution::at(folder)?;
    let root = &distribution.root;
    distribution.main = frameworks::main_code(root);
    if distribution.main.is_some() {
        return Ok(distribution);
    }
    let found = match discover::among_own_jars(root, main_class) {
        Ok(found) => found,
        // A script needs no choice among the jars.
        Err(_) if !distribution.scripts.is_empty() && main_class.is_none() => None,
        Err(error) => return Err(error),
    };
    if let Some(found) = found {
        distribution.main = Some(main_code_of(&found, root)?);
    }
    Ok(distribution)
}

fn main_code_of(found: &Found, root: &Path) -> Result<MainCode> {
    let mut jars = vec![found.jar.clone()];
    jars.extend(found.libraries.iter().flat_map(|folder| wildcards::find(folder, "*.jar")));
    let mut class_path = Vec::new();
    for jar in jars {
        // The jar itself may be a link that leads elsewhere.
        let folder = dunce::canonicalize(jar.with_file_name("."))?;
        let path = tree::portable(&folder.strip_prefix(root)?.join(jar.file_name().unwrap_or_default()))?;
        if !class_path.contains(&path) {
            class_path.push(path);
        }
    }
    Ok(MainCode { class_path, class: found.main_class.clone() })
}
