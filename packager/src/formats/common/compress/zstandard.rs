//! Makes each block a Zstandard frame of its own.

use anyhow::Result;
use zstd::zstd_safe::CParameter;

use super::stream::Kind;

pub(super) const BLOCK_SIZE: u64 = 8 << 20;
/// The high levels would by themselves take tables of 80 MB for each thread, for next to no gain.
const SMALLER_TABLES: [CParameter; 2] = [CParameter::ChainLog(22), CParameter::HashLog(21)];

pub(super) fn compress(plain: &[u8], kind: Kind, is_thorough: bool) -> Result<Vec<u8>> {
    let level = match (kind.is_from_jdk(), is_thorough) {
        (true, true) => 19,
        (true, false) | (false, true) => 10,
        (false, false) => 5,
    };
    let mut compressor = zstd::bulk::Compressor::new(level)?;
    compressor.include_checksum(true)?;
    if kind.is_from_jdk() {
        SMALLER_TABLES.into_iter().try_for_each(|size| compressor.set_parameter(size))?;
    }
    Ok(compressor.compress(plain)?)
}
