//! Works out the names of the app's modules.

use std::path::Path;

use rpack_java_files::class_file::{ModuleInfo, module_info};
use rpack_java_files::manifest::Manifest;

use crate::jar::Jar;

/// The module that the app starts as.
pub struct MainModule {
    pub name: String,
    /// The main class, if the user named it along with the module.
    pub class: Option<String>,
}

impl MainModule {
    /// Reads `module` or `module/class`, as `java --module` takes it.
    pub fn parse(text: &str) -> Self {
        match text.split_once('/') {
            Some((name, class)) => Self { name: name.to_owned(), class: Some(class.to_owned()) },
            None => Self { name: text.to_owned(), class: None },
        }
    }
}

/// Java takes a module's name from its descriptor, else from its manifest, else from the jar's name.
pub fn derive(descriptor: Option<&ModuleInfo>, manifest: &Manifest, file_name: &str) -> Option<String> {
    if let Some(descriptor) = descriptor {
        return Some(descriptor.name.clone());
    }
    manifest.get("Automatic-Module-Name").or_else(|| from_file_name(file_name))
}

/// Returns the name that a jar or class folder has on the module path, without scanning its classes.
pub fn read(source: &Path) -> Option<String> {
    if source.is_dir() {
        let descriptor = fs_err::read(source.join(module_info::FILE_NAME)).ok()?;
        return Some(ModuleInfo::parse(&descriptor)?.name);
    }
    let jar = Jar::open(source).ok()?;
    let descriptor = jar.module_info().ok().flatten();
    let manifest = jar.manifest().ok()?;
    derive(descriptor.as_ref(), &manifest, &source.file_name().unwrap_or_default().to_string_lossy())
}

fn from_file_name(file_name: &str) -> Option<String> {
    let name = without_version(file_name.strip_suffix(".jar")?);
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("."))
}

/// The version begins after the first dash that is followed by a number, and then by a dot or the end.
fn without_version(stem: &str) -> &str {
    for (dash, _) in stem.match_indices('-') {
        let first_part = stem[dash + 1..].split('.').next().unwrap_or_default();
        if first_part.parse::<u64>().is_ok() {
            return &stem[..dash];
        }
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_jar_is_named_after_its_file_without_the_version() {
        assert_eq!(from_file_name("my-lib-1.0-rc-2.jar").as_deref(), Some("my.lib"));
        assert_eq!(from_file_name("log4j-2api_x-3.jar").as_deref(), Some("log4j.2api.x"));
        assert_eq!(from_file_name("classes"), None);
    }
}
