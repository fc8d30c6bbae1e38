//! Ad-hoc signatures for 64-bit Mach-O files. Apple's ARM machines run nothing without one.
//!
//! The signature is the end of the last segment, `__LINKEDIT`. Its code directory holds a hash of
//! each page before it. Its own numbers are big-endian.

use std::io::{self, Read};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::tree::Content;

pub const MAGIC: &[u8; 4] = b"\xcf\xfa\xed\xfe";
/// As much as [`is_code`] needs.
pub const HEAD_LENGTH: u64 = 16;
const HEADER: usize = 32;
const SEGMENT: u32 = 0x19;
const CODE_SIGNATURE: u32 = 0x1d;
const EXECUTABLE: u32 = 2;
const PAGE: usize = 4096;
const HASH: usize = 32;
const DIRECTORY_HEADER: usize = 88;

/// What a bundle's main program vouches for.
pub struct Sealed<'a> {
    pub info_plist: &'a [u8],
    pub resources: &'a [u8],
}

/// A binary with no signature, whose headers are ready for one.
pub struct Unsigned {
    pub bytes: Vec<u8>,
    link_edit: usize,
    signature_command: usize,
    text_size: u64,
}

pub struct Signed {
    /// The binary, then any payload, then `signature` make up the file.
    pub binary: Vec<u8>,
    pub signature: Vec<u8>,
    /// The hash of the code directory, by which a bundle's seal knows the binary.
    pub cdhash: [u8; 20],
}

fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn long(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Each load command's kind and offset.
fn commands(bytes: &[u8]) -> impl Iterator<Item = (u32, usize)> {
    let count = word(bytes, 16).filter(|_| bytes.starts_with(MAGIC)).unwrap_or(0);
    (0..count).scan(HEADER, move |next, _| {
        let (offset, size) = (*next, word(bytes, *next + 4).filter(|&size| size >= 8)?);
        *next += size as usize;
        Some((word(bytes, offset)?, offset))
    })
}

/// Whether a file that begins so is a program or a library for macOS, of any age and architecture.
pub fn is_code(head: &[u8]) -> bool {
    // These have the same header, and take no signature: an object file, a core dump, debug symbols.
    let is_linked = |kind: Option<u32>| !matches!(kind, None | Some(1 | 4 | 10));
    match head {
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => is_linked(word(head, 12)),
        [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => is_linked(word(head, 12).map(u32::swap_bytes)),
        // A universal binary begins as a class file does, but with a small count where that has its version.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..20, ..] => true,
        _ => false,
    }
}

pub fn holds_code(file: &Content) -> io::Result<bool> {
    Ok(is_code(&file.head(HEAD_LENGTH)?))
}

/// Whether a file that begins so is of the kind that [`sign`] takes, and has no signature yet.
pub fn lacks_signature(head: &[u8]) -> bool {
    head.starts_with(MAGIC) && !commands(head).any(|(kind, _)| kind == CODE_SIGNATURE)
}

impl Unsigned {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        Self::prepare(bytes).context("it is not a 64-bit Mach-O file with room for a signature")
    }

    fn prepare(mut bytes: Vec<u8>) -> Option<Self> {
        let segments: Vec<usize> =
            commands(&bytes).filter(|(kind, _)| *kind == SEGMENT).map(|(_, offset)| offset).collect();
        let named = |name: &[u8]| {
            segments
                .iter()
                .copied()
                .find(|&offset| bytes.get(offset + 8..offset + 72).is_some_and(|rest| rest.starts_with(name)))
        };
        let (text, link_edit) = (named(b"__TEXT\0")?, named(b"__LINKEDIT\0")?);
        let text_size = long(&bytes, text + 48)?;
        let existing = commands(&bytes).find(|(kind, _)| *kind == CODE_SIGNATURE).map(|(_, offset)| offset);
        let signature_command = match existing {
            Some(command) => {
                bytes.truncate(word(&bytes, command + 8)? as usize);
                command
            }
            None => {
                let (count, size) = (word(&bytes, 16)?, word(&bytes, 20)?);
                let (command, first_section) = (HEADER + size as usize, word(&bytes, text + 72 + 48)? as usize);
                let room =
                    bytes.get_mut(command..first_section)?.get_mut(..8).filter(|_| command + 16 <= first_section)?;
                room.copy_from_slice([CODE_SIGNATURE, 16].map(u32::to_le_bytes).as_flattened());
                bytes[16..24].copy_from_slice([count + 1, size + 16].map(u32::to_le_bytes).as_flattened());
                command
            }
        };
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        let is_whole = bytes.len() >= (signature_command + 16).max(link_edit + 72)
            && long(&bytes, link_edit + 40)? <= bytes.len() as u64;
        is_whole.then_some(Self { bytes, link_edit, signature_command, text_size })
    }

    /// `payload`, whose size is a multiple of 16, is to follow the binary as part of its last segment.
    pub fn sign(mut self, identifier: &str, payload: &Content, sealed: Option<Sealed<'_>>) -> Result<Signed> {
        let big = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<u8>>();
        let (no_requirements, no_certificates) = (big(&[0xfade_0c01, 12, 0]), big(&[0xfade_0b01, 8]));
        // Slots -3, -2 and -1, which lie before those of the pages.
        let special: Vec<[u8; HASH]> = match sealed {
            Some(sealed) => {
                [sealed.resources, &no_requirements, sealed.info_plist].map(|part| Sha256::digest(part).into()).to_vec()
            }
            None => vec![Sha256::digest(&no_requirements).into(), [0; HASH]],
        };
        let signed_size = u32::try_from(self.bytes.len() as u64 + payload.size())
            .ok()
            .context("a macOS program cannot be larger than 4 GiB")?;
        let pages = (signed_size as usize).div_ceil(PAGE);
        let hashes_offset = DIRECTORY_HEADER + identifier.len() + 1 + special.len() * HASH;
        let directory_size = (hashes_offset + pages * HASH) as u32;
        let index_size = 12 + 3 * 8;
        let blob_size = index_size + directory_size + 12 + 8;
        let signature_size = blob_size.next_multiple_of(16);

        let link_edit_size =
            u64::from(signed_size) + u64::from(signature_size) - long(&self.bytes, self.link_edit + 40).unwrap_or(0);
        self.bytes[self.link_edit + 32..][..8].copy_from_slice(&link_edit_size.next_multiple_of(1 << 14).to_le_bytes());
        self.bytes[self.link_edit + 48..][..8].copy_from_slice(&link_edit_size.to_le_bytes());
        self.bytes[self.signature_command + 8..][..8]
            .copy_from_slice([signed_size, signature_size].map(u32::to_le_bytes).as_flattened());

        const AD_HOC: u32 = 2;
        const SHA_256: u8 = 2;
        let counts = [hashes_offset as u32, DIRECTORY_HEADER as u32, special.len() as u32, pages as u32, signed_size];
        let mut directory = big(&[&[0xfade_0c02, directory_size, 0x2_0400, AD_HOC][..], &counts].concat());
        directory.extend([HASH as u8, SHA_256, 0, PAGE.ilog2() as u8]);
        directory.resize(DIRECTORY_HEADER - 16, 0);
        let is_program = word(&self.bytes, 12) == Some(EXECUTABLE);
        directory.extend([self.text_size, is_program.into()].map(u64::to_be_bytes).as_flattened());
        directory.extend(identifier.bytes().chain([0]).chain(special.concat()));
        let mut signed_bytes = io::BufReader::with_capacity(1 << 17, self.bytes.as_slice().chain(payload.reader()?));
        for start in (0..signed_size as usize).step_by(PAGE) {
            let page = &mut [0; PAGE][..PAGE.min(signed_size as usize - start)];
            signed_bytes.read_exact(page)?;
            directory.extend(Sha256::digest(page));
        }

        let cdhash = Sha256::digest(&directory)[..20].try_into()?;
        let slots = [0, index_size, 2, index_size + directory_size, 0x1_0000, index_size + directory_size + 12];
        let mut signature =
            [big(&[0xfade_0cc0, blob_size, 3]), big(&slots), directory, no_requirements, no_certificates].concat();
        signature.resize(signature_size as usize, 0);
        drop(signed_bytes);
        Ok(Signed { binary: self.bytes, signature, cdhash })
    }
}

pub struct SignedFile {
    pub content: Content,
    pub cdhash: [u8; 20],
}

pub fn sign(file: &Content, identifier: &str, sealed: Option<Sealed<'_>>) -> Result<SignedFile> {
    let signed = Unsigned::new(file.bytes()?.into_owned())?.sign(identifier, &Vec::new().into(), sealed)?;
    Ok(SignedFile { content: Content::from_chunks(vec![signed.binary, signed.signature]), cdhash: signed.cdhash })
}
