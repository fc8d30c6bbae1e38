//! Prepares `ct.sym` for a download. It is the zip from which the compiler knows the classes of older releases.
//!
//! Its many small entries are deflated one by one. Stored plain, with the versions of each class side by side, they
//! take twice the room on disk, and less than a third in a download.

use std::io::{self, BufWriter, Cursor};
use std::path::Path;

use anyhow::{Context, Result};
use rpack_contract::digest::Digest;
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

use crate::cache::runtimes::{self, Key};
use crate::error::Hint;
use crate::tree::{Content, Tree};

const PATH: &str = "lib/ct.sym";

/// The new file may lie in `temp_dir`, which must outlast `runtime`.
pub fn store_plain(runtime: &mut Tree, temp_dir: &Path) -> Result<()> {
    let Some(file) = runtime.files.get_mut(PATH) else { return Ok(()) };
    let key = Key::new(Digest::default().add(PATH).add(file.content.digest()?));
    let plain = runtimes::content(&key, || file.content.inspect(|zip| rewrite(zip, temp_dir))?);
    file.content = plain.with_context(|| format!("cannot unpack the JDK's {PATH}")).hint("install the JDK again")?;
    Ok(())
}

fn rewrite(zip: &[u8], temp_dir: &Path) -> Result<Content> {
    let mut source = ZipArchive::new(Cursor::new(zip))?;
    let names: Vec<Vec<u8>> = source.file_names_raw().map(<[u8]>::to_vec).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&index| without_releases(&names[index]));

    let (file, path) = NamedTempFile::new_in(temp_dir)?.keep()?;
    let mut plain = ZipWriter::new(BufWriter::new(file));
    for index in order {
        let mut entry = source.by_index(index)?;
        let options = SimpleFileOptions::default()
            .system(System::Unix)
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(entry.last_modified().unwrap_or_default());
        let name = str::from_utf8(&names[index])?;
        if entry.is_dir() {
            plain.add_directory(name, options)?;
        } else {
            plain.start_file(name, options)?;
            io::copy(&mut entry, &mut plain)?;
        }
    }
    plain.finish()?.into_inner()?;
    Content::from_disk(&path)
}

/// An entry's name begins with the folder of the releases that have it.
fn without_releases(name: &[u8]) -> &[u8] {
    memchr::memchr(b'/', name).map_or(name, |slash| &name[slash..])
}
