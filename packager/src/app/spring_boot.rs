//! Knows where a Spring Boot jar has the app's own code. Its `Main-Class` is only Spring Boot's loader.

use rpack_java_files::manifest::Manifest;

/// The app's own classes are in this folder of the jar.
pub const CLASSES_FOLDER: &str = "BOOT-INF/classes/";

/// Returns the class that Spring Boot's loader starts, or `None` for any other jar. The name has dots.
pub fn start_class(manifest: &Manifest) -> Option<String> {
    manifest.get("Start-Class")
}
