//! Writes gzip, as RFC 1952 describes it. It is one member, since some readers stop after the first.

use std::io::Write;

use anyhow::Result;
use flate2::Crc;

use super::compress::{Algorithm, Compressor, Stream, deflate};
use super::mark::MARK;

/// Every gzip stream begins with these bytes.
pub const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Whether `stream` begins with the header that [`write`] gives it.
pub fn has_mark(stream: &[u8]) -> bool {
    let decoder = flate2::read::GzDecoder::new(stream);
    decoder.header().and_then(|header| header.comment()) == Some(MARK.as_bytes())
}

/// The header has rpack's mark as its comment.
pub fn write(stream: &Stream, compressor: &Compressor, output: &mut (impl Write + Send)) -> Result<()> {
    output.write_all(&header())?;
    let mut crc = Crc::new();
    compressor.run(Algorithm::Deflate, std::slice::from_ref(stream), |_, block| {
        crc.combine(&block.crc);
        Ok(output.write_all(&block.bytes)?)
    })?;
    Ok(output.write_all(&[&deflate::END[..], &crc.sum().to_le_bytes(), &crc.amount().to_le_bytes()].concat())?)
}

fn header() -> Vec<u8> {
    const DEFLATE: u8 = 8;
    const HAS_COMMENT: u8 = 0x10;
    const NO_DATE: [u8; 4] = [0; 4];
    const NO_EXTRA_FLAGS: u8 = 0;
    const UNIX: u8 = 3;
    [&MAGIC[..], &[DEFLATE, HAS_COMMENT], &NO_DATE, &[NO_EXTRA_FLAGS, UNIX], MARK.as_bytes(), b"\0"].concat()
}
