//! Reads from a Spring Boot jar's directory and manifest what its loader would put on the class path.

use anyhow::Result;
use rpack_java_files::jar::{Edit, Edits, VersionedName, is_signature};
use rpack_java_files::manifest::{self, CLASS_PATH, MAIN_CLASS, Manifest};

use super::obstacle::keep_nested;
use crate::app::spring_boot::{self, CLASSES_FOLDER};
use crate::jar::Jar;

const LIBRARIES_FOLDER: &str = "BOOT-INF/lib/";
const WAR_LIBRARIES_FOLDER: &str = "WEB-INF/lib/";
/// The loader moved to the second of these in Spring Boot 3.2.
const JAR_LAUNCHERS: [&str; 2] =
    ["org.springframework.boot.loader.JarLauncher", "org.springframework.boot.loader.launch.JarLauncher"];

/// Entries go by their index in the jar.
pub struct Contents {
    /// These are in the order in which the loader searches them. That is the order of the entries: it reads
    /// `classpath.idx` only in a folder, where files have no order.
    pub libraries: Vec<usize>,
    /// These turn the jar into one of the app's own classes, but for its manifest.
    pub edits: Edits<'static>,
}

/// Returns the class that the loader starts, or `None` if this is no Spring Boot jar or war with jars in it.
pub fn start_class(jar: &Jar, manifest: &Manifest) -> Option<String> {
    let class = spring_boot::start_class(manifest)?;
    let is_library = |name: &[u8]| {
        let is_in = |folder: &str| name.starts_with(folder.as_bytes());
        (is_in(LIBRARIES_FOLDER) || is_in(WAR_LIBRARIES_FOLDER)) && !name.ends_with(b"/")
    };
    if jar.names().any(is_library) { Some(class) } else { None }
}

impl Contents {
    pub fn read(jar: &Jar, manifest: &Manifest) -> Result<Self> {
        check_loader(manifest)?;
        if jar.is_signed() {
            keep_nested!("it is signed, and a changed jar would lose its signature");
        }
        let Some(classes_index) = jar.find(CLASSES_FOLDER) else {
            keep_nested!("it has no entry for the folder {CLASSES_FOLDER}, so Spring Boot would not search that");
        };

        let mut contents = Self { libraries: Vec::new(), edits: Edits::new() };
        for (index, name) in jar.names().enumerate() {
            let Ok(name) = str::from_utf8(name) else { keep_nested!("the name of an entry is not in UTF-8") };
            let own_name = name.strip_prefix(CLASSES_FOLDER);
            let is_versioned = VersionedName::parse(own_name.unwrap_or(name)).release.is_some();
            if is_versioned && manifest.is_multi_release() {
                keep_nested!("it is a multi-release jar, and Spring Boot does not read {name} as Java would");
            }
            if let Some(own_name) = own_name {
                contents.edits.insert(index, move_to_root(jar, index, own_name)?);
            } else if name.starts_with(LIBRARIES_FOLDER) {
                contents.edits.insert(index, Edit::Remove);
                if !name.ends_with('/') {
                    contents.libraries.push(index);
                }
            } else if is_signature(name.as_bytes()) {
                // This empty file only lets the loader verify signed libraries.
                contents.edits.insert(index, Edit::Remove);
            }
        }
        if contents.libraries.first().is_some_and(|&first| first < classes_index) {
            keep_nested!("its libraries come before its own classes");
        }
        Ok(contents)
    }
}

fn check_loader(manifest: &Manifest) -> Result<()> {
    let loader = manifest.get(MAIN_CLASS).unwrap_or_default();
    if !JAR_LAUNCHERS.contains(&loader.as_str()) {
        match loader.rsplit('.').next() {
            Some("WarLauncher") => keep_nested!("it is a war, from which its server reads the web app"),
            Some("PropertiesLauncher") => keep_nested!("its PropertiesLauncher chooses the class path at each launch"),
            _ => keep_nested!("its Main-Class is not Spring Boot's JarLauncher"),
        }
    }
    if manifest.get("Spring-Boot-Version").is_some_and(|version| version.starts_with("1.")) {
        keep_nested!("Spring Boot 1 finds the web resources of its libraries only through its own class loader");
    }
    if manifest.get(CLASS_PATH).is_some() {
        keep_nested!("what its {CLASS_PATH} names comes before its own classes");
    }
    Ok(())
}

/// Returns the edit for an entry of the classes folder, whose name within that is `own_name`.
fn move_to_root(jar: &Jar, index: usize, own_name: &str) -> Result<Edit<'static>> {
    if own_name.is_empty() {
        return Ok(Edit::Remove);
    }
    let is_manifest = own_name.eq_ignore_ascii_case(manifest::ENTRY);
    let at_root = if is_manifest { jar.manifest_index() } else { jar.find(own_name) };
    let Some(at_root) = at_root else {
        if own_name.starts_with('/') || own_name.starts_with("BOOT-INF/") || is_signature(own_name.as_bytes()) {
            keep_nested!("{CLASSES_FOLDER}{own_name} would get a meaning at the root of a jar");
        }
        return Ok(Edit::Rename(own_name.to_owned()));
    };
    let (own, other) = (jar.entry(index)?, jar.entry(at_root)?);
    if !own_name.ends_with('/') && (own.size(), own.crc32()) != (other.size(), other.crc32()) {
        keep_nested!("it has two different files {own_name}, at its root and in {CLASSES_FOLDER}");
    }
    Ok(Edit::Remove)
}
