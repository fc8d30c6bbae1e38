//! Writes the files of a single-file app. Each appears by a rename, so a killed run leaves no half of one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use super::merge::SetAside;
use crate::home::resolve;
use crate::payload::{Index, PackedFile};
use crate::{os, retry};

const WORKERS: usize = 4;

pub struct Payload<'a> {
    pub executable: &'a Path,
    pub index: Index,
    /// Where in the executable the first file's bytes begin.
    pub first_file: u64,
}

impl Payload<'_> {
    /// Sets aside whatever lies where this version needs a folder or a part of the program. Any
    /// other file that is there already is the user's own version of it, and stays.
    pub fn make_room(&self, root: &Path, set_aside: &SetAside) -> io::Result<()> {
        if !root.exists() {
            return Ok(());
        }
        for file in &self.index.files {
            let path = resolve(Path::new(""), file.path.trim_end_matches('/'));
            set_aside.clear_folders_for(root, &path)?;
            let on_disk = root.join(&path);
            let is_other_kind = on_disk.is_dir() != file.path.ends_with('/');
            if on_disk.symlink_metadata().is_ok() && (file.is_program || is_other_kind) {
                set_aside.take(root, &path)?;
            }
        }
        Ok(())
    }

    /// While the program is whole, a missing file is one that the app removed, and stays away.
    pub fn repair(&self, root: &Path, draft_prefix: &Path, set_aside: &SetAside) -> io::Result<()> {
        let mut is_damaged = false;
        for file in self.index.files.iter().filter(|file| file.is_program) {
            let on_disk = resolve(root, &file.path);
            match fs::metadata(&on_disk) {
                Ok(found) if found.len() == file.size || is_whole_jar(&on_disk) => continue,
                Ok(_) => set_aside.take(root, &resolve(Path::new(""), &file.path))?,
                Err(_) => {}
            }
            is_damaged = true;
        }
        if is_damaged { self.write_missing(root, draft_prefix) } else { Ok(()) }
    }

    pub fn write_missing(&self, root: &Path, draft_prefix: &Path) -> io::Result<()> {
        let mut missing = Vec::new();
        let mut offset = self.first_file;
        for file in &self.index.files {
            if resolve(root, &file.path).symlink_metadata().is_err() {
                missing.push((file, offset));
            }
            offset = offset.saturating_add(file.packed_size);
        }
        // The largest go first, which keeps all cores busy to the end.
        missing.sort_unstable_by_key(|(file, _)| file.size);
        let queue = Mutex::new(missing);
        let work = |worker: usize| {
            let mut source = File::open(self.executable)?;
            let draft = draft_prefix.with_extension(format!("draft-{worker}"));
            while let Some((file, offset)) = queue.lock().ok().and_then(|mut queue| queue.pop()) {
                source.seek(SeekFrom::Start(offset))?;
                write_file(file, (&source).take(file.packed_size), &draft, &resolve(root, &file.path))?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let spawn = |worker| thread::Builder::new().spawn_scoped(scope, move || work(worker));
            let helpers: Vec<_> = (1..WORKERS).flat_map(spawn).collect();
            let mut result = work(0);
            for helper in helpers {
                result = result.and(helper.join().unwrap_or(Ok(())));
            }
            result
        })
    }
}

/// An app may replace its own jars. One that was cut off lacks the record that ends every zip file.
fn is_whole_jar(path: &Path) -> bool {
    const LONGEST_END_RECORD: u64 = 22 + u16::MAX as u64;
    let read_end = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LONGEST_END_RECORD)))?;
        let mut end = Vec::new();
        file.read_to_end(&mut end).map(|_| end)
    };
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"))
        && read_end().is_ok_and(|end| end.contains_str(b"PK\x05\x06"))
}

fn write_file(file: &PackedFile, frames: impl Read, draft: &Path, destination: &Path) -> io::Result<()> {
    if file.path.ends_with('/') {
        return fs::create_dir_all(destination);
    }
    let _ = fs::remove_file(draft);
    let mut output = BufWriter::with_capacity(1 << 20, File::create(draft)?);
    if io::copy(&mut zstd::Decoder::new(frames)?, &mut output)? != file.size {
        return Err(io::Error::other(format!("{} is damaged in it", file.path)));
    }
    output.flush()?;
    if file.executable {
        os::make_executable(output.get_ref())?;
    }
    if let Some(seconds) = file.modified {
        output.get_ref().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into()))?;
    }
    drop(output);
    destination.parent().map_or(Ok(()), fs::create_dir_all)?;
    retry::while_held(|| fs::rename(draft, destination))
}
