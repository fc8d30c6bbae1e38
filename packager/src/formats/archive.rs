//! `zip` and `tar.gz`: the app's folder, or the `.app`.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use zip::write::{SimpleFileOptions, ZipFileBuilder};
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::gzip::GzipWriter;
use super::tarball::Tarball;
use super::{MARK, batch_bytes, date_time, is_compressed, progress};
use crate::layout::Package;
use crate::tree::File;

/// A larger file is compressed as it is written, on one core, and so is never whole in memory.
const LARGEST_BUFFERED: u64 = 128 << 20;

pub fn write_tar_gz(package: &Package<'_>, path: &Path) -> Result<()> {
    let gzip = GzipWriter::new(fs_err::File::create(path)?)?;
    let mut tarball = Tarball::new(gzip, package.request.timestamp, &progress(package, path));
    tarball.tree(&package.tree.clone().below(&package.shape.root()))?;
    tarball.finish()?.finish()?;
    Ok(())
}

pub fn write_zip(package: &Package<'_>, path: &Path) -> Result<()> {
    let (tree, bar) = (package.tree.clone().below(&package.shape.root()), progress(package, path));
    let at = date_time(package.request.timestamp);
    let time = DateTime::from_date_and_time(
        at.year() as u16,
        at.month().into(),
        at.day(),
        at.hour(),
        at.minute(),
        at.second(),
    )
    .unwrap_or_default();
    let common = SimpleFileOptions::default().system(System::Unix).last_modified_time(time);
    let options = |path: &str, file: &File| {
        let options = common.unix_permissions(file.mode()).large_file(file.content.size() >= u64::from(u32::MAX / 2));
        if is_compressed(path) {
            options.compression_method(CompressionMethod::Stored)
        } else {
            options.compression_level(Some(5))
        }
    };

    let mut zip = ZipWriter::new(BufWriter::with_capacity(1 << 17, fs_err::File::create(path)?));
    zip.set_comment(MARK)?;
    for folder in tree.folders() {
        zip.add_directory(folder, common.unix_permissions(0o755))?;
    }
    let (streamed, buffered): (Vec<_>, Vec<_>) =
        tree.files.iter().partition(|(path, file)| is_compressed(path) || file.content.size() > LARGEST_BUFFERED);
    let mut rest = &buffered[..];
    while !rest.is_empty() {
        let sizes = rest.iter().scan(0, |sum, (_, file)| Some(std::mem::replace(sum, *sum + file.content.size())));
        let batch;
        (batch, rest) = rest.split_at(sizes.take_while(|&before| before < 4 * batch_bytes()).count());
        let prepare = |&(path, file): &(&String, &File)| {
            let mut entry = ZipFileBuilder::new(path, options(path, file))?;
            file.content.write_to(&mut bar.wrap_write(&mut entry))?;
            Ok(entry.finish()?)
        };
        for entry in batch.par_iter().with_max_len(1).map(prepare).collect::<Result<Vec<_>>>()? {
            zip.add_prepared_file(entry)?;
        }
    }
    for (path, file) in streamed {
        zip.start_file(path, options(path, file))?;
        file.content.write_to(&mut bar.wrap_write(&mut zip))?;
    }
    Ok(zip.finish()?.flush()?)
}
