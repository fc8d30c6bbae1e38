//! Makes pieces of a deflate stream (RFC 1951) that can be joined.
//!
//! libdeflate gives smaller results than zlib does, and sooner, but only as a whole stream. So that is opened again.

use anyhow::{Context, Result, ensure};
use libdeflater::{CompressionLvl, Compressor};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use miniz_oxide::inflate::core::{BlockBoundaryState, DecompressorOxide, decompress};

use super::stream::Kind;

pub(super) const BLOCK_SIZE: u64 = 2 << 20;
/// This is an empty block that is marked as the last.
pub const END: [u8; 2] = [3, 0];
const HEADER_BITS: usize = 3;
/// A stored block's length of zero, and its complement.
const NO_LENGTH: [u8; 4] = [0, 0, 0xff, 0xff];

pub(super) fn compress(plain: &[u8], kind: Kind, is_thorough: bool) -> Result<Vec<u8>> {
    // From level 10 on libdeflate searches for the best matches, which gains 3% in five times the time.
    let level = match (kind.is_from_jdk(), is_thorough) {
        (true, true) => 12,
        (true, false) | (false, true) => 10,
        (false, false) => 6,
    };
    let mut compressor = Compressor::new(CompressionLvl::new(level).unwrap_or_default());
    let mut stream = vec![0; compressor.deflate_compress_bound(plain.len())];
    let size = compressor.deflate_compress(plain, &mut stream)?;
    stream.truncate(size);

    // An empty stored block leads to the next whole byte. Its header is all zeros, as the spare bits are.
    let end_bit = unmark_last_block(&mut stream, plain.len())?;
    stream.resize((end_bit + HEADER_BITS).div_ceil(8), 0);
    stream.extend(NO_LENGTH);
    Ok(stream)
}

/// Returns the position of the bit after the last block. Only inflating tells where blocks begin and end.
fn unmark_last_block(stream: &mut [u8], plain_size: usize) -> Result<usize> {
    const FLAGS: u32 = TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;

    let mut plain = vec![0; plain_size + 1];
    let mut inflated = 0;
    let mut bit: usize = 0;
    loop {
        let (first_byte, shift) = (&mut stream[bit / 8], bit % 8);
        let is_last = *first_byte >> shift & 1 == 1;
        *first_byte &= !(1 << shift);
        let mut start = BlockBoundaryState::default();
        if shift > 0 {
            start.num_bits = 8 - shift as u8;
            start.bit_buf = *first_byte >> shift;
        }

        let mut inflater = DecompressorOxide::from_block_boundary_state(&start);
        let next_byte = bit.div_ceil(8);
        let (status, read, written) = decompress(&mut inflater, &stream[next_byte..], &mut plain, inflated, FLAGS);
        ensure!(status == TINFLStatus::BlockBoundary, "a block that was just deflated cannot be read: {status:?}");
        let bits_left = inflater.block_boundary_state().context("a deflated block has no end")?.num_bits;
        bit = (next_byte + read) * 8 - usize::from(bits_left);
        inflated += written;
        if is_last {
            return Ok(bit);
        }
    }
}
