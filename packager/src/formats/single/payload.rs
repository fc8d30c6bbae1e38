//! Packs an app into the payload of a single file. [`rpack_contract::executable::payload`] has the format.

use std::collections::HashSet;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;
use rpack_contract::app::layout::{PRIVATE_DIR, RUNTIME_DIR};
use rpack_contract::executable::payload::{Index, PackedFile};
use tempfile::NamedTempFile;

use crate::formats::common::compression::{self, is_compressed};
use crate::layout::Layout;
use crate::tree::{self, Tree};

/// The signatures of Windows and macOS begin at a multiple of this, so launcher and payload end at one.
pub const ALIGNMENT: u64 = 16;

/// Each block is a frame of its own, so that all cores can work on one large file.
const BLOCK_SIZE: u64 = 8 << 20;
/// This is enough work to keep a core busy, and little enough to hold in memory.
const BATCH_SIZE_PER_THREAD: u64 = 32 << 20;
const ZSTD_LEVEL: i32 = 9;
const ZSTD_LEVEL_FOR_COMPRESSED_FILES: i32 = 3;
/// The key of a version has so many hex digits.
const KEY_LENGTH: usize = 24;
/// People add certificates and change settings in these folders of a runtime, and expect them to stay.
const RUNTIME_SETTINGS: [&str; 2] = ["conf", "lib/security"];

/// Writes the payload into a temporary file in `temp_dir`.
pub fn write(layout: &Layout<'_>, temp_dir: &Path, bar: &ProgressBar) -> Result<NamedTempFile> {
    // The index comes first but states the packed sizes, so the frames wait in a file of their own.
    let mut frames = tempfile::tempfile_in(temp_dir)?;
    let mut files = describe_files(layout)?;
    compress(&layout.tree, &mut files, &mut frames, bar)?;
    let index = index_of(layout, files).to_bytes();

    let mut payload = NamedTempFile::new_in(temp_dir)?;
    payload.write_all(&index)?;
    frames.rewind()?;
    let size = index.len() as u64 + io::copy(&mut frames, payload.as_file_mut())?;
    let padding = size.next_multiple_of(ALIGNMENT) - size;
    payload.write_all(&vec![0; padding as usize])?;
    Ok(payload)
}

fn index_of(layout: &Layout<'_>, mut files: Vec<PackedFile>) -> Index {
    for folder in &layout.tree.empty_folders {
        files.push(PackedFile { path: format!("{folder}/"), ..PackedFile::default() });
    }
    let launcher = layout.main_launcher();
    let mut index = Index {
        identifier: layout.about.identifier.clone(),
        main_class: if layout.about.identifier_was_given { String::new() } else { launcher.main_class.clone() },
        key: String::new(),
        root: layout.folder.root(),
        launcher: launcher.path.clone(),
        files,
    };
    index.key = blake3::hash(&index.to_bytes()).to_hex()[..KEY_LENGTH].to_owned();
    index
}

/// Returns the files in the order of the tree, with no packed sizes yet.
fn describe_files(layout: &Layout<'_>) -> Result<Vec<PackedFile>> {
    let jars = layout.main_launcher().settings.code.iter().map(|jar| layout.folder.in_home(jar));
    let launchers = layout.launchers.iter().map(|launcher| launcher.path.clone());
    let jars_and_launchers: HashSet<String> = jars.chain(launchers).collect();

    let mut files = Vec::new();
    for (path, file) in &layout.tree.files {
        let is_rpacks_own = layout.folder.strip_home(path).is_some_and(is_fixed_part_of_app);
        files.push(PackedFile {
            path: path.clone(),
            executable: file.executable,
            is_program: is_rpacks_own || jars_and_launchers.contains(path),
            modified: file.modified,
            digest: file.content.digest()?.to_owned(),
            size: file.content.size(),
            packed_size: 0,
        });
    }
    Ok(files)
}

/// Whether a path from the app home names a file of the runtime or of rpack that nobody is meant to edit.
fn is_fixed_part_of_app(path: &str) -> bool {
    match tree::strip_folder(path, RUNTIME_DIR) {
        Some(in_runtime) => RUNTIME_SETTINGS.iter().all(|folder| tree::strip_folder(in_runtime, folder).is_none()),
        None => tree::strip_folder(path, PRIVATE_DIR).is_some(),
    }
}

/// A stretch of a file that becomes one frame.
struct Block {
    /// The position of its file among those of the tree.
    file_number: usize,
    zstd_level: i32,
    bytes: Vec<u8>,
}

/// Writes each file of `tree` into `frames`, and its packed size into `files`.
fn compress(tree: &Tree, files: &mut [PackedFile], frames: &mut impl Write, bar: &ProgressBar) -> Result<()> {
    let full_size = BATCH_SIZE_PER_THREAD * compression::threads() as u64;
    let mut batch = Vec::new();
    let mut batch_size = 0;
    for (file_number, (path, file)) in tree.files.iter().enumerate() {
        let zstd_level = if is_compressed(path) { ZSTD_LEVEL_FOR_COMPRESSED_FILES } else { ZSTD_LEVEL };
        let size = file.content.size();
        let mut reader = file.content.reader()?;
        // Even an empty file gets a frame.
        for start in (0..size.max(1)).step_by(BLOCK_SIZE as usize) {
            let mut bytes = vec![0; BLOCK_SIZE.min(size - start) as usize];
            reader.read_exact(&mut bytes)?;
            batch_size += bytes.len() as u64;
            batch.push(Block { file_number, zstd_level, bytes });
            if batch_size >= full_size {
                compress_batch(&batch, files, frames, bar)?;
                batch.clear();
                batch_size = 0;
            }
        }
    }
    compress_batch(&batch, files, frames, bar)
}

fn compress_batch(batch: &[Block], files: &mut [PackedFile], frames: &mut impl Write, bar: &ProgressBar) -> Result<()> {
    let frame_of = |block: &Block| {
        let mut compressor = zstd::bulk::Compressor::new(block.zstd_level)?;
        compressor.include_checksum(true)?;
        bar.inc(block.bytes.len() as u64);
        compressor.compress(&block.bytes)
    };
    let compressed: Vec<Vec<u8>> = batch.par_iter().with_max_len(1).map(frame_of).collect::<io::Result<_>>()?;
    for (block, frame) in batch.iter().zip(compressed) {
        files[block.file_number].packed_size += frame.len() as u64;
        frames.write_all(&frame)?;
    }
    Ok(())
}
