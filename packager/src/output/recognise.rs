//! Tells rpack's own files from all others, whichever version made them and whoever signed them since.
//!
//! Each format has one field for [`MARK`], and only that field counts: the words may as well be in a
//! README, or in an archive that holds one of our files.

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use memchr::memmem;
use rpack_contract::app::layout::INVENTORY;
use serde_json::Value;

use crate::formats::MARK;

/// The launcher at the start of a single-file app, with its icons, is smaller than this.
const LARGEST_LAUNCHER: u64 = 32 << 20;
const LARGEST_JSON: u64 = 64 << 20;

type Reader = BufReader<fs_err::File>;

pub fn is_ours(path: &Path) -> Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let mut file = BufReader::new(fs_err::File::open(path)?);
    let head = read_at(&mut file, 0, 256)?;
    file.rewind()?;
    let has_mark = match &head[..] {
        [b'P', b'K', 3, 4, ..] => zip_has_mark(file),
        [0x1f, 0x8b, ..] => Ok(gzip_has_mark(&head)),
        [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] => Ok(deb_has_mark(&head)),
        [0xed, 0xab, 0xee, 0xdb, ..] => rpm_has_mark(file),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => msi_has_mark(file),
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => is_single_file_app(file),
        [b'{', ..] => bill_has_mark(file),
        _ => image_has_mark(file),
    };
    // What cannot be read as its format is not as rpack wrote it.
    Ok(has_mark.unwrap_or(false))
}

fn read_at(file: &mut Reader, offset: u64, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn zip_has_mark(mut file: Reader) -> Result<bool> {
    // The comment ends the file. Other zips, of which a folder may hold many, are not opened at all.
    let comment_start = file.seek(SeekFrom::End(-(MARK.len() as i64)))?;
    if read_at(&mut file, comment_start, MARK.len() as u64)? != MARK.as_bytes() {
        return Ok(false);
    }
    let zip = zip::ZipArchive::new(file)?;
    let holds_an_app = zip.file_names_raw().any(|name| name.ends_with(INVENTORY.as_bytes()));
    Ok(zip.comment() == MARK.as_bytes() && holds_an_app)
}

fn gzip_has_mark(head: &[u8]) -> bool {
    let decoder = flate2::read::GzDecoder::new(head);
    decoder.header().and_then(|header| header.comment()) == Some(MARK.as_bytes())
}

/// The mark is in the gzip header of the second member, which holds the control files.
fn deb_has_mark(head: &[u8]) -> bool {
    const MEMBER_HEADER: usize = 60;
    const CONTROL_FILES: usize = "!<arch>\n".len() + MEMBER_HEADER + "2.0\n".len() + MEMBER_HEADER;
    head.starts_with(b"!<arch>\ndebian-binary") && head.get(CONTROL_FILES..).is_some_and(gzip_has_mark)
}

fn rpm_has_mark(mut file: Reader) -> Result<bool> {
    Ok(rpm::PackageMetadata::parse(&mut file)?.get_cookie()? == MARK)
}

fn msi_has_mark(file: Reader) -> Result<bool> {
    Ok(msi::Package::open(file)?.summary_info().creating_application() == Some(MARK))
}

/// The launcher's stamp must lead to an index. In a program that only holds such an app, it leads elsewhere.
fn is_single_file_app(mut file: Reader) -> Result<bool> {
    const STAMP: &[u8] = b"rpack stamp v1\0\xff";
    const INDEX_START: &[u8] = b"identifier=";
    let launcher = read_at(&mut file, 0, LARGEST_LAUNCHER)?;
    for stamp in memmem::find_iter(&launcher, STAMP) {
        // The launcher's number comes first, and the index's text follows its length.
        let fields = launcher.get(stamp + STAMP.len() + size_of::<u32>()..);
        let Some(offset) = fields.and_then(<[u8]>::first_chunk) else { continue };
        let text_start = u64::from_le_bytes(*offset).saturating_add(size_of::<u64>() as u64);
        if read_at(&mut file, text_start, INDEX_START.len() as u64).is_ok_and(|text| text == INDEX_START) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn bill_has_mark(file: Reader) -> Result<bool> {
    let bill: Value = serde_json::from_reader(file.take(LARGEST_JSON))?;
    let mut properties = bill["metadata"]["properties"].as_array().into_iter().flatten();
    Ok(bill["bomFormat"] == "CycloneDX" && properties.any(|property| property["value"] == MARK))
}

fn image_has_mark(file: Reader) -> Result<bool> {
    let mut archive = tar::Archive::new(file);
    for entry in archive.entries_with_seek()? {
        let entry = entry?;
        // Somebody who archives an unpacked image of ours leaves their user name in it.
        if entry.header().username_bytes().is_some_and(|name| !name.is_empty()) {
            return Ok(false);
        }
        if *entry.path_bytes() == *b"index.json" {
            let index: Value = serde_json::from_reader(entry.take(LARGEST_JSON))?;
            return Ok(index["annotations"]["comment"] == MARK);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const STARTS: [&[u8]; 8] = [
        b"PK\x03\x04",
        b"\x1f\x8b\x08",
        b"!<arch>\ndebian-binary",
        b"\xed\xab\xee\xdb",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        b"\x7fELF rpack stamp v1\0\xff",
        b"{",
        b"",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_file_with_the_words_is_not_ours(
            start in prop::sample::select(&STARTS[..]),
            middle in prop::collection::vec(any::<u8>(), 0..700),
        ) {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs_err::write(file.path(), [start, &middle, MARK.as_bytes()].concat()).unwrap();
            prop_assert!(!is_ours(file.path()).unwrap());
        }
    }
}
