//! Tells from its name what an entry of a jar or class folder is.

use crate::app::spring_boot;
use crate::tree;

pub const JAR_EXTENSIONS: [&str; 3] = ["jar", "war", "ear"];
pub const NATIVE_EXTENSIONS: [&str; 4] = ["so", "dll", "dylib", "jnilib"];

pub enum EntryKind<'a> {
    Class,
    /// A file in `META-INF/services/`, which lists the providers of the service that it is named after.
    Providers {
        service: &'a str,
    },
    /// A `pom.properties`, in which Maven notes the coordinates of what it built.
    MavenProperties,
    Jar,
    Other,
}

impl<'a> EntryKind<'a> {
    pub fn of(name: &'a str) -> Self {
        if let Some(service) = without_classes_folder(name).strip_prefix("META-INF/services/")
            && !service.is_empty()
            && !service.contains('/')
        {
            Self::Providers { service }
        } else if name.ends_with(".class") {
            Self::Class
        } else if name.starts_with("META-INF/maven/") && name.ends_with("/pom.properties") {
            Self::MavenProperties
        } else if tree::has_extension(name, &JAR_EXTENSIONS) {
            Self::Jar
        } else {
            Self::Other
        }
    }

    /// Whether the scan takes such an entry into memory.
    pub fn is_read(&self) -> bool {
        matches!(self, Self::Class | Self::Providers { .. } | Self::MavenProperties)
    }
}

/// Spring Boot jars and web archives keep the app's own classes in a folder. This returns the name within it.
pub fn without_classes_folder(name: &str) -> &str {
    name.strip_prefix(spring_boot::CLASSES_FOLDER).or_else(|| name.strip_prefix("WEB-INF/classes/")).unwrap_or(name)
}

/// Whether a native library could have this name. On Linux a version may follow, as in `libssl.so.3`.
pub fn is_library_name(name: &str) -> bool {
    let without_version = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    tree::has_extension(name, &NATIVE_EXTENSIONS) || without_version.ends_with(".so")
}
