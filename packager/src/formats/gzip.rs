//! gzip on all cores. Each block ends on a byte boundary, so the blocks join into one ordinary stream.

use std::io::{self, Write};

use flate2::{Compress, Compression, Crc, FlushCompress};
use rayon::prelude::*;

use super::MARK;

const BLOCK: usize = 1 << 20;
const LEVEL: u32 = 5;

pub struct GzipWriter<W> {
    output: W,
    pending: Vec<u8>,
    crc: Crc,
}

impl<W: Write> GzipWriter<W> {
    pub fn new(mut output: W) -> io::Result<Self> {
        const DEFLATE: u8 = 8;
        const HAS_COMMENT: u8 = 0x10;
        const UNIX: u8 = 3;
        output
            .write_all(&[&[0x1f, 0x8b, DEFLATE, HAS_COMMENT, 0, 0, 0, 0, 0, UNIX], MARK.as_bytes(), &[0]].concat())?;
        Ok(Self { output, pending: Vec::new(), crc: Crc::new() })
    }

    fn compress_pending(&mut self) -> io::Result<()> {
        let compress = |block: &[u8]| {
            let mut packed = Vec::with_capacity(block.len() + block.len() / 4 + 1024);
            Compress::new(Compression::new(LEVEL), false).compress_vec(block, &mut packed, FlushCompress::Sync)?;
            Ok(packed)
        };
        for packed in self.pending.par_chunks(BLOCK).with_max_len(1).map(compress).collect::<io::Result<Vec<_>>>()? {
            self.output.write_all(&packed)?;
        }
        self.crc.update(&self.pending);
        self.pending.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        const LAST_EMPTY_BLOCK: [u8; 2] = [3, 0];
        self.compress_pending()?;
        self.output.write_all(
            &[&LAST_EMPTY_BLOCK[..], &self.crc.sum().to_le_bytes(), &self.crc.amount().to_le_bytes()].concat(),
        )?;
        Ok(self.output)
    }
}

impl<W: Write> Write for GzipWriter<W> {
    /// Blocks begin at multiples of their size, so the output does not depend on the number of cores.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let batch = BLOCK * 8 * rayon::current_num_threads().min(16);
        let taken = bytes.len().min(batch - self.pending.len());
        self.pending.extend(&bytes[..taken]);
        if self.pending.len() == batch {
            self.compress_pending()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Read;

    #[test]
    fn a_plain_decoder_reads_all_blocks() {
        for size in [0, 1, BLOCK, 17 * BLOCK + 5] {
            let plain: Vec<u8> = (0..size as u64)
                .map(|index| (index.wrapping_mul(index).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8)
                .collect();
            let mut writer = GzipWriter::new(Vec::new()).unwrap();
            writer.write_all(&plain).unwrap();
            let mut read = Vec::new();
            flate2::read::GzDecoder::new(&writer.finish().unwrap()[..]).read_to_end(&mut read).unwrap();
            assert!(read == plain, "{size}");
        }
    }
}
