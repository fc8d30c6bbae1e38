//! Unpacks a `.zip`, `.tar` or `.tar.gz` file, and lets no entry out of its folder.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use crate::{host, tree};

const ZIP_START: &[u8] = b"PK";
const GZIP_START: &[u8] = b"\x1f\x8b";
/// The first header of a tar file has this word at this offset.
const TAR_MARK: &[u8] = b"ustar";
const TAR_MARK_OFFSET: usize = 257;
const MAX_UNPACKED_BYTES: u64 = 8 << 30;
/// Links to folders can multiply the files of a small archive, so their number has a limit too.
const MAX_FILES: u32 = 1_000_000;
/// A link in a zip file has its target as its content, of which no more than this is read.
const MAX_LINK_BYTES: u64 = 4096;
/// A link may lead through this many others.
const MAX_LINK_DEPTH: usize = 8;
const OWNER_MAY_RUN: u32 = 0o100;

/// Unpacks the files whose names `is_wanted` accepts into `root`. Each keeps its date, and whether it is executable.
///
/// A link becomes a copy of what it leads to. The result has the names of those that lead nowhere in the archive.
pub fn unpack(archive: File, root: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<String>> {
    let mut archive = BufReader::new(archive);
    let start = archive.fill_buf()?;
    let is_zip = start.starts_with(ZIP_START);
    let is_gzip = start.starts_with(GZIP_START);
    let is_tar = start.get(TAR_MARK_OFFSET..).is_some_and(|rest| rest.starts_with(TAR_MARK));
    ensure!(is_zip || is_gzip || is_tar, "it is no .zip, .tar or .tar.gz file");

    fs_err::create_dir_all(root)?;
    let mut unpacker =
        Unpacker { root, is_wanted, links: Vec::new(), bytes_left: MAX_UNPACKED_BYTES, files_left: MAX_FILES };
    if is_zip && !is_tar {
        unpacker.unpack_zip(archive)?;
    } else if is_gzip {
        unpacker.unpack_tar(flate2::read::MultiGzDecoder::new(archive))?;
    } else {
        unpacker.unpack_tar(archive)?;
    }
    unpacker.make_links_into_copies()
}

/// It makes no symbolic link on disk, so no later entry can be led out of `root`.
struct Unpacker<'a> {
    root: &'a Path,
    is_wanted: &'a dyn Fn(&str) -> bool,
    links: Vec<Link>,
    bytes_left: u64,
    files_left: u32,
}

struct Link {
    name: String,
    path: PathBuf,
    /// This is `None` if the link leads out of the archive.
    original: Option<PathBuf>,
}

struct Metadata {
    mode: u32,
    /// The date is in seconds since 1970.
    modified: u64,
}

impl Unpacker<'_> {
    fn unpack_zip(&mut self, archive: impl Read + Seek) -> Result<()> {
        let mut zip = zip::ZipArchive::new(archive)?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            // Some tools on Windows write their own separator.
            let name = entry.name()?.replace('\\', "/");
            if entry.is_symlink() {
                let target = io::read_to_string(entry.take(MAX_LINK_BYTES))?;
                self.note_link(&name, tree::parent(&name), &target)?;
            } else if name.ends_with('/') {
                fs_err::create_dir_all(self.prepare_path(&name)?)?;
            } else {
                let modified = entry.last_modified().and_then(seconds_since_1970).unwrap_or(0);
                let metadata = Metadata { mode: entry.unix_mode().unwrap_or(0), modified };
                self.write_file(&name, entry, metadata)?;
            }
        }
        Ok(())
    }

    fn unpack_tar(&mut self, archive: impl Read) -> Result<()> {
        for entry in tar::Archive::new(archive).entries()? {
            let entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            let header = entry.header();
            match header.entry_type() {
                tar::EntryType::Symlink => self.note_link(&name, tree::parent(&name), &target)?,
                // The target of a hard link is a path from the top of the archive.
                tar::EntryType::Link => self.note_link(&name, "", &target)?,
                tar::EntryType::Directory => fs_err::create_dir_all(self.prepare_path(&name)?)?,
                tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                    let metadata = Metadata { mode: header.mode().unwrap_or(0), modified: header.mtime().unwrap_or(0) };
                    self.write_file(&name, entry, metadata)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn write_file(&mut self, name: &str, content: impl Read, metadata: Metadata) -> Result<()> {
        let path = self.prepare_path(name)?;
        if !(self.is_wanted)(name) {
            return Ok(());
        }
        let size = io::copy(&mut content.take(self.bytes_left), &mut fs_err::File::create(&path)?)?;
        self.count_file(size)?;
        let seconds = metadata.modified.min(u32::MAX.into());
        host::set_modified(&path, SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))?;
        Ok(host::set_mode(&path, metadata.mode & OWNER_MAY_RUN != 0)?)
    }

    fn count_file(&mut self, size: u64) -> Result<()> {
        ensure!(size < self.bytes_left, "it unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30);
        ensure!(self.files_left > 0, "it unpacks to more than {MAX_FILES} files");
        self.bytes_left -= size;
        self.files_left -= 1;
        Ok(())
    }

    /// `target` is a path from the archive's folder `base`.
    fn note_link(&mut self, name: &str, base: &str, target: &str) -> Result<()> {
        let path = self.prepare_path(name)?;
        let original = if target.starts_with('/') { None } else { self.path_inside_root(&tree::join(base, target)) };
        self.links.push(Link { name: name.to_owned(), path, original });
        Ok(())
    }

    /// Returns the names of the links that could not be followed.
    fn make_links_into_copies(mut self) -> Result<Vec<String>> {
        let mut waiting = std::mem::take(&mut self.links);
        // A folder is copied only after the links to files in it have been made.
        waiting.sort_by_cached_key(|link| link.original.as_ref().is_some_and(|original| original.is_dir()));
        for _ in 0..MAX_LINK_DEPTH {
            for link in std::mem::take(&mut waiting) {
                match &link.original {
                    _ if link.path.exists() => {}
                    // A folder cannot hold a copy of itself.
                    Some(original) if original.exists() && !link.path.starts_with(original) => {
                        self.copy(original, &link.path)?;
                    }
                    _ => waiting.push(link),
                }
            }
        }
        Ok(waiting.into_iter().map(|link| link.name).collect())
    }

    /// Copies a file or a folder, by hard links where the file system has them.
    fn copy(&mut self, original: &Path, copy: &Path) -> Result<()> {
        for entry in WalkDir::new(original) {
            let entry = entry?;
            let mut path = copy.to_owned();
            path.extend(entry.path().strip_prefix(original)?);
            if entry.file_type().is_dir() {
                self.count_file(0)?;
                fs_err::create_dir(path)?;
                continue;
            }
            self.count_file(entry.metadata()?.len())?;
            if fs_err::hard_link(entry.path(), &path).is_err() {
                fs_err::copy(entry.path(), &path)?;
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

    /// Returns `None` for a name that could lead elsewhere. On Windows, a `\` or a drive's `:` could.
    fn path_inside_root(&self, name: &str) -> Option<PathBuf> {
        if name.starts_with('/') || name.contains(['\\', ':']) {
            return None;
        }
        Some(self.root.join(tree::normalize(name)?))
    }
}

/// A zip's date has no time zone. It is taken as UTC, so that the packer's own zone does not matter.
fn seconds_since_1970(date: zip::DateTime) -> Option<u64> {
    let day = time::Date::from_calendar_date(date.year().into(), date.month().try_into().ok()?, date.day()).ok()?;
    let moment = day.with_hms(date.hour(), date.minute(), date.second()).ok()?;
    moment.assume_utc().unix_timestamp().try_into().ok()
}
