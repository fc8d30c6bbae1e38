//! The output formats. Each is one module that turns a [`Layout`] into a file, on any host.

mod archive;
mod deb;
mod descriptor;
mod dir;
mod gzip;
mod linux_install;
mod msi;
mod oci;
mod rpm;
mod single;
mod tarball;

use std::path::Path;

pub use descriptor::{FileFormat, Format, Input, Product, file_stem};

use crate::layout::Layout;

/// In the order in which the help lists them.
const ALL: &[Format] =
    &[dir::FORMAT, archive::ZIP, archive::TAR_GZ, single::FORMAT, deb::FORMAT, rpm::FORMAT, oci::FORMAT, msi::FORMAT];

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|format| format.name).collect()
}

pub fn named(name: &str) -> Option<&'static Format> {
    ALL.iter().find(|format| format.name == name)
}

/// Every file that rpack makes has this in plain text, so that it never replaces another's.
pub const MARK: &str = "Made by rpack";

fn progress(layout: &Layout<'_>, path: &Path) -> indicatif::ProgressBar {
    crate::ui::progress(path.file_name().unwrap_or_default().display(), layout.tree.size())
}

/// Enough work for all cores, and little enough to hold in memory.
fn batch_bytes() -> u64 {
    (rayon::current_num_threads() as u64 * (16 << 20)).min(256 << 20)
}

/// Compressing such a file again gains next to nothing.
fn is_compressed(path: &str) -> bool {
    crate::tree::has_extension(
        path,
        &["jar", "war", "zip", "gz", "xz", "zst", "png", "jpg", "jpeg", "mp3", "mp4", "ogg", "sym"],
    )
}

pub fn date_time(timestamp: u32) -> time::OffsetDateTime {
    time::OffsetDateTime::UNIX_EPOCH + std::time::Duration::from_secs(timestamp.into())
}

/// The same for the same parts.
pub fn uuid_of(parts: &[&str]) -> uuid::Uuid {
    let mut bytes = [0; 16];
    blake3::Hasher::new().update(parts.join("\0").as_bytes()).finalize_xof().fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes).into_uuid()
}
