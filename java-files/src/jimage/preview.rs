//! Resources below `META-INF/preview/` stand in for the normal ones under `--enable-preview`. Since
//! format 1.1, a jimage flags both kinds, so that the JVM need not look for each class twice.

use rustc_hash::FxHashMap;

use super::paths;

const FOLDER: &str = "META-INF/preview/";

/// The preview flags of a location.
pub const NO_FLAGS: usize = 0;
pub const HAS_PREVIEW_VERSION: usize = 0x1;
const IS_PREVIEW_VERSION: usize = 0x2;
pub const IS_PREVIEW_ONLY: usize = 0x4;

/// Returns the path that a preview file or folder stands in for, or `None` if `path` is a normal one.
pub fn normal_path(path: &str) -> Option<&str> {
    path.strip_prefix(FOLDER)
}

/// The files and folders that have a preview version.
#[derive(Default)]
pub struct Previews<'a> {
    /// The key is the module and the normal path.
    has_normal_version: FxHashMap<(&'a str, &'a str), bool>,
}

impl<'a> Previews<'a> {
    /// Takes the module and the path of each resource.
    pub fn among(resources: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Self {
        let mut has_normal_version = FxHashMap::default();
        for (module, path) in resources.clone() {
            let Some(normal) = normal_path(path) else { continue };
            for path in paths::with_ancestors(normal) {
                has_normal_version.insert((module, path), false);
            }
        }
        if has_normal_version.is_empty() {
            return Self::default();
        }
        for (module, path) in resources {
            for path in paths::with_ancestors(path) {
                if let Some(has_one) = has_normal_version.get_mut(&(module, path)) {
                    *has_one = true;
                }
            }
        }
        Self { has_normal_version }
    }

    /// Returns the flags for the location of a file or folder.
    pub fn flags(&self, module: &str, path: &str) -> usize {
        let Some(normal) = normal_path(path) else {
            let has_preview_version = self.has_normal_version.contains_key(&(module, path));
            return if has_preview_version { HAS_PREVIEW_VERSION } else { NO_FLAGS };
        };
        match self.has_normal_version.get(&(module, normal)) {
            Some(true) => IS_PREVIEW_VERSION,
            Some(false) => IS_PREVIEW_VERSION | IS_PREVIEW_ONLY,
            None => NO_FLAGS,
        }
    }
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
