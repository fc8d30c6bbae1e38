//! The format `zip` is an archive of the app's folder, or of its `.app`.

use std::io::{BufWriter, Read, SeekFrom, Write};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;
use rpack_contract::app::layout::INVENTORY;
use zip::write::{FullFileOptions, ZipFileBuilder};
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::common::compression::{self, BUFFER_SIZE, is_compressed};
use super::common::mark::{ExistingFile, MARK};
use super::common::reproducible::date_time;
use super::common::tarball::FOLDER_MODE;
use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use crate::target::Os;
use crate::tree::File;

pub const FORMAT: Format = Format {
    name: "zip",
    systems: Os::ALL,
    is_solid: false,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.zip", file_stem(about, target)),
        is_program: false,
        write,
        is_made_by_rpack,
    }),
};

const MAGIC: &[u8] = b"PK\x03\x04";
const LEVEL: i64 = 5;
/// A larger file is compressed as it is written, on one core, and so is never whole in memory.
const LARGEST_BUFFERED: u64 = 128 << 20;
/// This is enough work to keep a core busy, and little enough to hold in memory.
const BATCH_SIZE_PER_THREAD: u64 = 64 << 20;
/// A file of this size gets the fields of Zip64, well before it could outgrow the plain ones.
const SMALLEST_ZIP64_FILE: u64 = u32::MAX as u64 / 2;
/// A zip can state no date before 1 January 1980.
const FIRST_ZIP_DATE: u32 = 315_532_800;

type Options = FullFileOptions<'static, 'static>;

/// A file that is to go into the zip.
struct Entry<'a> {
    path: &'a str,
    file: &'a File,
    /// Its date, in seconds since 1970.
    modified: u32,
}

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let tree = input.layout.tree.clone().below(&input.layout.folder.root());
    let timestamp = input.request.timestamp;
    let bar = input.progress_bar(path);
    let mut zip = ZipWriter::new(BufWriter::with_capacity(BUFFER_SIZE, fs_err::File::create(path)?));
    zip.set_comment(MARK)?;
    for folder in tree.folders() {
        zip.add_directory(folder, options_with_date(timestamp)?.unix_permissions(FOLDER_MODE))?;
    }

    let mut buffered = Vec::new();
    let mut streamed = Vec::new();
    for (path, file) in &tree.files {
        let entry = Entry { path, file, modified: file.modified.unwrap_or(timestamp) };
        if is_compressed(path) || file.content.size() > LARGEST_BUFFERED {
            streamed.push(entry);
        } else {
            buffered.push(entry);
        }
    }
    for batch in into_batches(buffered) {
        let compress = |entry: &Entry<'_>| {
            let mut builder = ZipFileBuilder::new(entry.path, entry.options()?)?;
            entry.write_to(&mut builder, &bar)?;
            Ok(builder.finish()?)
        };
        for compressed in batch.par_iter().with_max_len(1).map(compress).collect::<Result<Vec<_>>>()? {
            zip.add_prepared_file(compressed)?;
        }
    }
    for entry in streamed {
        zip.start_file(entry.path, entry.options()?)?;
        entry.write_to(&mut zip, &bar)?;
    }
    Ok(zip.finish()?.flush()?)
}

/// Cuts the list into runs whose files are compressed at the same time.
fn into_batches(entries: Vec<Entry<'_>>) -> Vec<Vec<Entry<'_>>> {
    let full_size = BATCH_SIZE_PER_THREAD * compression::threads() as u64;
    let mut batches = Vec::new();
    let mut batch = Vec::new();
    let mut batch_size = 0;
    for entry in entries {
        batch_size += entry.file.content.size();
        batch.push(entry);
        if batch_size >= full_size {
            batches.push(std::mem::take(&mut batch));
            batch_size = 0;
        }
    }
    batches.push(batch);
    batches
}

impl Entry<'_> {
    fn options(&self) -> Result<Options> {
        let options = options_with_date(self.modified)?
            .unix_permissions(self.file.mode())
            .large_file(self.file.content.size() >= SMALLEST_ZIP64_FILE);
        if is_compressed(self.path) {
            return Ok(options.compression_method(CompressionMethod::Stored));
        }
        Ok(options.compression_level(Some(LEVEL)))
    }

    fn write_to(&self, output: impl Write, bar: &ProgressBar) -> Result<()> {
        Ok(self.file.content.write_to(&mut bar.wrap_write(output))?)
    }
}

/// A zip's own date field has no time zone, no odd seconds and no year before 1980. It gets UTC, so that
/// the host's zone does not matter, and the exact date goes into the extra field that most unpackers prefer.
fn options_with_date(seconds: u32) -> Result<Options> {
    let utc = date_time(seconds.max(FIRST_ZIP_DATE));
    let year = utc.year() as u16;
    let date =
        DateTime::from_date_and_time(year, utc.month().into(), utc.day(), utc.hour(), utc.minute(), utc.second())?;
    let options = Options::default().system(System::Unix).last_modified_time(date);
    Ok(options.with_extended_timestamp(Some(seconds), None, None)?)
}

/// The mark is the comment of the zip, which must also hold an app.
fn is_made_by_rpack(file: &mut ExistingFile) -> Result<bool> {
    if !file.head().starts_with(MAGIC) {
        return Ok(false);
    }
    // The comment ends the file. Other zips, of which a folder may hold many, are not opened at all.
    let mut end = [0; MARK.len()];
    file.reader_at(SeekFrom::End(-(MARK.len() as i64)))?.read_exact(&mut end)?;
    if end != MARK.as_bytes() {
        return Ok(false);
    }
    let zip = ZipArchive::new(file.reader()?)?;
    let holds_an_app = zip.file_names_raw().any(|name| name.ends_with(INVENTORY.as_bytes()));
    Ok(zip.comment() == MARK.as_bytes() && holds_an_app)
}
