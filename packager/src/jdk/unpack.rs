//! Unpacks what packing needs of a JDK's `.zip` or `.tar.gz` file, and lets no entry out of its folder.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rpack_contract::retry::while_held;
use walkdir::{DirEntry, WalkDir};

use super::java_home::is_java_home;
use super::records;
use crate::tree;

const ZIP_START: [u8; 2] = *b"PK";
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// A link in a zip file has its target as its content, of which no more than this is read.
const MAX_LINK_BYTES: u64 = 4096;
/// The Java home is looked for up to this many folders below the top of the archive.
const MAX_JAVA_HOME_DEPTH: usize = 5;

/// Unpacks the archive into `root`, and returns the Java home among its folders.
pub fn unpack(archive: File, root: &Path) -> Result<PathBuf> {
    let mut archive = BufReader::new(archive);
    let mut start = [0; ZIP_START.len()];
    archive.read_exact(&mut start)?;
    archive.rewind()?;

    let mut unpacker = Unpacker { root, links: Vec::new(), bytes_left: MAX_UNPACKED_BYTES };
    if start == ZIP_START {
        unpacker.unpack_zip(archive)?;
    } else {
        unpacker.unpack_tar_gz(archive)?;
    }
    unpacker.make_links_into_files()?;

    let java_home = find_java_home(root).context("there is no Java runtime in the archive")?;
    // A JDK 8 describes itself beside its `jre` folder, and only that folder is kept.
    let own_release = java_home.join("release");
    let outer_release = java_home.with_file_name("release");
    if java_home != root && !own_release.exists() && outer_release.is_file() {
        fs_err::copy(outer_release, own_release)?;
    }
    Ok(java_home)
}

fn find_java_home(root: &Path) -> Option<PathBuf> {
    let walk = WalkDir::new(root).max_depth(MAX_JAVA_HOME_DEPTH).sort_by_file_name();
    walk.into_iter().flatten().map(DirEntry::into_path).find(|folder| is_java_home(folder))
}

/// It makes plain files only. With no symbolic link on disk, no later entry can be led out of `root`.
struct Unpacker<'a> {
    root: &'a Path,
    links: Vec<Link>,
    bytes_left: u64,
}

struct Link {
    path: PathBuf,
    original: PathBuf,
}

impl Unpacker<'_> {
    fn unpack_zip(&mut self, archive: impl Read + Seek) -> Result<()> {
        let mut zip = zip::ZipArchive::new(archive)?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            let name = entry.name()?.into_owned();
            if entry.is_symlink() {
                let target = io::read_to_string(entry.take(MAX_LINK_BYTES))?;
                self.note_link(&name, tree::parent(&name), &target)?;
            } else if entry.is_file() {
                self.write_file(&name, entry)?;
            }
        }
        Ok(())
    }

    fn unpack_tar_gz(&mut self, archive: impl Read) -> Result<()> {
        for entry in tar::Archive::new(flate2::read::MultiGzDecoder::new(archive)).entries()? {
            let entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            match entry.header().entry_type() {
                tar::EntryType::Symlink => self.note_link(&name, tree::parent(&name), &target)?,
                // The target of a hard link is a path from the top of the archive.
                tar::EntryType::Link => self.note_link(&name, "", &target)?,
                tar::EntryType::Regular => self.write_file(&name, entry)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn write_file(&mut self, name: &str, content: impl Read) -> Result<()> {
        let path = self.prepare_path(name)?;
        // Class archives, sources and jmods are half of a JDK's bytes, and packing needs only the names in the jmods.
        if tree::has_extension(name, &["jsa"]) || name.ends_with("/src.zip") {
            return Ok(());
        }
        self.bytes_left -= io::copy(&mut content.take(self.bytes_left), &mut fs_err::File::create(&path)?)?;
        ensure!(self.bytes_left > 0, "it unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30);
        if tree::has_extension(name, &["jmod"]) {
            replace_by_listing(&path)?;
        }
        Ok(())
    }

    /// `target` is a path from the archive's folder `base`. A link that leads out of the archive is dropped.
    fn note_link(&mut self, name: &str, base: &str, target: &str) -> Result<()> {
        let path = self.prepare_path(name)?;
        if !target.starts_with('/')
            && let Some(original) = self.path_inside_root(&tree::join(base, target))
        {
            self.links.push(Link { path, original });
        }
        Ok(())
    }

    /// Each link to a file becomes a hard link, or a copy where the file system has no hard links.
    fn make_links_into_files(self) -> Result<()> {
        for Link { path, original } in &self.links {
            if !original.is_file() || path.exists() {
                continue;
            }
            if fs_err::hard_link(original, path).is_err() {
                fs_err::copy(original, path)?;
            }
        }
        Ok(())
    }

    /// Returns where an entry goes, and makes the folders above that.
    fn prepare_path(&self, name: &str) -> Result<PathBuf> {
        let Some(path) = self.path_inside_root(name) else {
            bail!("the archive's entry {name} leads out of its folder");
        };
        fs_err::create_dir_all(path.parent().unwrap_or(self.root))?;
        Ok(path)
    }

    /// Returns `None` for a name that could lead elsewhere on any host.
    fn path_inside_root(&self, name: &str) -> Option<PathBuf> {
        if name.starts_with('/') || name.contains(['\\', ':']) {
            return None;
        }
        Some(self.root.join(tree::normalize(name)?))
    }
}

fn replace_by_listing(jmod: &Path) -> Result<()> {
    let listing = records::listing(fs_err::File::open(jmod)?);
    fs_err::write(jmod.with_extension(records::LISTING_EXTENSION), listing)?;
    while_held(|| fs_err::remove_file(jmod))?;
    Ok(())
}
