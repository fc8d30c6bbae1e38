//! `zip` and `tar.gz`: the app's folder, or the `.app`.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use zip::write::{FullFileOptions, ZipFileBuilder};
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use super::gzip::GzipWriter;
use super::tarball::Tarball;
use super::{MARK, batch_bytes, date_time, is_compressed, progress};
use crate::target::Os;
use crate::tree::File;

/// A larger file is compressed as it is written, on one core, and so is never whole in memory.
const LARGEST_BUFFERED: u64 = 128 << 20;
/// 1 January 1980.
const FIRST_ZIP_DATE: u32 = 315_532_800;

pub const ZIP: Format = Format {
    name: "zip",
    systems: Os::ALL,
    is_solid: false,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.zip", file_stem(about, target)),
        is_program: false,
        write: write_zip,
    }),
};

pub const TAR_GZ: Format = Format {
    name: "tar.gz",
    systems: Os::ALL,
    is_solid: false,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.tar.gz", file_stem(about, target)),
        is_program: false,
        write: write_tar_gz,
    }),
};

fn write_tar_gz(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let gzip = GzipWriter::new(fs_err::File::create(path)?)?;
    let mut tarball = Tarball::new(gzip, input.request.timestamp, &progress(layout, path));
    tarball.tree(&layout.tree.clone().below(&layout.folder.root()))?;
    tarball.finish()?.finish()?;
    Ok(())
}

fn write_zip(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let (tree, bar) = (layout.tree.clone().below(&layout.folder.root()), progress(layout, path));
    let timestamp = input.request.timestamp;
    let options = |path: &str, file: &File| file_options(path, file, timestamp);

    let mut zip = ZipWriter::new(BufWriter::with_capacity(1 << 17, fs_err::File::create(path)?));
    zip.set_comment(MARK)?;
    for folder in tree.folders() {
        zip.add_directory(folder, dated(timestamp)?.unix_permissions(0o755))?;
    }
    let (streamed, buffered): (Vec<_>, Vec<_>) =
        tree.files.iter().partition(|(path, file)| is_compressed(path) || file.content.size() > LARGEST_BUFFERED);
    let mut rest = &buffered[..];
    while !rest.is_empty() {
        let sizes = rest.iter().scan(0, |sum, (_, file)| Some(std::mem::replace(sum, *sum + file.content.size())));
        let batch;
        (batch, rest) = rest.split_at(sizes.take_while(|&before| before < 4 * batch_bytes()).count());
        let prepare = |&(path, file): &(&String, &File)| {
            let mut entry = ZipFileBuilder::new(path, options(path, file)?)?;
            file.content.write_to(&mut bar.wrap_write(&mut entry))?;
            Ok(entry.finish()?)
        };
        for entry in batch.par_iter().with_max_len(1).map(prepare).collect::<Result<Vec<_>>>()? {
            zip.add_prepared_file(entry)?;
        }
    }
    for (path, file) in streamed {
        zip.start_file(path, options(path, file)?)?;
        file.content.write_to(&mut bar.wrap_write(&mut zip))?;
    }
    Ok(zip.finish()?.flush()?)
}

fn file_options(path: &str, file: &File, timestamp: u32) -> Result<FullFileOptions<'static, 'static>> {
    let options = dated(file.modified.unwrap_or(timestamp))?
        .unix_permissions(file.mode())
        .large_file(file.content.size() >= u64::from(u32::MAX / 2));
    if is_compressed(path) {
        return Ok(options.compression_method(CompressionMethod::Stored));
    }
    Ok(options.compression_level(Some(5)))
}

/// A zip's own date field has no time zone, no odd seconds and no year before 1980. It gets UTC, so that
/// the packer's zone does not matter, and the exact date goes into the extra field that most unpackers prefer.
fn dated(seconds: u32) -> Result<FullFileOptions<'static, 'static>> {
    let at = date_time(seconds.max(FIRST_ZIP_DATE));
    let (year, month) = (at.year() as u16, at.month().into());
    let date = DateTime::from_date_and_time(year, month, at.day(), at.hour(), at.minute(), at.second())?;
    let options = FullFileOptions::default().system(System::Unix).last_modified_time(date);
    Ok(options.with_extended_timestamp(Some(seconds), None, None)?)
}
