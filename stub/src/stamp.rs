//! A few bytes in the launcher that the packager fills in. They survive renaming, and they are
//! found with no search of the file, whose end a signer may add to.

use bstr::ByteSlice;

const MARK_LENGTH: usize = 16;
const LENGTH: usize = MARK_LENGTH + 12;

static SLOT: [u8; LENGTH] = *b"rpack stamp v1\0\xff\0\0\0\0\0\0\0\0\0\0\0\0";

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    /// Which of the app's launchers this is.
    pub index: u32,
    /// Where the app lies in this file, if it is a single-file app; else 0.
    pub payload_offset: u64,
}

impl Stamp {
    pub(crate) fn own() -> Self {
        // SAFETY: a plain read of a static. It is volatile so that the compiler reads the bytes
        // in the file, not the ones in this source.
        let slot = unsafe { std::ptr::read_volatile(&SLOT) };
        let [.., a, b, c, d, e, f, g, h, i, j, k, l] = slot;
        Self { index: u32::from_le_bytes([a, b, c, d]), payload_offset: u64::from_le_bytes([e, f, g, h, i, j, k, l]) }
    }

    /// Returns `None` if `launcher` has no slot, and so is not rpack's.
    pub fn write_into(self, launcher: &mut [u8]) -> Option<()> {
        let start = launcher.find(&SLOT[..MARK_LENGTH])?;
        let fields = launcher.get_mut(start + MARK_LENGTH..start + LENGTH)?;
        fields[..4].copy_from_slice(&self.index.to_le_bytes());
        fields[4..].copy_from_slice(&self.payload_offset.to_le_bytes());
        Some(())
    }
}
