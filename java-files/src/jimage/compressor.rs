//! Compresses resources for a jimage. A class gets `compact-cp`, and then any resource may get `zip`.

use libdeflater::CompressionLvl;

use super::layer::{HEADER_SIZE, Layer};
use super::shared_texts::SharedTexts;
use super::strings::{COMPACT_CP_OFFSET, ZIP_OFFSET};

/// One thread's means of compressing. The jimage's index must be built with the same shared texts.
pub struct Compressor<'a> {
    shared_texts: &'a SharedTexts,
    deflater: Option<libdeflater::Compressor>,
    /// The buffer for the `compact-cp` layer of one class after another.
    compact_layer: Vec<u8>,
}

impl<'a> Compressor<'a> {
    /// `level` goes from 1, which is fastest, to 12, which gives the smallest result. With none, nothing is deflated.
    pub fn new(shared_texts: &'a SharedTexts, level: Option<i32>) -> Self {
        let deflater = level.map(|level| libdeflater::Compressor::new(CompressionLvl::new(level).unwrap_or_default()));
        Self { shared_texts, deflater, compact_layer: Vec::new() }
    }

    /// Appends the compressed resource and returns its compressed size. If compressing saves nothing, this appends
    /// the resource as it is and returns `None`.
    pub fn append(&mut self, resource: &[u8], output: &mut Vec<u8>) -> Option<usize> {
        let start = output.len();
        if resource.len() > HEADER_SIZE {
            // With no more room than the resource itself takes, compressing fails unless it saves some.
            output.resize(start + resource.len(), 0);
            if let Some(compressed_size) = self.compress(resource, &mut output[start..]) {
                output.truncate(start + compressed_size);
                return Some(compressed_size);
            }
            output.truncate(start);
        }
        output.extend(resource);
        None
    }

    /// Writes the layers to the front of `room` and returns their size, or `None` if they do not fit.
    fn compress(&mut self, resource: &[u8], room: &mut [u8]) -> Option<usize> {
        let is_compacted = self.fill_compact_layer(resource);
        let input = if is_compacted { &self.compact_layer } else { resource };
        let Some(deflater) = &mut self.deflater else {
            room.get_mut(..input.len())?.copy_from_slice(input);
            return is_compacted.then_some(input.len());
        };

        let (header, payload) = room.split_at_mut(HEADER_SIZE);
        let payload_size = deflater.zlib_compress(input, payload).ok()?;
        let payload = &payload[..payload_size];
        let layer = Layer { method: ZIP_OFFSET, unpacked_size: input.len(), is_innermost: !is_compacted, payload };
        header.copy_from_slice(&layer.header());
        Some(HEADER_SIZE + payload_size)
    }

    /// Returns false if the resource cannot have that layer.
    fn fill_compact_layer(&mut self, resource: &[u8]) -> bool {
        self.compact_layer.clear();
        self.compact_layer.resize(HEADER_SIZE, 0);
        if !self.shared_texts.append_compacted(resource, &mut self.compact_layer) {
            return false;
        }
        let (header, payload) = self.compact_layer.split_at_mut(HEADER_SIZE);
        let layer = Layer { method: COMPACT_CP_OFFSET, unpacked_size: resource.len(), is_innermost: true, payload };
        header.copy_from_slice(&layer.header());
        true
    }
}

/// Appends a resource of `size` bytes that is already compressed as a zlib stream. Returns its compressed size.
pub fn append_zlib_stream(stream: &[u8], size: usize, output: &mut Vec<u8>) -> usize {
    let layer = Layer { method: ZIP_OFFSET, unpacked_size: size, is_innermost: true, payload: stream };
    output.extend(layer.header());
    output.extend(stream);
    HEADER_SIZE + stream.len()
}
