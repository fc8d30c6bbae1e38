//! Reads a Spring Boot jar's `layers.idx`, which tells how often each of its files changes.

use anyhow::Result;
use rpack_java_files::manifest::Manifest;

use crate::jar::Jar;

/// Spring Boot's build puts snapshots and the other modules of the app's project into these layers.
const CHANGING_LAYERS: [&str; 2] = ["snapshot-dependencies", "application"];

#[derive(Default)]
pub struct Layers {
    /// Each file, or folder with its last slash, and the name of its layer.
    paths: Vec<(String, String)>,
}

impl Layers {
    pub fn read(jar: &Jar, manifest: &Manifest) -> Result<Self> {
        let Some(index) = manifest.get("Spring-Boot-Layers-Index") else { return Ok(Self::default()) };
        Ok(Self::parse(&String::from_utf8_lossy(&jar.read(&index)?.unwrap_or_default())))
    }

    /// A line `- "name":` begins a layer, and each line `  - "path"` adds to it.
    fn parse(text: &str) -> Self {
        let mut layers = Self::default();
        let mut layer = "";
        for line in text.lines() {
            let Some(quoted) = line.split('"').nth(1) else { continue };
            if line.starts_with('-') {
                layer = quoted;
            } else {
                layers.paths.push((quoted.to_owned(), layer.to_owned()));
            }
        }
        layers
    }

    /// Whether the entry is likely to change with each build of the app.
    pub fn changes_with_the_app(&self, entry: &str) -> bool {
        let has_entry = |path: &str| path == entry || (path.ends_with('/') && entry.starts_with(path));
        let layer = self.paths.iter().find(|(path, _)| has_entry(path));
        layer.is_some_and(|(_, layer)| CHANGING_LAYERS.contains(&layer.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_layer_that_has_an_entry_counts() {
        let index = "- \"dependencies\":\r\n  - \"BOOT-INF/lib/a.jar\"\r\n- \"application\":\r\n  - \"BOOT-INF/\"\r\n";
        let layers = Layers::parse(index);
        assert!(!layers.changes_with_the_app("BOOT-INF/lib/a.jar"));
        assert!(layers.changes_with_the_app("BOOT-INF/lib/a.jar.jar"));
        assert!(!layers.changes_with_the_app("other/b.jar"));
    }
}
