//! Finds the app's jar in a folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::manifest::{MAIN_CLASS, Manifest};

use super::spring_boot;
use crate::error::fail;
use crate::jar::Jar;
use crate::names::JarName;
use crate::wildcards;

const BUILD_OUTPUT: [&str; 2] = ["target/*.[jw]ar", "build/libs/*.[jw]ar"];
const OWN_JARS: [&str; 2] = ["*.[jw]ar", "lib/*.jar"];
const BUILD_OUTPUT_OF_SUBPROJECTS: [&str; 2] = ["*/target/*.[jw]ar", "*/build/libs/*.[jw]ar"];
const JARS_IN_SUBFOLDERS: [&str; 1] = ["*/*.jar"];
/// A build may copy the dependencies of a jar into one of these folders beside it.
const DEPENDENCY_FOLDERS: [&str; 3] = ["lib", "libs", "dependency"];
/// A jar with one of these in its name is made along with the app, but is not the app.
const BY_PRODUCT_MARKS: [&str; 4] = ["-sources.", "-javadoc.", "-tests.", "-plain."];
/// A jar with one of these in its name holds its dependencies.
const FAT_JAR_MARKS: [&str; 5] = ["-all.", "-jar-with-dependencies.", "-shaded.", "-fat.", "-uber."];
/// A folder of this name holds an app's jar together with those of its libraries.
pub const JARS_FOLDER: &str = "lib";

pub struct Found {
    pub jar: PathBuf,
    /// The main class that the user names. With `None`, the manifest's counts.
    pub main_class: Option<String>,
    /// The app needs the jars in these folders.
    pub libraries: Vec<PathBuf>,
}

/// Returns the one jar that a path with wildcards matches.
pub fn by_pattern(pattern: &Path) -> Result<PathBuf> {
    let mut jars = wildcards::find(Path::new(""), &pattern.to_string_lossy());
    if jars.len() > 1 {
        jars.retain(|jar| !is_by_product(jar));
    }
    if jars.len() > 1 {
        fail!("several files match {}:{}", pattern.display(), as_lines(&jars);
              "remove old builds, or make the pattern narrower");
    }
    let Some(jar) = jars.pop() else {
        fail!("no file matches {}", pattern.display(); "build the app first");
    };
    Ok(jar)
}

// With a `main_class`, each of these searches takes only a jar that has that class.

/// Searches where Maven and Gradle leave the jar of the project in `folder`.
pub fn in_build_output(folder: &Path, main_class: Option<&str>) -> Result<Option<Found>> {
    only_app(folder, candidates(folder, &BUILD_OUTPUT, main_class))
}

/// Searches the folder itself, and its `lib`.
pub fn among_own_jars(folder: &Path, main_class: Option<&str>) -> Result<Option<Found>> {
    let mut apps = candidates(folder, &OWN_JARS, main_class);
    let project = project_name(folder)?;
    apps.retain(|app| !is_in_jars_folder(&app.jar) || !may_be_a_library(app, &project));
    only_app(folder, apps)
}

pub fn in_subfolders(folder: &Path, main_class: Option<&str>) -> Result<Option<Found>> {
    if let Some(app) = only_app(folder, candidates(folder, &BUILD_OUTPUT_OF_SUBPROJECTS, main_class))? {
        return Ok(Some(app));
    }
    let mut apps = candidates(folder, &JARS_IN_SUBFOLDERS, main_class);
    let project = project_name(folder)?;
    apps.retain(|app| !may_be_a_library(app, &project));
    only_app(folder, apps)
}

/// Returns the error for a folder in which no search has found an app.
pub fn refuse<T>(folder: &Path, main_class: Option<&str>) -> Result<T> {
    let libraries = candidates(folder, &JARS_IN_SUBFOLDERS, main_class);
    if !libraries.is_empty() {
        fail!("{} has no start script, and these jars with a Main-Class may be its libraries:{}",
              folder.display(), as_lines(libraries.iter().map(|library| &library.jar));
              "name the app's class with --main-class, or pack its jar");
    }
    fail!("there is no jar with {} in {}", main_class.unwrap_or("a Main-Class"), folder.display();
          "{}", hint_for_no_app(folder))
}

fn candidates(folder: &Path, patterns: &[&str], main_class: Option<&str>) -> Vec<Found> {
    let mut jars: Vec<PathBuf> = patterns.iter().flat_map(|pattern| wildcards::find(folder, pattern)).collect();
    jars.retain(|jar| !is_by_product(jar));
    jars.par_iter().filter_map(|jar| as_app(jar, main_class)).collect()
}

fn only_app(folder: &Path, mut apps: Vec<Found>) -> Result<Option<Found>> {
    let project = project_name(folder)?;
    prefer(&mut apps, |app| is_fat_jar(&app.jar));
    prefer(&mut apps, |app| !app.libraries.is_empty() && has_name(&app.jar, &project));
    if apps.len() > 1 {
        fail!("{} holds several apps:{}", folder.display(), as_lines(apps.iter().map(|app| &app.jar));
              "name the jar to pack, or its class with --main-class");
    }
    Ok(apps.pop())
}

/// Libraries often have a Main-Class too. So among other jars, only the one with the project's name is the app.
fn may_be_a_library(app: &Found, project: &str) -> bool {
    let is_alone = wildcards::find(&app.jar.with_file_name(""), "*.jar").len() == 1;
    app.main_class.is_none() && !is_alone && !has_name(&app.jar, project) && !is_fat_jar(&app.jar)
}

fn has_name(jar: &Path, project: &str) -> bool {
    JarName::parse(&file_name(jar)).name.eq_ignore_ascii_case(project)
}

fn is_in_jars_folder(jar: &Path) -> bool {
    // The `.` makes an empty path the present folder.
    dunce::canonicalize(jar.with_file_name(".")).is_ok_and(|folder| folder.ends_with(JARS_FOLDER))
}

/// Returns the name of the folder without a version. For a `lib` folder, it is that of the folder above.
fn project_name(folder: &Path) -> Result<String> {
    let mut project = dunce::canonicalize(folder)?;
    if project.ends_with(JARS_FOLDER) {
        project.pop();
    }
    Ok(JarName::of_folder(&file_name(&project)).name)
}

/// Keeps only the preferred apps, unless none would be left.
fn prefer(apps: &mut Vec<Found>, is_preferred: impl Fn(&Found) -> bool) {
    if apps.iter().any(&is_preferred) {
        apps.retain(is_preferred);
    }
}

fn hint_for_no_app(folder: &Path) -> &'static str {
    let has = |file: &str| folder.join(file).exists();
    if has("pom.xml") {
        "build it first, with `mvn package`; if its jar has no Main-Class, pass --main-class"
    } else if has("build.gradle") || has("build.gradle.kts") {
        "build it first, with `gradle installDist` or `gradle build`"
    } else {
        "name the jar to pack, or pass --main-class"
    }
}

/// Returns `None` if the jar cannot be read, or has nothing to start.
fn as_app(path: &Path, wanted_class: Option<&str>) -> Option<Found> {
    let jar = Jar::open(path).ok()?;
    let manifest = jar.manifest().ok()?;
    let can_start = match wanted_class {
        Some(class) => jar.find(&class_entry(class.trim())).is_some(),
        None => manifest.get(MAIN_CLASS).is_some(),
    };
    if !can_start {
        return None;
    }
    let libraries =
        if is_in_jars_folder(path) { vec![path.with_file_name("")] } else { dependency_folders(path, &manifest) };
    Some(Found { jar: path.to_owned(), main_class: wanted_class.map(str::to_owned), libraries })
}

/// A jar that names its dependencies, or holds them, needs no folder of them.
fn dependency_folders(jar: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    if manifest.get("Class-Path").is_some() || is_fat_jar(jar) || spring_boot::start_class(manifest).is_some() {
        return Vec::new();
    }
    DEPENDENCY_FOLDERS.iter().map(|name| jar.with_file_name(name)).filter(|folder| folder.is_dir()).collect()
}

/// Returns the name that a class has as an entry of a jar.
pub(super) fn class_entry(class: &str) -> String {
    format!("{}.class", class.replace('.', "/"))
}

/// Maven's Shade plug-in keeps the jar that it replaces as `original-*`.
fn is_by_product(jar: &Path) -> bool {
    let name = file_name(jar);
    name.starts_with("original-") || BY_PRODUCT_MARKS.iter().any(|mark| name.contains(mark))
}

fn is_fat_jar(jar: &Path) -> bool {
    let name = file_name(jar);
    FAT_JAR_MARKS.iter().any(|mark| name.contains(mark))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn as_lines<'a>(jars: impl IntoIterator<Item = &'a PathBuf>) -> String {
    jars.into_iter().map(|jar| format!("\n  {}", jar.display())).collect()
}
