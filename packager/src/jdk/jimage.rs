//! Reads `lib/modules`, the JDK's container of classes. `docs/architecture.md` describes the format.
//! Every target is little-endian.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use crate::class_file::{self, Reader};

pub const MAGIC: u32 = 0xCAFE_DADA;
pub const COMPRESSED_MAGIC: u32 = 0xCAFE_FAFA;
pub const COMPRESSED_HEADER: usize = 29;
const HEADER: usize = 28;

/// The tags that `compact-cp` adds to a constant pool.
pub const SHARED_TEXT: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// The kinds of a location's attributes.
const MODULE: usize = 1;
const PARENT: usize = 2;
const BASE: usize = 3;
const EXTENSION: usize = 4;
const OFFSET: usize = 5;
const COMPRESSED_SIZE: usize = 6;
const SIZE: usize = 7;
const PREVIEW_FLAGS: usize = 8;

const MAX_RESOURCE: usize = 64 << 20;
const MAX_NAME: usize = 1024;
const MAX_LAYERS: usize = 4;

/// A JVM reads images of its own version of the format only.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Up to Java 26.
    #[default]
    V1_0 = 0x0001_0000,
    /// Adds flags for the resources of `--enable-preview`.
    V1_1 = 0x0001_0001,
}

/// Something in a JDK that is not damaged, but was invented after this version of rpack.
#[derive(Debug, thiserror::Error)]
#[error("{0} is unknown to this version of rpack")]
pub struct TooNew(pub String);

pub struct Image<B> {
    pub bytes: B,
    pub format: Format,
    offsets: Range<usize>,
    locations: Range<usize>,
    strings: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Location {
    pub stored: Range<usize>,
    pub size: usize,
    pub is_compressed: bool,
}

fn little_u32(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

impl<B: AsRef<[u8]>> Image<B> {
    pub fn parse(bytes: B) -> Result<Self> {
        let field = |index: usize| little_u32(bytes.as_ref(), 4 * index).context("it is cut off");
        ensure!(field(0)? == MAGIC, "it is not a little-endian jimage file");
        let version = field(1)?;
        let Some(format) = [Format::V1_0, Format::V1_1].into_iter().find(|format| *format as u32 == version) else {
            bail!(TooNew(format!("version {}.{} of the jimage format", version >> 16, version & 0xffff)));
        };
        let table = 4 * field(4)? as usize;
        let offsets = HEADER + table..HEADER + 2 * table;
        let locations = offsets.end..offsets.end + field(5)? as usize;
        let strings = locations.end..locations.end + field(6)? as usize;
        ensure!(strings.end <= bytes.as_ref().len(), "it is cut off");
        Ok(Self { bytes, format, offsets, locations, strings })
    }

    pub fn strings(&self) -> &[u8] {
        &self.bytes.as_ref()[self.strings.clone()]
    }

    fn string(&self, offset: usize, longest: usize) -> Option<&[u8]> {
        let rest = self.strings().get(offset..)?;
        Some(&rest[..memchr::memchr(0, &rest[..rest.len().min(longest + 1)])?])
    }

    /// Each resource's module, path and location, in the order in which they are stored.
    pub fn resources(&self) -> Result<Vec<(&str, String, Location)>> {
        let offsets =
            self.bytes.as_ref()[self.offsets.clone()].as_chunks().0.iter().map(|&offset| u32::from_le_bytes(offset));
        let resources: Option<Vec<_>> =
            offsets.filter(|&offset| offset != 0).map(|offset| self.resource_at(offset as usize)).collect();
        let mut resources = resources.context("its index is damaged or it is cut off")?;
        // These hold the tree of folders, which a new image makes anew.
        resources.retain(|(module, ..)| !matches!(*module, "" | "modules" | "packages"));
        resources.sort_unstable_by(|a, b| (a.2.stored.start, &a.1).cmp(&(b.2.stored.start, &b.1)));
        Ok(resources)
    }

    fn resource_at(&self, offset: usize) -> Option<(&str, String, Location)> {
        let mut stream = Reader(self.bytes.as_ref()[self.locations.clone()].get(offset..)?);
        // The preview flags follow from the resources' names, so a new image works them out anew.
        let mut values = [0; PREVIEW_FLAGS + 1];
        for _ in 0..values.len() {
            let head = usize::from(stream.u8()?);
            if head >> 3 == 0 {
                break;
            }
            *values.get_mut(head >> 3)? =
                stream.take((head & 7) + 1)?.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        }
        let text = |kind: usize| str::from_utf8(self.string(values[kind], MAX_NAME)?).ok();
        let (parent, extension) = (text(PARENT)?, text(EXTENSION)?);
        let (slash, dot) = (if parent.is_empty() { "" } else { "/" }, if extension.is_empty() { "" } else { "." });
        let is_compressed = values[COMPRESSED_SIZE] != 0;
        let start = self.strings.end.checked_add(values[OFFSET])?;
        let stored = start..start.checked_add(values[if is_compressed { COMPRESSED_SIZE } else { SIZE }])?;
        self.bytes.as_ref().get(stored.clone())?;
        Some((
            text(MODULE)?,
            [parent, slash, text(BASE)?, dot, extension].concat(),
            Location { stored, size: values[SIZE], is_compressed },
        ))
    }

    pub fn stored(&self, location: &Location) -> &[u8] {
        &self.bytes.as_ref()[location.stored.clone()]
    }

    /// The resource as a zlib stream, if it is stored as just that.
    pub fn zlib_stream(&self, location: &Location) -> Option<&[u8]> {
        let layer = self.layer(self.stored(location)).filter(|_| location.is_compressed)?;
        (layer.method == b"zip" && layer.is_innermost).then_some(layer.payload)
    }

    pub fn read(&self, location: &Location) -> Result<Cow<'_, [u8]>> {
        let mut bytes = Cow::from(self.stored(location));
        for _ in 0..if location.is_compressed { MAX_LAYERS } else { 0 } {
            let Some(layer) = self.layer(&bytes) else { break };
            ensure!(layer.size <= MAX_RESOURCE, "a resource is too large");
            bytes = match layer.method {
                b"zip" => {
                    let mut plain = vec![0; layer.size];
                    libdeflater::Decompressor::new().zlib_decompress(layer.payload, &mut plain)?;
                    plain.into()
                }
                b"compact-cp" => self.expand_constants(layer.payload, layer.size).context("a class is damaged")?.into(),
                other => bail!(TooNew(format!("the compression `{}`", String::from_utf8_lossy(other)))),
            };
        }
        ensure!(bytes.len() == location.size, "a resource has the wrong size");
        Ok(bytes)
    }

    fn layer<'a>(&'a self, bytes: &'a [u8]) -> Option<Layer<'a>> {
        let (header, payload) = bytes
            .split_first_chunk::<COMPRESSED_HEADER>()
            .filter(|_| little_u32(bytes, 0) == Some(COMPRESSED_MAGIC))?;
        let method = self.string(little_u32(header, 20)? as usize, MAX_NAME)?;
        Some(Layer { method, size: little_u32(header, 12)? as usize, is_innermost: header[28] == 1, payload })
    }

    /// Undoes `compact-cp`, which moves a class's texts into the image's string table.
    fn expand_constants(&self, compact: &[u8], size: usize) -> Option<Vec<u8>> {
        let shared = |reader: &mut Reader<'_>| self.string(varint(reader)?, u16::MAX.into());
        let mut reader = Reader(compact);
        let mut class = reader.take(10)?.to_vec();
        let mut slots_left = usize::from(Reader(&class[8..]).u16()?).saturating_sub(1);
        while slots_left > 0 {
            let text = match reader.u8()? {
                class_file::UTF8 => reader.u16().and_then(|length| reader.take(length.into()))?.to_vec(),
                SHARED_TEXT => shared(&mut reader)?.to_vec(),
                SHARED_DESCRIPTOR => {
                    let template = shared(&mut reader)?;
                    let mut names = Reader(varint(&mut reader).and_then(|length| reader.take(length))?);
                    let mut text = Vec::new();
                    for &byte in template {
                        text.push(byte);
                        if byte == b'L' {
                            let (package, name) = (shared(&mut names)?, shared(&mut names)?);
                            text.extend([package, if package.is_empty() { b"" } else { b"/" }, name].concat());
                            u16::try_from(text.len()).ok()?;
                        }
                    }
                    text
                }
                tag => {
                    let (length, slots) = class_file::constant_size(tag)?;
                    class.push(tag);
                    class.extend(reader.take(length)?);
                    slots_left = slots_left.saturating_sub(slots);
                    continue;
                }
            };
            class.push(class_file::UTF8);
            class.extend(u16::try_from(text.len()).ok().filter(|_| class.len() <= size)?.to_be_bytes());
            class.extend(text);
            slots_left -= 1;
        }
        class.extend(reader.0);
        Some(class)
    }
}

struct Layer<'a> {
    method: &'a [u8],
    size: usize,
    is_innermost: bool,
    payload: &'a [u8],
}

/// With the top bit set, two bits give the length in bytes and five begin the value. Else it has four.
fn varint(reader: &mut Reader<'_>) -> Option<usize> {
    let first = reader.u8()?;
    let (start, more) = if first & 0x80 == 0 { (first, 3) } else { (first & 0x1f, (first >> 5 & 3).checked_sub(1)?) };
    Some(reader.take(more.into())?.iter().fold(start.into(), |value, &byte| value << 8 | usize::from(byte)))
}
