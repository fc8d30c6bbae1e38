//! A few bytes in the launcher that the packager fills in.
//!
//! They survive a renaming of the launcher. It finds them with no search of its file, to whose end a
//! signer may have added.

use std::ops::Range;

use bstr::ByteSlice;

/// The text by which the packager finds the stamp.
const MARK: Range<usize> = 0..16;
const INDEX: Range<usize> = 16..20;
const PAYLOAD_OFFSET: Range<usize> = 20..28;

pub type StampBytes = [u8; PAYLOAD_OFFSET.end];

/// The launcher's stamp. Its file holds the mark only here, so the packager overwrites these very bytes.
pub static STAMP_BYTES: StampBytes = *b"rpack stamp v1\0\xff\0\0\0\0\0\0\0\0\0\0\0\0";

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    /// Which of the app's launchers this is.
    pub index: u32,
    /// Where the app lies in this file, if it is a single-file app. In any other launcher it is 0.
    pub payload_offset: u64,
}

impl Stamp {
    pub fn from_bytes(bytes: &StampBytes) -> Self {
        Self {
            index: u32::from_le_bytes(bytes[INDEX].try_into().unwrap_or_default()),
            payload_offset: u64::from_le_bytes(bytes[PAYLOAD_OFFSET].try_into().unwrap_or_default()),
        }
    }

    /// Returns every stamp in `bytes`. A program that holds other programs may have several.
    pub fn all_in(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let starts = bytes.find_iter(&STAMP_BYTES[MARK]);
        starts.filter_map(|start| bytes[start..].first_chunk()).map(Self::from_bytes)
    }

    /// Returns `None` if `launcher` has no stamp, and so is not rpack's.
    pub fn write_into(self, launcher: &mut [u8]) -> Option<()> {
        let start = launcher.find(&STAMP_BYTES[MARK])?;
        let bytes = launcher.get_mut(start..start + STAMP_BYTES.len())?;
        bytes[INDEX].copy_from_slice(&self.index.to_le_bytes());
        bytes[PAYLOAD_OFFSET].copy_from_slice(&self.payload_offset.to_le_bytes());
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_read_as_it_was_written() {
        let stamp = Stamp { index: 3, payload_offset: 5 << 32 };
        let mut bytes = STAMP_BYTES;
        stamp.write_into(&mut bytes).unwrap();
        assert_eq!(Stamp::from_bytes(&bytes), stamp);
        assert_eq!(Stamp::all_in(&[&b"code"[..], &bytes].concat()).collect::<Vec<_>>(), [stamp]);
        assert_eq!(stamp.write_into(&mut [0; 64]), None);
    }
}
