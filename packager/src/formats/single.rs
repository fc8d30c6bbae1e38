//! `single`: the launcher, with the whole app after it. [`rpack_contract::executable::payload`] has the format.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;
use rpack_contract::app::layout::PRIVATE_DIR;
use rpack_contract::executable::payload::{Index, PackedFile};
use rpack_contract::executable::stamp::Stamp;

use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use super::{batch_bytes, is_compressed, progress};
use crate::layout::{Layout, executable};
use crate::link::elf::Elf;
use crate::sign::{command, macho};
use crate::target::Os;
use crate::tree::{Content, File, Tree};

/// Each block is a frame of its own, so that all cores can work on one large file.
const BLOCK: u64 = 8 << 20;
const LEVEL: i32 = 9;
/// Signatures of either kind begin at a multiple of this.
const ALIGNMENT: u64 = 16;

pub const FORMAT: Format = Format {
    name: "single",
    systems: Os::ALL,
    is_solid: true,
    product: Product::File(FileFormat {
        file_name: |about, target| target.os().executable(&file_stem(about, target)),
        is_program: true,
        write,
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let launcher = layout.main_launcher();
    let mut frames = tempfile::tempfile_in(path.with_file_name(""))?;
    let mut index = Index {
        identifier: layout.about.identifier.clone(),
        main_class: if layout.about.identifier_was_given { String::new() } else { launcher.main_class.clone() },
        key: String::new(),
        root: layout.folder.root(),
        launcher: launcher.path.clone(),
        files: describe_files(layout)?,
    };
    compress(&layout.tree, &mut index.files, &mut frames, &progress(layout, path))?;
    let empty_folder = |folder| PackedFile { path: format!("{folder}/"), ..PackedFile::default() };
    index.files.extend(layout.tree.empty_folders.iter().map(empty_folder));
    index.key = blake3::hash(&index.to_bytes()).to_hex()[..24].to_owned();

    let mut payload = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    let index = index.to_bytes();
    payload.write_all(&index)?;
    io::Seek::rewind(&mut frames)?;
    let size = index.len() as u64 + io::copy(&mut frames, payload.as_file_mut())?;
    payload.write_all(&vec![0; (size.next_multiple_of(ALIGNMENT) - size) as usize])?;
    let payload_content = Content::from_disk(payload.path())?;

    let stamp = |program: &mut Vec<u8>| {
        program.resize(program.len().next_multiple_of(ALIGNMENT as usize), 0);
        let payload_offset = program.len() as u64;
        executable::stamp(program, Stamp { index: 0, payload_offset })
    };
    let mut program = executable::build(layout, &launcher.name, launcher.gui)?;
    let mut signature = Vec::new();
    if layout.target.os() == Os::Macos {
        let mut unsigned = macho::Unsigned::new(program)?;
        stamp(&mut unsigned.bytes)?;
        let signed = unsigned.sign(&layout.about.identifier, &payload_content, None)?;
        (program, signature) = (signed.binary, signed.signature);
    } else {
        // This file may lie in a folder that others can write, and must load no library from there.
        Elf::parse(&program).iter().for_each(|elf| elf.clear_search_path(&mut program));
        stamp(&mut program)?;
    }

    let mut output = fs_err::File::create(path)?;
    output.write_all(&program)?;
    payload_content.write_to(&mut output)?;
    output.write_all(&signature)?;
    drop(output);
    if layout.target.os() != Os::Linux && !input.signing.command.is_empty() {
        command::sign_path(&input.signing.command, path)?;
    }
    Ok(())
}

/// In the tree's order, and with no packed sizes yet.
fn describe_files(layout: &Layout<'_>) -> Result<Vec<PackedFile>> {
    let in_home = |path: &str| layout.folder.in_home(path);
    let jars: HashSet<String> = layout.launchers[0].settings.code.iter().map(|jar| in_home(jar)).collect();
    let (runtime, private) = (in_home("jre/"), in_home(&format!("{PRIVATE_DIR}/")));
    // People add certificates to a runtime and change its settings, and expect them to stay.
    let runtime_settings = [in_home("jre/conf/"), in_home("jre/lib/security/")];
    let is_program = |path: &String| {
        let is_in_runtime =
            path.starts_with(&runtime) && !runtime_settings.iter().any(|folder| path.starts_with(folder));
        let is_launcher = layout.launchers.iter().any(|launcher| launcher.path == *path);
        is_in_runtime || is_launcher || path.starts_with(&private) || jars.contains(path)
    };
    let describe = |(path, file): (&String, &File)| {
        Ok(PackedFile {
            path: path.clone(),
            executable: file.executable,
            is_program: is_program(path),
            modified: file.modified,
            digest: file.content.digest()?.to_owned(),
            size: file.content.size(),
            packed_size: 0,
        })
    };
    layout.tree.files.iter().map(describe).collect()
}

/// Writes each file of `tree` into `frames`, and its packed size into `files`.
fn compress(tree: &Tree, files: &mut [PackedFile], frames: &mut impl Write, bar: &ProgressBar) -> Result<()> {
    let mut batch: Vec<(usize, Vec<u8>)> = Vec::new();
    let mut flush = |batch: &mut Vec<(usize, Vec<u8>)>, files: &mut [PackedFile]| {
        let pack = |(index, block): &(usize, Vec<u8>)| {
            let mut compressor =
                zstd::bulk::Compressor::new(if is_compressed(&files[*index].path) { 3 } else { LEVEL })?;
            compressor.include_checksum(true)?;
            bar.inc(block.len() as u64);
            Ok((*index, compressor.compress(block)?))
        };
        for (index, frame) in batch.par_iter().with_max_len(1).map(pack).collect::<io::Result<Vec<_>>>()? {
            files[index].packed_size += frame.len() as u64;
            frames.write_all(&frame)?;
        }
        batch.clear();
        io::Result::Ok(())
    };

    let mut waiting = 0;
    for (index, file) in tree.files.values().enumerate() {
        let (mut reader, size) = (file.content.reader()?, file.content.size());
        for start in (0..size.max(1)).step_by(BLOCK as usize) {
            let mut block = vec![0; BLOCK.min(size - start) as usize];
            reader.read_exact(&mut block)?;
            waiting += block.len() as u64;
            batch.push((index, block));
            if waiting >= 2 * batch_bytes() {
                flush(&mut batch, files)?;
                waiting = 0;
            }
        }
    }
    Ok(flush(&mut batch, files)?)
}
