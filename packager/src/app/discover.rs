//! Finds the app in a folder: a Maven or Gradle project that has been built, or a distribution.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use crate::app;
use crate::error::fail;
use crate::jar::Jar;
use crate::names::JarName;
use crate::wildcards;
use rpack_java_files::class_file::ModuleInfo;

/// Where jars may be, in the order of trust. The first place with an app decides.
const PLACES: [&[&str]; 4] = [
    &["target/*.[jw]ar", "build/libs/*.[jw]ar", "build/install/*/lib/*.jar"],
    &["*.jar", "lib/*.jar"],
    &["*/target/*.[jw]ar", "*/build/libs/*.[jw]ar", "*/build/install/*/lib/*.jar"],
    &["*/*.jar"],
];
const DEPENDENCY_FOLDERS: [&str; 3] = ["lib", "libs", "dependency"];
const BY_PRODUCTS: [&str; 4] = ["-sources.", "-javadoc.", "-tests.", "-plain."];
const WITH_DEPENDENCIES: [&str; 5] = ["-all.", "-jar-with-dependencies.", "-shaded.", "-fat.", "-uber."];

#[derive(Clone)]
pub struct Found {
    pub jar: PathBuf,
    /// If the manifest has none, or a start script names another.
    pub main_class: Option<String>,
    /// Folders whose jars it needs.
    pub libraries: Vec<PathBuf>,
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The one jar that a path with wildcards matches.
pub fn by_pattern(pattern: &Path) -> Result<PathBuf> {
    let jars = wildcards::find(Path::new(""), &pattern.to_string_lossy());
    let apps: Vec<&PathBuf> = jars.iter().filter(|jar| jars.len() == 1 || !is_by_product(jar)).collect();
    match apps[..] {
        [jar] => Ok(jar.clone()),
        [] => fail!("no file matches {}", pattern.display(); "build the app first"),
        _ => {
            fail!("several files match {}:{}", pattern.display(), list(&apps);
                  "remove old builds, or make the pattern narrower")
        }
    }
}

fn is_by_product(jar: &Path) -> bool {
    let name = name_of(jar);
    name.starts_with("original-") || BY_PRODUCTS.iter().any(|part| name.contains(part))
}

fn list(jars: &[&PathBuf]) -> String {
    jars.iter().map(|jar| format!("\n  {}", jar.display())).collect()
}

pub fn in_folder(folder: &Path, main_class: Option<&str>) -> Result<Found> {
    for patterns in PLACES {
        let jars: Vec<PathBuf> = patterns
            .iter()
            .flat_map(|pattern| wildcards::find(folder, pattern))
            .filter(|jar| !is_by_product(jar))
            .collect();
        let mut apps: Vec<Found> = jars.par_iter().filter_map(|jar| as_app(jar, main_class)).collect();
        let real_folder = dunce::canonicalize(folder)?;
        let project = if real_folder.ends_with("lib") {
            name_of(real_folder.parent().unwrap_or(folder))
        } else {
            name_of(&real_folder)
        };
        let preferences: [&dyn Fn(&Found) -> bool; 3] = [
            &|app| WITH_DEPENDENCIES.iter().any(|part| name_of(&app.jar).contains(part)),
            &|app| app.main_class.is_some() && !app.libraries.is_empty(),
            // Libraries often have a Main-Class too, but not the distribution's name.
            &|app| {
                !app.libraries.is_empty()
                    && JarName::parse(&name_of(&app.jar)).name == JarName::parse(&format!("{project}.jar")).name
            },
        ];
        for is_preferred in preferences {
            if apps.iter().any(is_preferred) {
                apps.retain(is_preferred);
            }
        }
        match &apps[..] {
            [] => {}
            [app] => return Ok(app.clone()),
            _ => {
                let jars: Vec<&PathBuf> = apps.iter().map(|app| &app.jar).collect();
                fail!("{} holds several apps:{}", folder.display(), list(&jars);
                      "name the jar to pack, or its class with --main-class")
            }
        }
    }
    let hint = match ["pom.xml", "build.gradle", "build.gradle.kts"].into_iter().find(|file| folder.join(file).exists())
    {
        Some("pom.xml") => "build it first, with `mvn package`; if its jar has no Main-Class, pass --main-class",
        Some(_) => "build it first, with `gradle installDist` or `gradle build`",
        None => "name the jar to pack, or pass --main-class",
    };
    fail!("there is no jar with {} in {}", main_class.unwrap_or("a Main-Class"), folder.display(); "{hint}")
}

/// `path` is a jar or a class folder.
pub fn has_class(path: &Path, class: &str) -> bool {
    let entry = format!("{}.class", class.trim().replace('.', "/"));
    path.join(&entry).is_file() || Jar::open(path).is_ok_and(|jar| jar.find(&entry).is_some())
}

/// The name that a jar or a class folder has on the module path.
pub fn module_name(path: &Path) -> Option<String> {
    if path.is_dir() {
        return Some(ModuleInfo::parse(&fs_err::read(path.join("module-info.class")).ok()?)?.name);
    }
    let jar = Jar::open(path).ok()?;
    let descriptor = jar.module_info().ok().flatten();
    app::module_name(descriptor.as_ref(), &jar.manifest().ok()?, &name_of(path))
}

fn as_app(path: &Path, main_class: Option<&str>) -> Option<Found> {
    let (jar, folder) = (Jar::open(path).ok()?, path.parent()?);
    let manifest = jar.manifest().ok()?;
    let has = |class: &str| jar.find(&format!("{}.class", class.replace('.', "/"))).is_some();
    let is_distribution = dunce::canonicalize(folder.join(".")).ok()?.ends_with("lib");
    let main_class = match main_class {
        Some(class) => Some(has(class).then(|| class.to_owned())?),
        None if is_distribution => classes_in_scripts(&folder.join("../bin")).into_iter().find(|class| has(class)),
        None => None,
    };
    main_class.clone().or_else(|| manifest.get("Main-Class"))?;
    let libraries = match is_distribution {
        true => vec![folder.to_owned()],
        false
            if manifest.get("Class-Path").is_some()
                || WITH_DEPENDENCIES.iter().any(|part| name_of(path).contains(part)) =>
        {
            Vec::new()
        }
        false => DEPENDENCY_FOLDERS.iter().map(|name| folder.join(name)).filter(|folder| folder.is_dir()).collect(),
    };
    Some(Found { jar: path.to_owned(), main_class, libraries })
}

/// A distribution's start scripts name its main class.
fn classes_in_scripts(folder: &Path) -> Vec<String> {
    let scripts = wildcards::find(folder, "*")
        .into_iter()
        .filter(|script| script.metadata().is_ok_and(|file| file.len() < 1 << 16));
    let text: String = scripts.filter_map(|script| fs_err::read_to_string(script).ok()).collect();
    let is_class = |word: &&str| {
        !word.starts_with('-') && word.rsplit_once('.').is_some_and(|(_, name)| name.starts_with(char::is_uppercase))
    };
    text.split(|letter: char| letter.is_whitespace() || "\"'".contains(letter))
        .filter(is_class)
        .map(str::to_owned)
        .collect()
}
