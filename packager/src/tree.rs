//! An app as a tree of files in memory: paths, modes and where the bytes come from. Nothing about
//! it depends on the host's file system, and it has no links.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use rpack_stub::digest::Digest;
use walkdir::WalkDir;

use crate::error::Hint;
use crate::host;

#[derive(Clone, Default)]
pub struct Tree {
    /// By path, with `/` between its parts.
    pub files: BTreeMap<String, File>,
    /// Folders that must exist even with nothing in them.
    pub empty_folders: BTreeSet<String>,
}

#[derive(Clone)]
pub struct File {
    pub content: Content,
    pub executable: bool,
    /// In seconds since 1970, for a file that keeps its own date. The others get the build's fixed one.
    pub modified: Option<u32>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Content(Arc<Stored>);

struct Stored {
    source: Source,
    size: u64,
    digest: OnceLock<String>,
}

enum Source {
    Memory(Vec<Vec<u8>>),
    Disk(PathBuf),
    /// New bytes, a stretch of another content, and new bytes again.
    Spliced(Vec<u8>, Content, Range<u64>, Vec<u8>),
}

impl Content {
    fn new(source: Source, size: u64) -> Self {
        Self(Arc::new(Stored { source, size, digest: OnceLock::new() }))
    }

    pub fn from_chunks(chunks: Vec<Vec<u8>>) -> Self {
        let size = chunks.iter().map(|chunk| chunk.len() as u64).sum();
        Self::new(Source::Memory(chunks), size)
    }

    pub fn from_disk(path: &Path) -> Result<Self> {
        let metadata = fs_err::metadata(path)?;
        if !metadata.is_file() {
            bail!("{} is not a regular file", path.display());
        }
        Ok(Self::new(Source::Disk(path.to_owned()), metadata.len()))
    }

    /// `head`, then the bytes `kept` of this, then `tail`.
    pub fn spliced(&self, head: Vec<u8>, kept: Range<u64>, tail: Vec<u8>) -> Self {
        let size = (head.len() + tail.len()) as u64 + kept.end - kept.start;
        Self::new(Source::Spliced(head, self.clone(), kept, tail), size)
    }

    pub fn size(&self) -> u64 {
        self.0.size
    }

    pub fn disk_path(&self) -> Option<&Path> {
        match &self.0.source {
            Source::Disk(path) => Some(path),
            Source::Memory(_) | Source::Spliced(..) => None,
        }
    }

    pub fn reader(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        match &self.0.source {
            Source::Disk(path) => Ok(Box::new(Exactly { file: fs_err::File::open(path)?, left: self.size() })),
            Source::Memory(chunks) => Ok(Box::new(Chunks { current: &[], rest: chunks.iter() })),
            Source::Spliced(head, middle, kept, tail) => {
                let mut middle = middle.reader()?.take(kept.end);
                io::copy(&mut (&mut middle).take(kept.start), &mut io::sink())?;
                Ok(Box::new(head.as_slice().chain(middle).chain(tail.as_slice())))
            }
        }
    }

    pub fn write_to(&self, output: &mut impl Write) -> io::Result<()> {
        match &self.0.source {
            Source::Memory(chunks) => chunks.iter().try_for_each(|chunk| output.write_all(chunk)),
            Source::Disk(_) | Source::Spliced(..) => {
                let buffer = self.size().clamp(1, 1 << 17) as usize;
                io::copy(&mut BufReader::with_capacity(buffer, self.reader()?), output).map(drop)
            }
        }
    }

    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        if let Source::Memory(chunks) = &self.0.source
            && let [only] = &chunks[..]
        {
            return Ok(only.into());
        }
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.write_to(&mut bytes)?;
        Ok(bytes.into())
    }

    /// For reading a few parts of a large binary.
    pub fn inspect<T>(&self, look: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
        Ok(match self.disk_path() {
            Some(path) => look(&host::map(path)?),
            None => look(&self.bytes()?),
        })
    }

    /// Up to `length` bytes from the start.
    pub fn head(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader()?.take(length).read_to_end(&mut head)?;
        Ok(head)
    }

    /// Tells changed files from unchanged ones; see [`rpack_stub::digest`].
    pub fn digest(&self) -> io::Result<&str> {
        if let Some(known) = self.0.digest.get() {
            return Ok(known);
        }
        let mut digest = Digest::default();
        self.write_to(&mut digest)?;
        Ok(self.0.digest.get_or_init(|| digest.hex()))
    }

    /// Makes the new file `path`, sharing blocks with the source where the file system can.
    pub fn save(&self, path: &Path, executable: bool) -> Result<()> {
        let mut file = fs_err::File::create_new(path)?;
        match &self.0.source {
            Source::Memory(_) | Source::Spliced(..) => self.write_to(&mut file)?,
            Source::Disk(source) => {
                // Between plain files, `io::copy` leaves the work to the kernel.
                let copied = io::copy(fs_err::File::open(source)?.file_mut(), file.file_mut());
                if copied.with_context(|| format!("cannot write {}", path.display()))? != self.size() {
                    return Err(changed(source).into());
                }
            }
        }
        Ok(host::set_mode(path, executable)?)
    }
}

impl<T: Into<Vec<u8>>> From<T> for Content {
    fn from(bytes: T) -> Self {
        Self::from_chunks(vec![bytes.into()])
    }
}

fn changed(path: &Path) -> io::Error {
    io::Error::other(format!("{} changed while it was being packed", path.display()))
}

/// Archives state a file's size before its bytes.
struct Exactly {
    file: fs_err::File,
    left: u64,
}

impl Read for Exactly {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let ended_early = count == 0 && !buffer.is_empty() && self.left > 0;
        self.left =
            self.left.checked_sub(count as u64).filter(|_| !ended_early).ok_or_else(|| changed(self.file.path()))?;
        Ok(count)
    }
}

struct Chunks<'a> {
    current: &'a [u8],
    rest: std::slice::Iter<'a, Vec<u8>>,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.is_empty() {
            self.current = self.rest.find(|chunk| !chunk.is_empty()).map_or(&[], Vec::as_slice);
        }
        self.current.read(buffer)
    }
}

impl File {
    pub fn new(content: impl Into<Content>, executable: bool) -> Self {
        Self { content: content.into(), executable, modified: None }
    }

    pub fn mode(&self) -> u32 {
        if self.executable { 0o755 } else { 0o644 }
    }

    /// Makes the new file `path`. It gets the file's own date if that has one, and else the present.
    fn save(&self, path: &Path) -> Result<()> {
        self.content.save(path, self.executable)?;
        let Some(seconds) = self.modified else { return Ok(()) };
        let date = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into());
        Ok(host::set_modified(path, date)?)
    }

    /// Whether the file at `path` has the mode and the date that [`Tree::save`] would give this one.
    pub fn has_metadata_of(&self, path: &Path) -> io::Result<bool> {
        let has_mode = host::is_executable(path)?.is_none_or(|executable| executable == self.executable);
        Ok(has_mode && (self.modified.is_none() || self.modified == Some(date_of(path)?)))
    }

    /// Judged by the file's first bytes too, since a Windows host keeps no modes.
    fn from_disk(path: &Path) -> Result<Self> {
        let content = Content::from_disk(path)?;
        let executable = match host::is_executable(path)? {
            Some(executable) => executable,
            None => [&b"#!"[..], b"\x7fELF", b"\xcf\xfa\xed\xfe"]
                .iter()
                .any(|magic| content.head(4).is_ok_and(|head| head.starts_with(magic))),
        };
        Ok(Self::new(content, executable))
    }
}

/// In seconds since 1970, within the years that packages can state.
fn date_of(path: &Path) -> io::Result<u32> {
    let since_1970 = fs_err::metadata(path)?.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Ok(u32::try_from(since_1970.as_secs()).unwrap_or(u32::MAX))
}

impl Tree {
    pub fn put(&mut self, path: impl Into<String>, content: impl Into<Content>) {
        self.files.insert(path.into(), File::new(content, false));
    }

    pub fn put_executable(&mut self, path: impl Into<String>, content: impl Into<Content>) {
        self.files.insert(path.into(), File::new(content, true));
    }

    /// A file as `path`, or a folder's files below `path`. Links are followed; `skip` prunes by real path.
    pub fn from_disk(source: &Path, path: &str, skip: impl Fn(&Path) -> bool) -> Result<Self> {
        let mut tree = Self::default();
        let real = dunce::canonicalize(source).with_context(|| format!("cannot read {}", source.display()))?;
        let keep = |entry: &walkdir::DirEntry| {
            let target = entry.path_is_symlink().then(|| dunce::canonicalize(entry.path()).ok()).flatten();
            entry.depth() == 0 || !skip(target.as_deref().unwrap_or(entry.path()))
        };
        for entry in WalkDir::new(&real).follow_links(true).into_iter().filter_entry(keep) {
            let entry = entry.hint("repair or remove that link or file")?;
            let path = join(path, &portable(entry.path().strip_prefix(&real)?)?);
            if !entry.file_type().is_dir() {
                tree.files.insert(path, File::from_disk(entry.path())?);
            } else if !path.is_empty() {
                tree.empty_folders.insert(path);
            }
        }
        Ok(tree)
    }

    /// Gives each file from disk the date that it has there, or `latest` if that is earlier.
    pub fn keep_dates(&mut self, latest: Option<u32>) -> Result<()> {
        for file in self.files.values_mut() {
            if let Some(source) = file.content.disk_path() {
                file.modified = Some(date_of(source)?.min(latest.unwrap_or(u32::MAX)));
            }
        }
        Ok(())
    }

    /// Adds `other` below `folder`. Two different files with one path are an error.
    pub fn graft(&mut self, folder: &str, other: Self) -> Result<()> {
        self.empty_folders.extend(other.empty_folders.iter().map(|path| join(folder, path)));
        for (path, file) in other.files {
            let path = join(folder, &path);
            if let Some(present) = self.files.get(&path)
                && present.content.digest()? != file.content.digest()?
            {
                let name = |file: &File| {
                    file.content.disk_path().map_or("a file of rpack's".into(), |path| path.display().to_string())
                };
                let clash = anyhow::anyhow!("{} and {} would both be {path} in the app", name(present), name(&file));
                return Err(clash).hint("give one another place with --include SOURCE=DESTINATION");
            }
            self.files.entry(path).or_insert(file);
        }
        Ok(())
    }

    pub fn below(self, folder: &str) -> Self {
        self.renamed(|path| join(folder, path))
    }

    /// `new_path` must keep different paths apart.
    pub fn renamed(self, new_path: impl Fn(&str) -> String) -> Self {
        Self {
            files: self.files.into_iter().map(|(path, file)| (new_path(&path), file)).collect(),
            empty_folders: self.empty_folders.iter().map(|path| new_path(path)).collect(),
        }
    }

    /// Parents come before their children.
    pub fn folders(&self) -> BTreeSet<&str> {
        let mut folders: BTreeSet<&str> = self.empty_folders.iter().map(String::as_str).collect();
        for mut path in self.files.keys().chain(&self.empty_folders).map(String::as_str) {
            while let Some((parent, _)) = path.rsplit_once('/')
                && folders.insert(parent)
            {
                path = parent;
            }
        }
        folders
    }

    pub fn size(&self) -> u64 {
        self.files.values().map(|file| file.content.size()).sum()
    }

    /// Writes the tree into the empty folder `root`. `place` may put a file there by other means.
    pub fn save(&self, root: &Path, place: impl Fn(&str, &File, &Path) -> bool + Sync) -> Result<()> {
        host::set_mode(root, true)?;
        for folder in self.folders() {
            fs_err::create_dir(root.join(folder))?;
            host::set_mode(&root.join(folder), true)?;
        }
        self.largest_first().into_iter().par_bridge().try_for_each(|(path, file)| {
            let destination = root.join(path);
            if place(path, file, &destination) { Ok(()) } else { file.save(&destination) }
        })
    }

    /// The order that keeps all cores busy to the end.
    pub fn largest_first(&self) -> Vec<(&String, &File)> {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|(_, file)| std::cmp::Reverse(file.content.size()));
        files
    }
}

pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() { [folder, path].concat() } else { format!("{folder}/{path}") }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// In any letter case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, found)| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// Resolves `.` and `..`. `None` if the path leads above its start.
pub fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}

/// A relative path of the host as a path in a tree.
pub fn portable(path: &Path) -> Result<String> {
    let parts: Option<Vec<&str>> = path.iter().map(|part| part.to_str()).collect();
    let parts = parts.with_context(|| format!("the name of {} is not Unicode", path.display())).hint("rename it")?;
    Ok(parts.join("/"))
}
