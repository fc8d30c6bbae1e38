//! Finds the app in a folder: a Maven or Gradle project that has been built, or a distribution.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::manifest::Manifest;

use crate::error::fail;
use crate::jar::Jar;
use crate::names::JarName;
use crate::wildcards;

/// The patterns for where jars may be, with the most trusted group first. The first group with an app decides.
const PATTERN_GROUPS: [&[&str]; 4] = [
    &["target/*.[jw]ar", "build/libs/*.[jw]ar", "build/install/*/lib/*.jar"],
    &["*.jar", "lib/*.jar"],
    &["*/target/*.[jw]ar", "*/build/libs/*.[jw]ar", "*/build/install/*/lib/*.jar"],
    &["*/*.jar"],
];
/// A build may copy the dependencies of a jar into one of these folders beside it.
const DEPENDENCY_FOLDERS: [&str; 3] = ["lib", "libs", "dependency"];
/// A jar with one of these in its name is made along with the app, but is not the app.
const BY_PRODUCT_MARKS: [&str; 4] = ["-sources.", "-javadoc.", "-tests.", "-plain."];
/// A jar with one of these in its name holds its dependencies.
const FAT_JAR_MARKS: [&str; 5] = ["-all.", "-jar-with-dependencies.", "-shaded.", "-fat.", "-uber."];
/// A distribution has its jars in a folder of this name.
const DISTRIBUTION_JARS: &str = "lib";
/// A distribution has its start scripts here, seen from its jars.
const DISTRIBUTION_SCRIPTS: &str = "../bin";
/// A file of this size or more is a program, and no start script.
const SCRIPT_SIZE_LIMIT: u64 = 64 << 10;

pub struct Found {
    pub jar: PathBuf,
    /// The main class that the user or a start script names. With `None`, the manifest's counts.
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

/// Returns the one app in a folder. With `main_class`, only a jar that has that class counts.
pub fn in_folder(folder: &Path, main_class: Option<&str>) -> Result<Found> {
    let project = project_name(folder)?;
    for patterns in PATTERN_GROUPS {
        let mut jars: Vec<PathBuf> = patterns.iter().flat_map(|pattern| wildcards::find(folder, pattern)).collect();
        jars.retain(|jar| !is_by_product(jar));
        let mut apps: Vec<Found> = jars.par_iter().filter_map(|jar| as_app(jar, main_class)).collect();
        keep_likeliest(&mut apps, &project);
        if apps.len() > 1 {
            fail!("{} holds several apps:{}", folder.display(), as_lines(apps.iter().map(|app| &app.jar));
                  "name the jar to pack, or its class with --main-class");
        }
        if let Some(app) = apps.pop() {
            return Ok(app);
        }
    }
    fail!("there is no jar with {} in {}", main_class.unwrap_or("a Main-Class"), folder.display();
          "{}", hint_for_no_app(folder))
}

/// Returns the name of the folder without a version. For a distribution's `lib`, it is that of the folder above.
fn project_name(folder: &Path) -> Result<String> {
    let mut project = dunce::canonicalize(folder)?;
    if project.ends_with(DISTRIBUTION_JARS) {
        project.pop();
    }
    Ok(JarName::parse(&format!("{}.jar", file_name(&project))).name)
}

fn keep_likeliest(apps: &mut Vec<Found>, project: &str) {
    prefer(apps, |app| is_fat_jar(&app.jar));
    prefer(apps, |app| app.main_class.is_some() && !app.libraries.is_empty());
    // Libraries often have a Main-Class too, but not the distribution's name.
    prefer(apps, |app| !app.libraries.is_empty() && JarName::parse(&file_name(&app.jar)).name == project);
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
    let folder = path.parent()?;
    // The `.` makes an empty path the present folder.
    let is_distribution = dunce::canonicalize(folder.join(".")).ok()?.ends_with(DISTRIBUTION_JARS);

    let has_class = |class: &str| jar.find(&class_entry(class)).is_some();
    let main_class = match wanted_class {
        Some(class) if has_class(class) => Some(class.to_owned()),
        Some(_) => return None,
        None if is_distribution => {
            classes_in_scripts(&folder.join(DISTRIBUTION_SCRIPTS)).into_iter().find(|class| has_class(class))
        }
        None => None,
    };
    if main_class.is_none() && manifest.get("Main-Class").is_none() {
        return None;
    }
    let libraries = if is_distribution { vec![folder.to_owned()] } else { dependency_folders(path, &manifest) };
    Some(Found { jar: path.to_owned(), main_class, libraries })
}

/// A jar that names its dependencies, or holds them, needs no folder of them.
fn dependency_folders(jar: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    if manifest.get("Class-Path").is_some() || is_fat_jar(jar) {
        return Vec::new();
    }
    DEPENDENCY_FOLDERS.iter().map(|name| jar.with_file_name(name)).filter(|folder| folder.is_dir()).collect()
}

/// Returns the words in a distribution's start scripts that may be its main class.
fn classes_in_scripts(folder: &Path) -> Vec<String> {
    let mut text = String::new();
    for script in wildcards::find(folder, "*") {
        if script.metadata().is_ok_and(|file| file.len() < SCRIPT_SIZE_LIMIT)
            && let Ok(content) = fs_err::read_to_string(script)
        {
            text += &content;
        }
    }
    let words = text.split(|letter: char| letter.is_whitespace() || letter == '"' || letter == '\'');
    words.filter(|word| looks_like_class(word)).map(str::to_owned).collect()
}

fn looks_like_class(word: &str) -> bool {
    let Some((_package, name)) = word.rsplit_once('.') else { return false };
    !word.starts_with('-') && name.starts_with(char::is_uppercase)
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

fn as_lines<'a>(jars: impl IntoIterator<Item = &'a PathBuf>) -> String {
    jars.into_iter().map(|jar| format!("\n  {}", jar.display())).collect()
}
