//! Packs an app into the payload of a single file. [`rpack_contract::executable::payload`] has the format.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use rpack_contract::app::layout::{PRIVATE_DIR, RUNTIME_DIR};
use rpack_contract::executable::payload::{Index, PackedFile};

use crate::formats::common::compress::{Algorithm, Compressor, Stream};
use crate::layout::Layout;
use crate::tree::{self, Content};

/// The signatures of Windows and macOS begin at a multiple of this, so launcher and payload end at one.
pub const ALIGNMENT: u64 = 16;

/// The key of a version has so many hex digits.
const KEY_LENGTH: usize = 24;
/// People add certificates and change settings in these folders of a runtime, and expect them to stay.
const RUNTIME_SETTINGS: [&str; 2] = ["conf", "lib/security"];

/// Returns the payload, most of which lies in the new file at `frames_path`.
pub fn make(layout: &Layout<'_>, frames_path: &Path, compressor: &Compressor) -> Result<Content> {
    let mut files = describe_files(layout)?;
    let streams: Vec<_> = layout.tree.files.iter().map(|(path, file)| Stream::of_file(path, file)).collect();
    let mut frames = fs_err::File::create(frames_path)?;
    compressor.run(Algorithm::ZstdOfClassStreams, &streams, |index, block| {
        files[index].packed_size += block.bytes.len() as u64;
        Ok(frames.write_all(&block.bytes)?)
    })?;

    // The index comes first, but states the packed sizes.
    let index = index_of(layout, files).to_bytes();
    let frames = Content::from_disk(frames_path)?;
    let size = index.len() as u64 + frames.size();
    let padding = vec![0; (size.next_multiple_of(ALIGNMENT) - size) as usize];
    Ok(frames.spliced(index, 0..frames.size(), padding))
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
