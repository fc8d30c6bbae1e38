//! The cabinets that hold an installer's files. There are several, so that all cores can compress.

use std::io::{BufWriter, Seek};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cab::{CabinetBuilder, CompressionType};
use indicatif::ProgressBar;
use rayon::prelude::*;
use time::PrimitiveDateTime;

use super::database::{Database, row};
use crate::formats::common::compression::{BUFFER_SIZE, is_compressed};
use crate::formats::common::reproducible::date_time;
use crate::tree::{File, Tree};

/// A cabinet is full once it has this many bytes, or this many files.
const FULL_SIZE: u64 = 8 << 20;
const MOST_FILES: usize = 5000;

/// A file of the app. Its position in the list of all members, counted from 1, is its sequence number.
pub struct Member<'a> {
    /// This is its key in the File table, and its name in its cabinet.
    pub id: String,
    pub path: &'a str,
    pub file: &'a File,
}

pub struct Cabinet {
    /// Cabinets are counted from 1.
    number: i32,
    /// The sequence number of its last member.
    last_sequence: i32,
    pub file: std::fs::File,
}

impl Cabinet {
    pub fn stream_name(&self) -> String {
        format!("files{}.cab", self.number)
    }
}

/// The files that are compressed already come last, so that they fill cabinets of their own.
pub fn members_of(tree: &Tree) -> Vec<Member<'_>> {
    let mut files: Vec<_> = tree.files.iter().collect();
    files.sort_by_key(|(path, _)| is_compressed(path));
    files.into_iter().enumerate().map(|(index, (path, file))| Member { id: format!("F{index}"), path, file }).collect()
}

/// Writes the cabinets into temporary files in `temp_dir`.
pub fn write(members: &[Member<'_>], temp_dir: &Path, timestamp: u32, bar: &ProgressBar) -> Result<Vec<Cabinet>> {
    let groups = groups_of(members).into_par_iter().with_max_len(1);
    let cabinets = groups.enumerate().map(|(index, group)| {
        let last_sequence = group.end as i32;
        let file = write_cabinet(&members[group], temp_dir, timestamp, bar)?;
        Ok(Cabinet { number: index as i32 + 1, last_sequence, file })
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

/// Returns the positions of each cabinet's members. Either all of them are compressed already, or none is.
fn groups_of(members: &[Member<'_>]) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut size = 0;
    for (index, member) in members.iter().enumerate() {
        let end = index + 1;
        size += member.file.content.size();
        let is_full = size >= FULL_SIZE || end - start == MOST_FILES;
        let next_is_alike = members.get(end).is_some_and(|next| is_compressed(next.path) == is_compressed(member.path));
        if is_full || !next_is_alike {
            groups.push(start..end);
            start = end;
            size = 0;
        }
    }
    groups
}

/// Returns a temporary file that is ready to be read from its start.
fn write_cabinet(members: &[Member<'_>], temp_dir: &Path, timestamp: u32, bar: &ProgressBar) -> Result<std::fs::File> {
    let compression = if is_compressed(members[0].path) { CompressionType::None } else { CompressionType::MsZip };
    let mut builder = CabinetBuilder::new();
    let folder = builder.add_folder(compression);
    for member in members {
        let utc = date_time(member.file.modified.unwrap_or(timestamp));
        folder.add_file(&member.id).set_datetime(PrimitiveDateTime::new(utc.date(), utc.time()));
    }

    let mut writer = builder.build(BufWriter::with_capacity(BUFFER_SIZE, tempfile::tempfile_in(temp_dir)?))?;
    for member in members {
        let output = writer.next_file()?.context("a cabinet ended early")?;
        member.file.content.write_to(&mut bar.wrap_write(output))?;
    }
    let mut output = writer.finish()?;
    // Seeking writes out the buffer first.
    output.rewind()?;
    Ok(output.into_inner()?)
}
