//! Opens jars on disk, and the jars inside them, and words what is wrong with one for the user.

mod file_range;

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rpack_contract::digest::Digest;
use rpack_java_files::class_file::ModuleInfo;
use rpack_java_files::jar::{self, Edit, Edits, Entry, MAX_ENTRY_BYTES, ZIP_MAGIC};
use rpack_java_files::manifest::Manifest;

use self::file_range::FileRange;
use crate::error::{Hint, fail};
use crate::ui;

const REBUILD: &str = "build or download the jar again";
const COPY_BUFFER_SIZE: usize = 128 << 10;

/// A jar holds no open file, so there can be thousands of them. Its entries go by their index.
pub struct Jar {
    /// The name for messages. It is the path, followed for an inner jar by `!/` and its entry.
    pub name: Arc<str>,
    directory: jar::Jar<FileRange>,
    source: FileRange,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Self> {
        let source = FileRange::whole(path)?;
        let parsed = Self::parse(&source, path.display().to_string());
        parsed.with_context(|| format!("{} {}", path.display(), why_unreadable(source))).hint(REBUILD)
    }

    /// Opens a temporary file that stands for what the user knows as `name`.
    pub fn open_as(path: &Path, name: &str) -> Result<Self> {
        Ok(Self { name: name.into(), ..Self::open(path)? })
    }

    fn parse(source: &FileRange, name: String) -> Result<Self, jar::Error> {
        let with_open_file = jar::Jar::parse(source.clone())?;
        // A clone has not opened the file.
        Ok(Self { name: name.into(), directory: with_open_file.clone(), source: source.clone() })
    }

    /// Opens the jar that an entry holds. Returns `None` if the entry is no zip file.
    pub fn inner(&self, index: usize) -> Result<Option<Self>> {
        let entry = self.entry(index)?;
        let name = format!("{}!/{}", self.name, String::from_utf8_lossy(entry.name_raw()));
        let cannot_read = || format!("cannot read {name}");
        let source = match self.directory.offset_if_uncompressed(index).with_context(cannot_read)? {
            Some(offset) => self.source.part(offset, entry.compressed_size()),
            None => {
                let mut unpacked = tempfile::Builder::new().prefix("rpack-").tempfile()?;
                let mut reader = self.directory.reader();
                let content = reader.stream(index).with_context(cannot_read)?.take(entry.size());
                let mut content = BufReader::with_capacity(COPY_BUFFER_SIZE, content);
                io::copy(&mut content, &mut unpacked).with_context(cannot_read).hint(REBUILD)?;
                FileRange::whole_temporary(unpacked.into_temp_path())?
            }
        };
        Ok(Self::parse(&source, name).ok())
    }

    pub fn size(&self) -> u64 {
        self.source.length()
    }

    /// Reads the whole jar, which is far quicker than unpacking it.
    pub fn digest(&self) -> Result<String> {
        let mut digest = Digest::default();
        let mut bytes = BufReader::with_capacity(COPY_BUFFER_SIZE, self.source.part(0, self.size()));
        io::copy(&mut bytes, &mut digest).with_context(|| format!("cannot read {}", self.name))?;
        Ok(digest.hex())
    }

    pub fn is_zip64_after_a_prefix(&self) -> bool {
        self.directory.is_zip64_after_a_prefix()
    }

    pub fn is_signed(&self) -> bool {
        self.directory.is_signed()
    }

    /// Returns the name of each entry, in the order of the indexes.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.directory.names()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.directory.find(name)
    }

    pub fn entry(&self, index: usize) -> Result<Entry<'_>> {
        Ok(self.directory.entry(index)?)
    }

    /// Whether the entry is not compressed.
    pub fn is_stored(&self, index: usize) -> Result<bool> {
        Ok(self.directory.is_stored(index)?)
    }

    pub fn reader(&self) -> EntryReader<'_> {
        EntryReader { jar: self, reader: self.directory.reader(), has_warned: false }
    }

    /// Returns `None` if the jar has no such entry.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.find(name) else { return Ok(None) };
        Ok(Some(self.reader().read(index)?.to_vec()))
    }

    pub fn manifest_index(&self) -> Option<usize> {
        self.directory.manifest_index()
    }

    /// A jar without a manifest gives an empty one.
    pub fn manifest(&self) -> Result<Manifest> {
        let Some(index) = self.manifest_index() else { return Ok(Manifest::default()) };
        Ok(Manifest::parse(self.reader().read(index)?))
    }

    /// Returns `None` if the jar has no module descriptor, or a malformed one.
    pub fn module_info(&self) -> Result<Option<ModuleInfo>> {
        let Some(index) = self.directory.module_descriptor_index() else { return Ok(None) };
        Ok(ModuleInfo::parse(self.reader().read(index)?))
    }

    /// Returns the edit that gives attributes of the manifest new values. An empty value removes its attribute.
    pub fn manifest_edit(&self, attributes: &[(&str, &str)]) -> Result<Edits<'static>> {
        let index = self.manifest_index().with_context(|| format!("{} has no manifest", self.name))?;
        let mut manifest = self.reader().read(index)?.to_vec();
        for (name, value) in attributes {
            manifest = Manifest::replace(&manifest, name, value);
        }
        Ok([(index, Edit::replace_with(manifest))].into())
    }

    /// Returns the bytes of a copy of the jar with these edits.
    pub fn edited(&self, edits: Edits<'_>) -> Result<Vec<u8>> {
        Ok(self.directory.write_edited(edits, io::Cursor::new(Vec::new()))?.into_inner())
    }

    /// Makes the new file `path`, which is the jar byte for byte.
    pub fn save(&self, path: &Path) -> Result<()> {
        let saved = self.source.copy_to(&mut fs_err::File::create_new(path)?);
        saved.with_context(|| format!("cannot copy {} to {}", self.name, path.display()))
    }

    /// Makes the new file `path`, which is the jar with these edits. A script in front of it stays there.
    pub fn save_edited(&self, edits: Edits<'_>, path: &Path) -> Result<()> {
        let write = || -> Result<()> {
            let mut file = fs_err::File::create_new(path)?;
            self.source.part(0, self.directory.prefix_length()?).copy_to(&mut file)?;
            let output = BufWriter::with_capacity(COPY_BUFFER_SIZE, file);
            Ok(self.directory.write_edited(edits, output)?.flush()?)
        };
        write().with_context(|| format!("cannot copy {} to {}", self.name, path.display()))
    }
}

/// Returns the manifest of a jar of which nothing else is needed.
pub fn manifest_of(path: &Path) -> Result<Manifest> {
    Jar::open(path)?.manifest()
}

fn why_unreadable(mut file: FileRange) -> &'static str {
    let mut start = [0; ZIP_MAGIC.len()];
    if file.read_exact(&mut start).is_ok() && start == ZIP_MAGIC {
        "is cut off or damaged"
    } else {
        "is not a jar: it is no zip file"
    }
}

/// One thread's means of reading a jar's entries.
pub struct EntryReader<'a> {
    jar: &'a Jar,
    reader: jar::EntryReader<'a, FileRange>,
    pub has_warned: bool,
}

impl EntryReader<'_> {
    /// Unpacks a whole entry, such as a class, a manifest or a service file.
    pub fn read(&mut self, index: usize) -> Result<&[u8]> {
        let jar = self.jar;
        let error = match self.reader.read(index) {
            Ok(unpacked) => {
                // Java does not look at checksums, so such a jar may still run.
                if !unpacked.has_right_checksum {
                    ui::warn(format_args!("{} has entries with a wrong checksum, and may be damaged", jar.name));
                    self.has_warned = true;
                }
                return Ok(unpacked.bytes);
            }
            Err(error) => error,
        };
        let entry = String::from_utf8_lossy(jar.entry(index)?.name_raw()).into_owned();
        if matches!(error, jar::Error::EntryTooLarge) {
            let mebibytes = MAX_ENTRY_BYTES >> 20;
            fail!("{entry} in {} is larger than the limit of {mebibytes} MiB for such an entry", jar.name;
                  "no real class or manifest is that large: check where the jar came from");
        }
        Err(error).context(format!("{} is damaged at {entry}", jar.name)).hint(REBUILD)
    }

    /// Unpacks no more of an entry than its first `length` bytes.
    pub fn read_up_to(&mut self, index: usize, length: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.reader.stream(index)?.take(length).read_to_end(&mut bytes);
        read.with_context(|| format!("{} is damaged", self.jar.name)).hint(REBUILD)?;
        Ok(bytes)
    }
}
