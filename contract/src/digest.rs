//! Tells changed files from unchanged ones.
//!
//! XXH3 runs at the speed of memory. It guards against accidents and not against attackers, who could
//! as well change the launcher.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3Default;

const READ_BUFFER_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Digest(Xxh3Default);

impl Digest {
    /// Adds one field. Its length is added too, so that fields cannot run into each other.
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(&(field.as_ref().len() as u64).to_le_bytes());
        self.0.update(field.as_ref());
        self
    }

    pub fn hex(&self) -> String {
        format!("{:032x}", self.0.digest128())
    }

    /// This is half as long as [`Digest::hex`], and so suits file names.
    pub fn short_hex(&self) -> String {
        format!("{:016x}", self.0.digest())
    }
}

/// Writing adds plain bytes, with no length before them.
impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn of_file(path: &Path) -> io::Result<String> {
    let mut digest = Digest::default();
    io::copy(&mut BufReader::with_capacity(READ_BUFFER_SIZE, File::open(path)?), &mut digest)?;
    Ok(digest.hex())
}

/// A file that is missing counts too, since its coming would change what the app loads.
pub fn of_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let mut digest = Digest::default();
    for path in paths {
        digest.add(of_file(path.as_ref()).unwrap_or_default());
    }
    digest.hex()
}
