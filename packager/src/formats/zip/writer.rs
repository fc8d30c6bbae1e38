//! Writes the records of a zip file, as PKWARE's APPNOTE describes them. The zip crate takes no data that is
//! deflated already, so with it one core would do a large file, and the cache could not help.

use std::io::{self, Seek, SeekFrom, Write};

use flate2::Crc;

use crate::formats::common::compress::{Packed, deflate};
use crate::formats::common::reproducible::date_time;

pub const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";
const END_RECORD: &[u8] = b"PK\x05\x06";
const ZIP64_END_RECORD: &[u8] = b"PK\x06\x06";
const ZIP64_END_LOCATOR: &[u8] = b"PK\x06\x07";

const DEFLATE_VERSION: u16 = 20;
const ZIP64_VERSION: u16 = 45;
const MADE_ON_UNIX: u16 = 3 << 8 | ZIP64_VERSION;
const NAME_IS_UTF8: u16 = 1 << 11;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;
const ZIP64_FIELD: u16 = 0x0001;
const TIMESTAMP_FIELD: u16 = 0x5455;

/// A file of this size gets the fields of Zip64, well before it could outgrow the plain ones.
const SMALLEST_ZIP64_FILE: u64 = u32::MAX as u64 / 2;
/// A zip can state no date before 1 January 1980.
const FIRST_ZIP_DATE: u32 = 315_532_800;

/// A file, or a folder, whose name ends in `/`.
pub struct Entry {
    pub name: String,
    /// This has the bits for the kind of file too.
    pub mode: u32,
    /// Its date, in seconds since 1970.
    pub modified: u32,
    pub size: u64,
}

pub struct Writer<W> {
    output: W,
    position: u64,
    /// The entry that is being written.
    open: Option<Written>,
    directory: Vec<u8>,
    entry_count: u64,
}

struct Written {
    entry: Entry,
    offset: u64,
    crc: Crc,
    packed_size: u64,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(output: W) -> Self {
        Self { output, position: 0, open: None, directory: Vec::new(), entry_count: 0 }
    }

    /// Ends the entry before, and begins this one.
    pub fn begin(&mut self, entry: Entry) -> io::Result<()> {
        self.end_entry()?;
        let written = Written { entry, offset: self.position, crc: Crc::new(), packed_size: 0 };
        self.write(&written.local_header())?;
        self.open = Some(written);
        Ok(())
    }

    /// Adds the next block of the entry's data.
    pub fn add(&mut self, block: &Packed) -> io::Result<()> {
        let Some(open) = self.open.as_mut().filter(|open| open.entry.size > 0) else { return Ok(()) };
        open.crc.combine(&block.crc);
        open.packed_size += block.bytes.len() as u64;
        self.write(&block.bytes)
    }

    /// The header is written again once the sizes are known, since some readers go by it alone.
    fn end_entry(&mut self) -> io::Result<()> {
        let Some(mut written) = self.open.take() else { return Ok(()) };
        if written.entry.size > 0 {
            self.write(&deflate::END)?;
            written.packed_size += deflate::END.len() as u64;
            self.output.seek(SeekFrom::Start(written.offset))?;
            self.output.write_all(&written.local_header())?;
            self.output.seek(SeekFrom::Start(self.position))?;
        }
        self.directory.extend(written.central_header());
        self.entry_count += 1;
        Ok(())
    }

    pub fn finish(mut self, comment: &str) -> io::Result<()> {
        self.end_entry()?;
        let (count, size, offset) = (self.entry_count, self.directory.len() as u64, self.position);
        let mut end = Fields(std::mem::take(&mut self.directory));
        if count >= u16::MAX.into() || offset + size >= u32::MAX.into() {
            const REST_OF_RECORD: u64 = 44;
            end.bytes(ZIP64_END_RECORD).u64(REST_OF_RECORD).u16(MADE_ON_UNIX).u16(ZIP64_VERSION).u32(0).u32(0);
            end.u64(count).u64(count).u64(size).u64(offset);
            end.bytes(ZIP64_END_LOCATOR).u32(0).u64(offset + size).u32(1);
        }
        let count = count.try_into().unwrap_or(u16::MAX);
        end.bytes(END_RECORD).u16(0).u16(0).u16(count).u16(count).u32(narrow(size)).u32(narrow(offset));
        end.u16(comment.len() as u16).bytes(comment.as_bytes());
        self.write(&end.0)?;
        self.output.flush()
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.output.write_all(bytes)
    }
}

impl Written {
    fn local_header(&self) -> Vec<u8> {
        let mut header = Fields(LOCAL_HEADER.to_vec());
        let extra = self.add_shared_fields(&mut header, None);
        header.bytes(self.entry.name.as_bytes()).bytes(&extra);
        header.0
    }

    fn central_header(&self) -> Vec<u8> {
        const DOS_FOLDER: u32 = 0x10;
        let dos_attributes = if self.entry.name.ends_with('/') { DOS_FOLDER } else { 0 };
        let mut header = Fields(CENTRAL_HEADER.to_vec());
        header.u16(MADE_ON_UNIX);
        let extra = self.add_shared_fields(&mut header, Some(self.offset));
        let [comment_length, disk, is_text] = [0; 3];
        header.u16(comment_length).u16(disk).u16(is_text).u32(self.entry.mode << 16 | dos_attributes);
        header.u32(narrow(self.offset)).bytes(self.entry.name.as_bytes()).bytes(&extra);
        header.0
    }

    /// Adds what both headers have, and returns the extra fields. Only the central one states an offset.
    fn add_shared_fields(&self, header: &mut Fields, offset: Option<u64>) -> Vec<u8> {
        let Entry { name, size, modified, .. } = &self.entry;
        let mut sizes = [*size, self.packed_size];
        let mut wide = Fields::default();
        if *size >= SMALLEST_ZIP64_FILE {
            wide.u64(sizes[0]).u64(sizes[1]);
            sizes = [u64::MAX; 2];
        }
        if let Some(offset) = offset.filter(|&offset| narrow(offset) == u32::MAX) {
            wide.u64(offset);
        }

        // A zip's own date has no time zone, no odd seconds and no year before 1980. It gets UTC, so that the host's
        // zone does not matter, and the exact date goes into the extra field that most unpackers prefer.
        const HAS_MODIFICATION_TIME: &[u8] = &[1];
        let mut extra = Fields::default();
        extra.u16(TIMESTAMP_FIELD).u16(5).bytes(HAS_MODIFICATION_TIME).u32(*modified);
        if !wide.0.is_empty() {
            extra.u16(ZIP64_FIELD).u16(wide.0.len() as u16).bytes(&wide.0);
        }

        header.u16(if wide.0.is_empty() { DEFLATE_VERSION } else { ZIP64_VERSION });
        header.u16(if name.is_ascii() { 0 } else { NAME_IS_UTF8 }).u16(if *size == 0 { STORED } else { DEFLATED });
        header.u32(dos_date_time(*modified)).u32(self.crc.sum()).u32(narrow(sizes[1])).u32(narrow(sizes[0]));
        header.u16(name.len() as u16).u16(extra.0.len() as u16);
        extra.0
    }
}

/// The largest number tells a reader to look into the fields of Zip64.
fn narrow(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

fn dos_date_time(seconds: u32) -> u32 {
    let utc = date_time(seconds.max(FIRST_ZIP_DATE));
    let date = (utc.year() as u32 - 1980) << 9 | u32::from(u8::from(utc.month())) << 5 | u32::from(utc.day());
    date << 16 | u32::from(utc.hour()) << 11 | u32::from(utc.minute()) << 5 | u32::from(utc.second() / 2)
}

/// Collects numbers with their lowest byte first.
#[derive(Default)]
struct Fields(Vec<u8>);

impl Fields {
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    fn u16(&mut self, number: u16) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    fn u32(&mut self, number: u32) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    fn u64(&mut self, number: u64) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }
}
