//! Finds the project's folders, and lists, compares and changes files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use sha2::{Digest, Sha256};

/// The date of each file in an archive or a package that has none of its own: 1 February 1980.
pub const FIXED_DATE: u64 = 318_211_200;

/// Returns a path in the checkout.
pub fn project(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Returns a path in the folder that `scripts/setup` fills.
pub fn toolbox(relative: &str) -> PathBuf {
    if let Some(toolbox) = env::var_os("RPACK_TOOLBOX") {
        return PathBuf::from(toolbox).join(relative);
    }
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(cache) => PathBuf::from(cache),
        None => env::home_dir().unwrap().join(".cache"),
    };
    cache.join("rpack-dev").join(relative)
}

/// Returns each file's path below `root`, sorted and with `/` on every host.
pub fn files_in(root: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten() {
        if !entry.file_type().is_dir() {
            files.push(entry.path().strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/"));
        }
    }
    files
}

#[derive(Debug, PartialEq, Eq)]
pub struct Fingerprint {
    pub permissions: fs::Permissions,
    pub sha256: String,
}

pub fn fingerprints(root: &Path) -> BTreeMap<String, Fingerprint> {
    let mut fingerprints = BTreeMap::new();
    for name in files_in(root) {
        let path = root.join(&name);
        let permissions = fs::metadata(&path).unwrap().permissions();
        fingerprints.insert(name, Fingerprint { permissions, sha256: sha256(&fs::read(&path).unwrap()) });
    }
    fingerprints
}

/// A download stores its classes in another way than a folder does, and each one's inventory has their digest.
pub fn fingerprints_in_any_format(app: &Path) -> BTreeMap<String, Fingerprint> {
    let mut files = fingerprints(app);
    assert!(files.remove("jre/lib/modules").is_some() && files.remove("lib/rpack/files.txt").is_some());
    files
}

pub fn size_of_folder(root: &Path) -> u64 {
    files_in(root).iter().map(|name| fs::symlink_metadata(root.join(name)).unwrap().len()).sum()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn contains(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(bytes, part.as_ref()).is_some()
}

/// Returns when the file was last changed, in seconds since 1970.
pub fn date_of(path: &Path) -> u64 {
    fs::metadata(path).unwrap().modified().unwrap().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

pub fn set_date(path: &Path, seconds: u64) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

#[cfg(unix)]
pub fn mode_of(path: &Path) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

/// Writes an icon that is 300 pixels wide. It has a gradient, so that its scaled copies differ.
pub fn write_icon(path: &Path) {
    image::RgbaImage::from_fn(300, 256, |x, y| image::Rgba([x as u8, y as u8, 200, 255])).save(path).unwrap();
}
