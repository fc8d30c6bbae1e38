//! The cabinets that hold an installer's files. There are several, so that all cores can compress.

use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use cab::{CabinetBuilder, CompressionType};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::formats::common::compression::is_compressed;
use crate::formats::common::reproducible::date_time;
use crate::tree::File;

const BYTES_EACH: u64 = 8 << 20;
const FILES_EACH: usize = 5000;

pub struct Member<'a> {
    /// Its key in the File table.
    pub id: String,
    pub path: &'a str,
    pub file: &'a File,
}

/// Each cabinet with the number of its last file, counted from 1.
pub fn write(
    members: &[Member<'_>],
    folder: &Path,
    timestamp: u32,
    bar: &ProgressBar,
) -> Result<Vec<(usize, std::fs::File)>> {
    let (mut groups, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, member) in members.iter().enumerate() {
        bytes += member.file.content.size();
        let next_differs =
            members.get(index + 1).is_none_or(|next| is_compressed(next.path) != is_compressed(member.path));
        if bytes >= BYTES_EACH || index + 1 - start == FILES_EACH || next_differs {
            groups.push(start..index + 1);
            (start, bytes) = (index + 1, 0);
        }
    }
    let cabinet = |group: std::ops::Range<usize>| {
        let members = &members[group.clone()];
        let mut builder = CabinetBuilder::new();
        let files = builder.add_folder(if is_compressed(members[0].path) {
            CompressionType::None
        } else {
            CompressionType::MsZip
        });
        for member in members {
            let at = date_time(member.file.modified.unwrap_or(timestamp));
            files.add_file(&member.id).set_datetime(time::PrimitiveDateTime::new(at.date(), at.time()));
        }
        let mut writer = builder.build(BufWriter::with_capacity(1 << 17, tempfile::tempfile_in(folder)?))?;
        for member in members {
            let mut output = bar.wrap_write(writer.next_file()?.context("a cabinet ended early")?);
            member.file.content.write_to(&mut output)?;
        }
        let mut output = writer.finish()?;
        output.flush()?;
        output.rewind()?;
        Ok((group.end, output.into_inner()?))
    };
    groups.into_par_iter().with_max_len(1).map(cabinet).collect()
}
