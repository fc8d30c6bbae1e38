//! Keeps the JDKs that were downloaded or given as archives, unpacked, in the user's cache folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::java_home::is_java_home;
use super::unpack::unpack;
use super::version::Version;
use crate::cache::{self, Kind};
use crate::error::Hint;
use crate::target::Target;

const DOWNLOADED_PREFIX: &str = "temurin-";
/// The prefix `archive-` is taken: a folder of that name may be in the cache, with no listings of its jmods.
const UNPACKED_PREFIX: &str = "unpacked-";
/// The name of an unpacked archive has this many hex digits of the archive's digest.
const DIGEST_DIGITS: usize = 32;

/// Returns the folders of all downloaded JDKs. Opening one of them takes the cache's lock.
pub fn downloaded() -> Vec<PathBuf> {
    let mut folders = cache::entries(Kind::Jdks);
    folders.retain(|folder| folder.file_name().unwrap_or_default().to_string_lossy().starts_with(DOWNLOADED_PREFIX));
    folders
}

/// Returns the folder of this release of Temurin. Unless it is there already, `download` is given a folder for a
/// temporary file, and returns the release's archive.
pub fn get_or_download(
    version: Version,
    target: Target,
    download: impl FnOnce(&Path) -> Result<File>,
) -> Result<PathBuf> {
    get_or_unpack(&format!("{DOWNLOADED_PREFIX}{version}-{target}"), download)
}

/// Returns the folder of the JDK that is in this `.tar.gz` or `.zip` file.
pub fn unpack_archive(path: &Path) -> Result<PathBuf> {
    let digest = blake3::Hasher::new().update_reader(fs_err::File::open(path)?)?.finalize().to_hex();
    let name = format!("{UNPACKED_PREFIX}{}", &digest[..DIGEST_DIGITS]);
    get_or_unpack(&name, |_| Ok(fs_err::File::open(path)?.into_file()))
        .with_context(|| format!("cannot unpack a JDK from {}", path.display()))
        .hint("--jdk takes a JDK's folder, or its .tar.gz or .zip file")
}

fn get_or_unpack(name: &str, get_archive: impl FnOnce(&Path) -> Result<File>) -> Result<PathBuf> {
    cache::get_or_make(Kind::Jdks, name, is_java_home, |draft| unpack(get_archive(draft)?, &draft.join("files")))
}
