//! Reads and checks the code signature of a Mach-O file, with none of rpack's own code.

use std::fs;
use std::path::Path;

use object::macho::LC_CODE_SIGNATURE;
use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{Endianness, Object, ObjectSegment};
use sha2::{Digest, Sha256};

// A signature begins with an index of its parts. These are offsets in it.
const PART_COUNT: usize = 8;
const FIRST_PART_OFFSET: usize = 16;
const INDEX_ENTRY_LENGTH: usize = 8;

// The part with the hashes is the code directory. These are offsets in it.
const HASHES_OFFSET: usize = 16;
const SPECIAL_SLOT_COUNT: usize = 24;
const SIGNED_LENGTH: usize = 32;
const HASH_TYPE: usize = 37;
const LOG_OF_PAGE_SIZE: usize = 39;

const CODE_DIRECTORY_MAGIC: usize = 0xfade_0c02;
const HASH_TYPE_SHA256: u8 = 2;
const HASH_LENGTH: usize = 32;

pub struct Signature {
    /// These are the hashes of what is outside the file, from slot -1 on.
    special_slots: Vec<Vec<u8>>,
}

impl Signature {
    pub fn info_plist_hash(&self) -> &[u8] {
        &self.special_slots[0]
    }

    pub fn seal_hash(&self) -> &[u8] {
        &self.special_slots[2]
    }
}

/// Checks that the signature ends the file, and has the right hash of each page before it.
pub fn verify_signature(path: &Path) -> Signature {
    let bytes = fs::read(path).unwrap();
    let file = MachOFile64::<Endianness>::parse(&*bytes).unwrap();
    let Some(start) = signature_offset(&file) else { panic!("{} is not signed", path.display()) };
    let segment_ends = file.segments().map(|segment| segment.file_range()).map(|(offset, length)| offset + length);
    assert_eq!(segment_ends.max(), Some(bytes.len() as u64));

    let (signed, signature) = bytes.split_at(start);
    let directory = code_directory(signature);
    assert_eq!(word(directory, SIGNED_LENGTH), signed.len());
    let (before_hashes, page_hashes) = directory.split_at(word(directory, HASHES_OFFSET));
    for (page, hash) in signed.chunks(1 << directory[LOG_OF_PAGE_SIZE]).zip(page_hashes.chunks(HASH_LENGTH)) {
        assert_eq!(Sha256::digest(page)[..], *hash, "{}", path.display());
    }
    let special_slots = before_hashes.rchunks(HASH_LENGTH).take(word(directory, SPECIAL_SLOT_COUNT));
    Signature { special_slots: special_slots.map(<[u8]>::to_vec).collect() }
}

fn signature_offset(file: &MachOFile64<'_, Endianness>) -> Option<usize> {
    for command in file.macho_load_commands().unwrap() {
        if let LoadCommandVariant::LinkeditData(data) = command.unwrap().variant().unwrap()
            && data.cmd.get(file.endian()) == LC_CODE_SIGNATURE
        {
            return Some(data.dataoff.get(file.endian()) as usize);
        }
    }
    None
}

/// Returns the signature's bytes from its SHA-256 code directory on.
fn code_directory(signature: &[u8]) -> &[u8] {
    for number in 0..word(signature, PART_COUNT) {
        let part = &signature[word(signature, FIRST_PART_OFFSET + number * INDEX_ENTRY_LENGTH)..];
        if word(part, 0) == CODE_DIRECTORY_MAGIC && part[HASH_TYPE] == HASH_TYPE_SHA256 {
            return part;
        }
    }
    panic!("the signature has no SHA-256 code directory");
}

fn word(bytes: &[u8], offset: usize) -> usize {
    u32::from_be_bytes(*bytes[offset..].first_chunk().unwrap()) as usize
}
