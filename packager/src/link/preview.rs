//! Resources below `META-INF/preview/` stand in for the normal ones under `--enable-preview`. Since
//! format 1.1, an image flags both kinds, so that the JVM need not look for each class twice.

use rustc_hash::FxHashMap;

use crate::tree;

const FOLDER: &str = "META-INF/preview/";

/// The flags of a location.
const HAS_PREVIEW_VERSION: usize = 0x1;
const IS_PREVIEW_VERSION: usize = 0x2;
const IS_PREVIEW_ONLY: usize = 0x4;

/// The files and folders that have a preview version, by module and normal path.
#[derive(Default)]
pub struct Previews<'a> {
    has_normal_version: FxHashMap<(&'a str, &'a str), bool>,
}

/// The path that a preview file or folder stands in for.
pub fn normal_path(path: &str) -> Option<&str> {
    path.strip_prefix(FOLDER)
}

impl<'a> Previews<'a> {
    /// `resources` are modules with paths.
    pub fn among(resources: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Self {
        let mut has_normal_version = FxHashMap::default();
        for (module, path) in resources.clone() {
            for path in with_folders(normal_path(path).unwrap_or_default()) {
                has_normal_version.insert((module, path), false);
            }
        }
        if !has_normal_version.is_empty() {
            for (module, path) in resources {
                for path in with_folders(path) {
                    has_normal_version.entry((module, path)).and_modify(|has_one| *has_one = true);
                }
            }
        }
        Self { has_normal_version }
    }

    /// The location flags of a file or folder.
    pub fn flags(&self, module: &str, path: &str) -> usize {
        let normal = normal_path(path);
        match self.has_normal_version.get(&(module, normal.unwrap_or(path))) {
            None => 0,
            Some(_) if normal.is_none() => HAS_PREVIEW_VERSION,
            Some(true) => IS_PREVIEW_VERSION,
            Some(false) => IS_PREVIEW_VERSION | IS_PREVIEW_ONLY,
        }
    }
}

/// The path itself, and each folder above it.
fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(tree::parent(path))).take_while(|path| !path.is_empty())
}

/// How a package occurs in one module.
#[derive(Default, Clone, Copy)]
pub struct Occurrence {
    pub in_preview: bool,
    pub in_normal: bool,
    /// False for a package that only leads to others, as `java` does.
    pub has_files: bool,
}

impl Occurrence {
    /// As format 1.1 writes it before the module's name.
    pub fn flags(self) -> u32 {
        u32::from(self.in_preview) | u32::from(self.in_normal) << 1 | u32::from(self.has_files) << 2
    }
}

/// The location flags of a package, from how it occurs in each of its modules.
pub fn package_flags(modules: &[(&str, Occurrence)]) -> usize {
    let mut flags = 0;
    if modules.iter().any(|(_, occurrence)| occurrence.in_preview) {
        flags |= HAS_PREVIEW_VERSION;
    }
    if modules.iter().all(|(_, occurrence)| !occurrence.in_normal) {
        flags |= IS_PREVIEW_ONLY;
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_and_folders_are_flagged_by_the_versions_that_they_have() {
        let paths =
            ["a/Both.class", "a/Normal.class", "META-INF/preview/a/Both.class", "META-INF/preview/a/b/New.class"];
        let previews = Previews::among(paths.iter().map(|path| ("m", *path)));
        assert_eq!(paths.map(|path| previews.flags("m", path)), [1, 0, 2, 6]);
        let folders = ["", "a", "META-INF", "META-INF/preview", "META-INF/preview/a", "META-INF/preview/a/b"];
        assert_eq!(folders.map(|path| previews.flags("m", path)), [0, 1, 0, 0, 2, 6]);
        assert_eq!(previews.flags("other", "a/Both.class"), 0);
    }
}
