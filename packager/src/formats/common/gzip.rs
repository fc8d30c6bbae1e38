//! Writes gzip on all cores. Each block ends on a byte boundary, so the blocks join into one ordinary stream.

use std::io::{self, Write};

use flate2::{Compress, Compression, Crc, FlushCompress};
use rayon::prelude::*;

use super::compression;
use super::mark::MARK;

/// Every gzip stream begins with these bytes.
pub const MAGIC: [u8; 2] = [0x1f, 0x8b];

const BLOCK_SIZE: usize = 1 << 20;
/// So many blocks wait for each thread before they are all compressed.
const BLOCKS_PER_THREAD: usize = 8;
const LEVEL: u32 = 5;

/// Its stream has rpack's mark as its comment.
pub struct GzipWriter<W> {
    output: W,
    /// The bytes that are not compressed yet.
    pending: Vec<u8>,
    crc: Crc,
}

/// Whether `stream` begins with the header that a [`GzipWriter`] writes.
pub fn has_mark(stream: &[u8]) -> bool {
    let decoder = flate2::read::GzDecoder::new(stream);
    decoder.header().and_then(|header| header.comment()) == Some(MARK.as_bytes())
}

impl<W: Write> GzipWriter<W> {
    pub fn new(mut output: W) -> io::Result<Self> {
        output.write_all(&header())?;
        Ok(Self { output, pending: Vec::new(), crc: Crc::new() })
    }

    fn compress_pending(&mut self) -> io::Result<()> {
        let blocks = self.pending.par_chunks(BLOCK_SIZE).with_max_len(1);
        for compressed in blocks.map(compress_block).collect::<io::Result<Vec<_>>>()? {
            self.output.write_all(&compressed)?;
        }
        self.crc.update(&self.pending);
        self.pending.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        const LAST_EMPTY_BLOCK: [u8; 2] = [3, 0];
        self.compress_pending()?;
        self.output.write_all(&LAST_EMPTY_BLOCK)?;
        self.output.write_all(&self.crc.sum().to_le_bytes())?;
        self.output.write_all(&self.crc.amount().to_le_bytes())?;
        Ok(self.output)
    }
}

impl<W: Write> Write for GzipWriter<W> {
    /// Blocks begin at multiples of their size, so the output does not depend on the number of cores.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let batch_size = BLOCK_SIZE * BLOCKS_PER_THREAD * compression::threads();
        let taken = bytes.len().min(batch_size - self.pending.len());
        self.pending.extend(&bytes[..taken]);
        if self.pending.len() == batch_size {
            self.compress_pending()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// RFC 1952 describes the fields.
fn header() -> Vec<u8> {
    const DEFLATE: u8 = 8;
    const HAS_COMMENT: u8 = 0x10;
    const NO_DATE: [u8; 4] = [0; 4];
    const NO_EXTRA_FLAGS: u8 = 0;
    const UNIX: u8 = 3;
    [&MAGIC[..], &[DEFLATE, HAS_COMMENT], &NO_DATE, &[NO_EXTRA_FLAGS, UNIX], MARK.as_bytes(), b"\0"].concat()
}

fn compress_block(block: &[u8]) -> io::Result<Vec<u8>> {
    // `compress_vec` never grows the vector, and deflate makes random bytes a little longer.
    let mut compressed = Vec::with_capacity(block.len() + block.len() / 4 + 1024);
    let with_zlib_header = false;
    let mut deflate = Compress::new(Compression::new(LEVEL), with_zlib_header);
    deflate.compress_vec(block, &mut compressed, FlushCompress::Sync)?;
    Ok(compressed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Read;

    #[test]
    fn a_plain_decoder_reads_all_blocks() {
        for size in [0, 1, BLOCK_SIZE, 17 * BLOCK_SIZE + 5] {
            let mut plain = vec![0; size];
            // These bytes look random, and so take the most room once they are compressed.
            blake3::Hasher::new().finalize_xof().fill(&mut plain);
            let mut writer = GzipWriter::new(Vec::new()).unwrap();
            writer.write_all(&plain).unwrap();
            let mut read = Vec::new();
            flate2::read::GzDecoder::new(&writer.finish().unwrap()[..]).read_to_end(&mut read).unwrap();
            assert!(read == plain, "{size}");
        }
    }
}
