//! Unpacked JDKs in the user's cache folder.

use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rpack_contract::retry::while_held;
use walkdir::WalkDir;

use super::java_home::is_runtime;
use super::records;
use crate::cache::{self, Kind};
use crate::error::Hint;
use crate::tree;

/// How the names of downloaded JDKs begin.
pub const DOWNLOADED: &str = "temurin-";
const MAX_UNPACKED: u64 = 4 << 30;

/// Opening one of them takes the cache's lock.
pub fn downloaded() -> Vec<PathBuf> {
    let mut folders = cache::entries(Kind::Jdks);
    folders.retain(|folder| folder.file_name().unwrap_or_default().to_string_lossy().starts_with(DOWNLOADED));
    folders
}

pub fn unpack_archive(path: &Path) -> Result<PathBuf> {
    let key = blake3::Hasher::new().update_reader(fs_err::File::open(path)?)?.finalize().to_hex();
    // What 0.1.0 unpacked, as `archive-`, has no listings of the jmods.
    get_or_unpack(&format!("unpacked-{}", &key[..32]), |_| Ok(fs_err::File::open(path)?.into_file()))
        .with_context(|| format!("cannot unpack a JDK from {}", path.display()))
        .hint("--jdk takes a JDK's folder, or its .tar.gz or .zip file")
}

/// `archive` is given a folder for its temporary file.
pub fn get_or_unpack(name: &str, archive: impl FnOnce(&Path) -> Result<std::fs::File>) -> Result<PathBuf> {
    cache::get_or_make(Kind::Jdks, name, is_runtime, |draft| unpack(archive(draft)?, &draft.join("files")))
}

/// Returns the runtime's folder among the files.
fn unpack(archive: std::fs::File, root: &Path) -> Result<PathBuf> {
    let mut archive = BufReader::new(archive);
    let mut magic = [0; 2];
    archive.read_exact(&mut magic)?;
    archive.rewind()?;
    let mut output = Output { root, links: Vec::new(), room: MAX_UNPACKED };
    if magic == *b"PK" {
        let mut zip = zip::ZipArchive::new(archive)?;
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            let name = entry.name()?.into_owned();
            if entry.is_symlink() {
                output.link(&name, tree::parent(&name), &io::read_to_string(entry.take(4096))?)?;
            } else if entry.is_file() {
                output.file(&name, &mut entry)?;
            }
        }
    } else {
        for entry in tar::Archive::new(flate2::read::MultiGzDecoder::new(archive)).entries()? {
            let mut entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            match entry.header().entry_type() {
                tar::EntryType::Symlink => output.link(&name, tree::parent(&name), &target)?,
                tar::EntryType::Link => output.link(&name, "", &target)?,
                tar::EntryType::Regular => output.file(&name, &mut entry)?,
                _ => {}
            }
        }
    }
    output.finish()?;
    let folders = WalkDir::new(root).max_depth(5).sort_by_file_name().into_iter().flatten();
    let runtime = folders.map(walkdir::DirEntry::into_path).find(|folder| is_runtime(folder));
    let runtime = runtime.context("there is no Java runtime in the archive")?;
    // A JDK 8 describes itself beside its `jre` folder, and only that folder is kept.
    let (own, outer) = (runtime.join("release"), runtime.with_file_name("release"));
    if runtime != root && !own.exists() && outer.is_file() {
        fs_err::copy(outer, own)?;
    }
    Ok(runtime)
}

/// Makes plain files only: with no link on disk, no later entry can be led out of `root`.
struct Output<'a> {
    root: &'a Path,
    links: Vec<(PathBuf, PathBuf)>,
    room: u64,
}

impl Output<'_> {
    fn inside(&self, name: &str) -> Option<PathBuf> {
        let is_plain = !name.starts_with('/') && !name.contains(['\\', ':']);
        tree::normalize(name).filter(|_| is_plain).map(|path| self.root.join(path))
    }

    fn place(&self, name: &str) -> Result<PathBuf> {
        let Some(path) = self.inside(name) else { bail!("the archive's entry {name} leads out of its folder") };
        fs_err::create_dir_all(path.parent().unwrap_or(self.root))?;
        Ok(path)
    }

    fn file(&mut self, name: &str, content: &mut impl Read) -> Result<()> {
        let path = self.place(name)?;
        // These and the jmods are half of a JDK's bytes, and packing needs only the names in the jmods.
        if tree::has_extension(name, &["jsa"]) || name.ends_with("/src.zip") {
            return Ok(());
        }
        self.room -= io::copy(&mut content.take(self.room), &mut fs_err::File::create(&path)?)?;
        anyhow::ensure!(self.room > 0, "it unpacks to more than {} GiB", MAX_UNPACKED >> 30);
        if tree::has_extension(name, &["jmod"]) {
            let listing = records::listing(fs_err::File::open(&path)?);
            fs_err::write(path.with_extension(records::LISTING_EXTENSION), listing)?;
            while_held(|| fs_err::remove_file(&path))?;
        }
        Ok(())
    }

    fn link(&mut self, name: &str, base: &str, target: &str) -> Result<()> {
        let path = self.place(name)?;
        let original = self.inside(&tree::join(base, target)).filter(|_| !target.starts_with('/'));
        self.links.extend(original.map(|original| (original, path)));
        Ok(())
    }

    fn finish(self) -> Result<()> {
        for (original, path) in self.links.iter().filter(|(original, path)| original.is_file() && !path.exists()) {
            fs_err::hard_link(original, path).or_else(|_| fs_err::copy(original, path).map(drop))?;
        }
        Ok(())
    }
}
