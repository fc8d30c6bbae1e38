//! The cabinets that hold an installer's files. There are several, so that all cores can compress.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cab::{CabinetBuilder, CompressionType};
use indicatif::ProgressBar;
use rayon::prelude::*;
use rpack_contract::digest::Digest;
use tempfile::NamedTempFile;
use time::PrimitiveDateTime;

use super::database::{Database, row};
use crate::cache::runtimes::{self, Key};
use crate::formats::common::reproducible::date_time;
use crate::tree::{self, Content, File, Tree};

/// A cabinet is full once it has this many bytes, or this many files.
const FULL_SIZE: u64 = 8 << 20;
const MOST_FILES: usize = 5000;
/// Compressing these again would gain next to nothing. A jar is not among them, since its names and headers are plain.
const COMPRESSED_EXTENSIONS: [&str; 9] = ["gz", "xz", "zst", "png", "jpg", "jpeg", "mp3", "mp4", "ogg"];

/// A cabinet holds files of one kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// These come first, so that their keys and with those their cabinets are the same for many apps.
    FromJdk,
    Other,
    Compressed,
}

impl Kind {
    fn of(path: &str, file: &File) -> Self {
        if file.is_from_jdk {
            Self::FromJdk
        } else if tree::has_extension(path, &COMPRESSED_EXTENSIONS) {
            Self::Compressed
        } else {
            Self::Other
        }
    }
}

/// A file of the app. Its position in the list of all members, counted from 1, is its sequence number.
pub struct Member<'a> {
    /// This is its key in the File table, and its name in its cabinet.
    pub id: String,
    pub path: &'a str,
    pub file: &'a File,
}

impl Member<'_> {
    fn kind(&self) -> Kind {
        Kind::of(self.path, self.file)
    }
}

pub struct Cabinet {
    /// Cabinets are counted from 1.
    number: i32,
    /// The sequence number of its last member.
    last_sequence: i32,
    pub content: Content,
}

impl Cabinet {
    pub fn stream_name(&self) -> String {
        format!("files{}.cab", self.number)
    }
}

pub fn members_of(tree: &Tree) -> Vec<Member<'_>> {
    let mut files: Vec<_> = tree.files.iter().collect();
    files.sort_by_key(|(path, file)| Kind::of(path, file));
    files.into_iter().enumerate().map(|(index, (path, file))| Member { id: format!("F{index}"), path, file }).collect()
}

/// The cabinets may lie in `temp_dir`, which must outlast them.
pub fn write(members: &[Member<'_>], temp_dir: &Path, timestamp: u32, bar: &ProgressBar) -> Result<Vec<Cabinet>> {
    let groups = groups_of(members).into_par_iter().with_max_len(1);
    let cabinets = groups.enumerate().map(|(index, group)| {
        let last_sequence = group.end as i32;
        let members = &members[group];
        let make = || write_cabinet(members, temp_dir, timestamp, bar);
        let content = match members[0].kind() {
            Kind::FromJdk => runtimes::content(&key_of(members, timestamp)?, make)?,
            Kind::Other | Kind::Compressed => make()?,
        };
        Ok(Cabinet { number: index as i32 + 1, last_sequence, content })
    });
    cabinets.collect()
}

pub fn add_to_media_table(database: &mut Database, cabinets: &[Cabinet]) {
    for cabinet in cabinets {
        // The `#` says that the cabinet is a stream of the msi, and no file beside it.
        let source = format!("#{}", cabinet.stream_name());
        row!(database, Media { DiskId: cabinet.number, LastSequence: cabinet.last_sequence, Cabinet: source });
    }
}

/// Returns the positions of each cabinet's members.
fn groups_of(members: &[Member<'_>]) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut size = 0;
    for (index, member) in members.iter().enumerate() {
        let end = index + 1;
        size += member.file.content.size();
        let is_full = size >= FULL_SIZE || end - start == MOST_FILES;
        let next_is_alike = members.get(end).is_some_and(|next| next.kind() == member.kind());
        if is_full || !next_is_alike {
            groups.push(start..end);
            start = end;
            size = 0;
        }
    }
    groups
}

fn key_of(members: &[Member<'_>], timestamp: u32) -> Result<Key> {
    let mut inputs = Digest::default();
    for Member { id, file, .. } in members {
        inputs.add(format!("cabinet member {id} {}", file.modified.unwrap_or(timestamp))).add(file.content.digest()?);
    }
    Ok(Key::new(&mut inputs))
}

fn write_cabinet(members: &[Member<'_>], temp_dir: &Path, timestamp: u32, bar: &ProgressBar) -> Result<Content> {
    let is_compressed = members[0].kind() == Kind::Compressed;
    let compression = if is_compressed { CompressionType::None } else { CompressionType::MsZip };
    let mut builder = CabinetBuilder::new();
    let folder = builder.add_folder(compression);
    for member in members {
        let utc = date_time(member.file.modified.unwrap_or(timestamp));
        folder.add_file(&member.id).set_datetime(PrimitiveDateTime::new(utc.date(), utc.time()));
    }

    let (file, path) = NamedTempFile::new_in(temp_dir)?.keep()?;
    let mut writer = builder.build(BufWriter::new(file))?;
    for member in members {
        let output = writer.next_file()?.context("a cabinet ended early")?;
        member.file.content.write_to(&mut bar.wrap_write(output))?;
    }
    writer.finish()?.flush()?;
    Content::from_disk(&path)
}
