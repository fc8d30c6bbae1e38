//! Knows the layouts of the frameworks whose code finds the rest of the app from its own place.

use std::path::{Path, PathBuf};

use rpack_java_files::manifest::MAIN_CLASS;

use super::folder::{MainCode, manifest_in};
use crate::app::spring_boot;
use crate::jar::manifest_of;
use crate::{tree, wildcards};

/// A jar that only starts the other jars of its layout.
struct BootJar {
    main_class: &'static str,
    /// The pattern for its path from the layout's root.
    pattern: &'static str,
}

const BOOT_JARS: [BootJar; 2] = [
    BootJar { main_class: "io.quarkus.bootstrap.runner.QuarkusEntryPoint", pattern: "quarkus-run.jar" },
    BootJar { main_class: "org.eclipse.equinox.launcher.Main", pattern: "plugins/org.eclipse.equinox.launcher_*.jar" },
];

/// Build tools split an app into folders for the layers of an image, which puts them together again. Each row has the
/// folders of one tool, and where each belongs. The first must be there.
const LAYERS: [&[(&str, &str)]; 2] = [
    // These are Spring Boot's.
    &[("application", ""), ("dependencies", ""), ("snapshot-dependencies", ""), ("spring-boot-loader", "")],
    // These are Micronaut's.
    &[("app", ""), ("libs", "libs"), ("snapshot_libs", "libs"), ("project_libs", "libs"), ("resources", "resources")],
];

/// Returns what starts the layout in `root`, if that is a framework's.
pub fn main_code(root: &Path) -> Option<MainCode> {
    for boot_jar in BOOT_JARS {
        // Of several versions, the last is the newest.
        if let Some(jar) = wildcards::find(root, boot_jar.pattern).pop() {
            return Some(MainCode::jar(tree::portable(jar.strip_prefix(root).ok()?).ok()?));
        }
    }
    // A Spring Boot jar that was unpacked starts with its folder as the class path.
    let manifest = manifest_in(root)?;
    spring_boot::start_class(&manifest)?;
    Some(MainCode { class_path: vec![String::new()], class: Some(manifest.get(MAIN_CLASS)?) })
}

/// Returns the root of the layout that `jar` starts, if it is a framework's boot jar and lies in its place.
pub fn root_of_boot_jar(jar: &Path) -> Option<PathBuf> {
    let main_class = manifest_of(jar).ok()?.get(MAIN_CLASS)?;
    let boot_jar = BOOT_JARS.iter().find(|boot_jar| boot_jar.main_class == main_class)?;
    let folder = jar.parent()?;
    match tree::parent(boot_jar.pattern) {
        "" => Some(folder.to_owned()),
        own_folder if dunce::canonicalize(folder.join(".")).ok()?.ends_with(own_folder) => Some(folder.join("..")),
        _ => None,
    }
}

/// Whether this main class is a framework's own, and so says nothing of the app.
pub fn is_boot_class(class: &str) -> bool {
    BOOT_JARS.iter().any(|boot_jar| boot_jar.main_class == class)
}

/// Returns each layer in `folder` with where it belongs, or nothing if the folder holds no layers.
pub fn layers(folder: &Path) -> Vec<(PathBuf, &'static str)> {
    // A folder that has jars of its own merely has subfolders of these names.
    if !wildcards::find(folder, "*.jar").is_empty() {
        return Vec::new();
    }
    for layers in LAYERS {
        let present: Vec<_> =
            layers.iter().map(|&(name, place)| (folder.join(name), place)).filter(|(path, _)| path.is_dir()).collect();
        let (app_layer, _) = layers[0];
        if present.len() > 1 && holds_an_app(&folder.join(app_layer)) {
            return present;
        }
    }
    Vec::new()
}

fn holds_an_app(layer: &Path) -> bool {
    !wildcards::find(layer, "*.jar").is_empty() || manifest_in(layer).is_some()
}
