//! Writes the files of a single-file app. Each appears by a rename, so a killed run leaves no half of one.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use rpack_contract::app::layout::{native_path, resolve};
use rpack_contract::executable::class_streams;
use rpack_contract::executable::payload::{Index, PackedFile};
use rpack_contract::retry;

use super::merge::SetAside;
use crate::os;

const WORKERS: usize = 4;
const WRITE_BUFFER_SIZE: usize = 1 << 20;

/// A file that is still to be written, and where its bytes begin in the executable.
struct Missing<'a> {
    file: &'a PackedFile,
    offset: u64,
}

pub struct Payload<'a> {
    pub executable: &'a Path,
    pub index: Index,
    /// Where in the executable the first file's bytes begin.
    first_file_offset: u64,
}

impl<'a> Payload<'a> {
    /// Reads the index of the payload that begins at `offset`.
    pub fn read(executable: &'a Path, offset: u64) -> io::Result<Self> {
        let mut file = File::open(executable)?;
        file.seek(SeekFrom::Start(offset))?;
        let index = Index::read(&mut file)?;
        Ok(Self { executable, index, first_file_offset: file.stream_position()? })
    }

    /// Sets aside whatever lies where this version needs a folder or a part of the program. Any
    /// other file that is there already is the user's own version of it, and stays.
    pub fn make_room(&self, root: &Path, set_aside: &SetAside) -> io::Result<()> {
        if !root.exists() {
            return Ok(());
        }
        for file in &self.index.files {
            let path = native_path(file.path.trim_end_matches('/'));
            set_aside.clear_folders_for(root, &path)?;
            let on_disk = root.join(&path);
            let is_other_kind = on_disk.is_dir() != file.is_folder();
            if on_disk.symlink_metadata().is_ok() && (file.is_program || is_other_kind) {
                set_aside.take(root, &path)?;
            }
        }
        Ok(())
    }

    /// Writes all missing files if a part of the program is missing or cut off.
    ///
    /// While the program is whole, a missing file is one that the app removed, and stays away.
    pub fn repair(&self, root: &Path, draft_prefix: &Path, set_aside: &SetAside) -> io::Result<()> {
        let mut is_damaged = false;
        for file in self.index.files.iter().filter(|file| file.is_program) {
            let on_disk = resolve(root, &file.path);
            match fs::metadata(&on_disk) {
                Ok(found) if found.len() == file.size || is_whole_jar(&on_disk) => continue,
                Ok(_) => set_aside.take(root, &native_path(&file.path))?,
                Err(_) => {}
            }
            is_damaged = true;
        }
        if is_damaged { self.write_missing(root, draft_prefix) } else { Ok(()) }
    }

    pub fn write_missing(&self, root: &Path, draft_prefix: &Path) -> io::Result<()> {
        let queue = Mutex::new(self.missing_files(root));
        let work =
            |worker: usize| self.write_queued(&queue, root, &draft_prefix.with_extension(format!("draft-{worker}")));
        thread::scope(|scope| {
            // If no thread can be made, this one does all the work.
            let mut helpers = Vec::new();
            for worker in 1..WORKERS {
                helpers.extend(thread::Builder::new().spawn_scoped(scope, move || work(worker)));
            }
            let mut result = work(0);
            for helper in helpers {
                result = result.and(helper.join().unwrap_or(Ok(())));
            }
            result
        })
    }

    /// The largest file comes last, and so is taken first. That keeps all cores busy to the end.
    fn missing_files(&self, root: &Path) -> Vec<Missing<'_>> {
        let mut missing = Vec::new();
        let mut offset = self.first_file_offset;
        for file in &self.index.files {
            if resolve(root, &file.path).symlink_metadata().is_err() {
                missing.push(Missing { file, offset });
            }
            offset = offset.saturating_add(file.packed_size);
        }
        missing.sort_unstable_by_key(|missing| missing.file.size);
        missing
    }

    fn write_queued(&self, queue: &Mutex<Vec<Missing<'_>>>, root: &Path, draft: &Path) -> io::Result<()> {
        let take_next = || queue.lock().ok()?.pop();
        let mut source = File::open(self.executable)?;
        while let Some(Missing { file, offset }) = take_next() {
            source.seek(SeekFrom::Start(offset))?;
            write_file(file, (&source).take(file.packed_size), draft, &resolve(root, &file.path))?;
        }
        Ok(())
    }
}

/// An app may replace its own jars. One that was cut off lacks the record that ends every zip file.
fn is_whole_jar(path: &Path) -> bool {
    const END_RECORD_SIGNATURE: &[u8] = b"PK\x05\x06";
    /// The record has 22 bytes of fields, and then a comment.
    const LONGEST_END_RECORD: u64 = 22 + u16::MAX as u64;

    let is_jar = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"));
    is_jar && read_end(path, LONGEST_END_RECORD).is_ok_and(|end| end.contains_str(END_RECORD_SIGNATURE))
}

fn read_end(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most_bytes)))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    Ok(end)
}

fn write_file(file: &PackedFile, frames: impl Read, draft: &Path, destination: &Path) -> io::Result<()> {
    if file.is_folder() {
        return fs::create_dir_all(destination);
    }
    let _ = fs::remove_file(draft);
    let mut output = BufWriter::with_capacity(WRITE_BUFFER_SIZE, File::create(draft)?);
    let mut decoded = zstd::Decoder::new(frames)?;
    if class_streams::suits(&file.path) {
        join_classes(&mut decoded, &mut output)?;
    } else {
        io::copy(&mut decoded, &mut output)?;
    }
    // Asking for the position writes out the buffer first.
    if output.stream_position()? != file.size {
        return Err(io::Error::other(format!("{} is damaged in it", file.path)));
    }
    if file.executable {
        os::make_executable(output.get_ref())?;
    }
    if let Some(seconds) = file.modified {
        output.get_ref().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into()))?;
    }
    drop(output);
    if let Some(folder) = destination.parent() {
        fs::create_dir_all(folder)?;
    }
    retry::while_held(|| fs::rename(draft, destination))
}

/// Joins several blocks at once, while the next is read. A damaged one gives no bytes, which the file's size shows.
fn join_classes(blocks: &mut impl Read, output: &mut impl Write) -> io::Result<()> {
    let mut joiners = VecDeque::new();
    let mut write_first = |joiners: &mut VecDeque<JoinHandle<Option<Vec<u8>>>>| {
        let joined = joiners.pop_front().and_then(|joiner| joiner.join().ok()?);
        output.write_all(&joined.unwrap_or_default())
    };
    while let Some(block) = class_streams::read_block(blocks)? {
        if joiners.len() == WORKERS {
            write_first(&mut joiners)?;
        }
        // A JVM cannot start either where no thread can be made.
        joiners.push_back(thread::Builder::new().spawn(move || class_streams::join(&block))?);
    }
    while !joiners.is_empty() {
        write_first(&mut joiners)?;
    }
    Ok(())
}
