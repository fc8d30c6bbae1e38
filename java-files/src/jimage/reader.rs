//! Lists and unpacks the resources of a jimage.

use std::borrow::Cow;
use std::ops::Range;

use super::attributes::Attributes;
use super::compact_cp;
use super::error::Error;
use super::hash_table::EMPTY_SLOT;
use super::header::{FormatVersion, Header};
use super::layer::Layer;
use super::strings::{self, COMPACT_CP, MODULES_FOLDER, PACKAGES_FOLDER, ZIP};

/// These limits keep a damaged file from using up memory or time. No real file comes near them.
const MAX_RESOURCE_SIZE: usize = 64 << 20;
const MAX_NAME_LENGTH: usize = 1024;
const MAX_LAYERS: usize = 4;

/// `B` holds the bytes of the whole file, as a `Vec` or a memory map does.
pub struct Jimage<B> {
    bytes: B,
    version: FormatVersion,
    /// Where the second half of the hash table is, which has the offset of each location.
    location_offsets: Range<usize>,
    locations: Range<usize>,
    strings: Range<usize>,
}

/// A resource of a module.
#[derive(Debug, Clone)]
pub struct Entry<'a> {
    pub module: &'a str,
    pub path: String,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub struct Location {
    /// Where the resource's bytes are in the file.
    pub stored: Range<usize>,
    /// The size of the resource once it is unpacked.
    pub size: usize,
    pub is_compressed: bool,
}

impl<B: AsRef<[u8]>> Jimage<B> {
    /// Reads the header only.
    pub fn parse(bytes: B) -> Result<Self, Error> {
        let header = Header::parse(bytes.as_ref())?;
        let half_of_table = header.table_length as usize * size_of::<u32>();
        let redirects = Header::SIZE..Header::SIZE + half_of_table;
        let location_offsets = redirects.end..redirects.end + half_of_table;
        let locations = location_offsets.end..location_offsets.end + header.locations_size as usize;
        let strings = locations.end..locations.end + header.strings_size as usize;
        if strings.end > bytes.as_ref().len() {
            return Err(Error::CutOff);
        }
        Ok(Self { bytes, version: header.version, location_offsets, locations, strings })
    }

    pub fn bytes(&self) -> &B {
        &self.bytes
    }

    pub fn version(&self) -> FormatVersion {
        self.version
    }

    /// Returns the string table, to which compressed resources refer.
    pub fn strings(&self) -> &[u8] {
        self.part(&self.strings)
    }

    fn part(&self, range: &Range<usize>) -> &[u8] {
        &self.bytes.as_ref()[range.clone()]
    }

    /// Returns all resources in the order in which they are stored. Folders and preview flags are left out, since
    /// they follow from the names of the resources.
    pub fn entries(&self) -> Result<Vec<Entry<'_>>, Error> {
        let (slots, _) = self.part(&self.location_offsets).as_chunks();
        let mut entries = Vec::new();
        for &slot in slots {
            let offset = u32::from_le_bytes(slot);
            if offset == EMPTY_SLOT {
                continue;
            }
            let entry = self.entry_at(offset as usize).ok_or(Error::DamagedIndex)?;
            let is_folder = matches!(entry.module, "" | MODULES_FOLDER | PACKAGES_FOLDER);
            if !is_folder {
                entries.push(entry);
            }
        }
        // An empty resource starts where the next one does, so the path decides between them.
        entries.sort_unstable_by(|a, b| (a.location.stored.start, &a.path).cmp(&(b.location.stored.start, &b.path)));
        Ok(entries)
    }

    fn entry_at(&self, location_offset: usize) -> Option<Entry<'_>> {
        let attributes = Attributes::parse(self.part(&self.locations).get(location_offset..)?)?;
        let start = self.strings.end.checked_add(attributes.offset)?;
        let end = start.checked_add(attributes.stored_size())?;
        if end > self.bytes.as_ref().len() {
            return None;
        }
        let module = self.name_part(attributes.module)?;
        let location =
            Location { stored: start..end, size: attributes.size, is_compressed: attributes.is_compressed() };
        Some(Entry { module, path: self.path_of(&attributes)?, location })
    }

    fn path_of(&self, attributes: &Attributes) -> Option<String> {
        let parent = self.name_part(attributes.parent)?;
        let base = self.name_part(attributes.base)?;
        let extension = self.name_part(attributes.extension)?;
        let slash = if parent.is_empty() { "" } else { "/" };
        let dot = if extension.is_empty() { "" } else { "." };
        Some([parent, slash, base, dot, extension].concat())
    }

    fn name_part(&self, offset: usize) -> Option<&str> {
        str::from_utf8(strings::read(self.strings(), offset, MAX_NAME_LENGTH)?).ok()
    }

    /// Returns the resource as the file has it, which may be compressed. The location must be one of this file's.
    pub fn stored(&self, location: &Location) -> &[u8] {
        self.part(&location.stored)
    }

    /// Returns the resource as a zlib stream, if it is stored as just that.
    pub fn zlib_stream(&self, location: &Location) -> Option<&[u8]> {
        if !location.is_compressed {
            return None;
        }
        let layer = Layer::parse(self.stored(location))?;
        if layer.is_innermost && self.method_of(&layer)? == ZIP.as_bytes() { Some(layer.payload) } else { None }
    }

    /// Returns the unpacked resource.
    pub fn read(&self, location: &Location) -> Result<Cow<'_, [u8]>, Error> {
        let mut bytes = Cow::from(self.stored(location));
        if location.is_compressed {
            for _ in 0..MAX_LAYERS {
                let Some(layer) = Layer::parse(&bytes) else { break };
                let Some(method) = self.method_of(&layer) else { break };
                bytes = self.unpack(method, &layer)?.into();
            }
        }
        if bytes.len() != location.size {
            return Err(Error::WrongSize);
        }
        Ok(bytes)
    }

    fn method_of(&self, layer: &Layer<'_>) -> Option<&[u8]> {
        strings::read(self.strings(), layer.method as usize, MAX_NAME_LENGTH)
    }

    fn unpack(&self, method: &[u8], layer: &Layer<'_>) -> Result<Vec<u8>, Error> {
        if layer.unpacked_size > MAX_RESOURCE_SIZE {
            return Err(Error::ResourceTooLarge);
        }
        if method == ZIP.as_bytes() {
            let mut unpacked = vec![0; layer.unpacked_size];
            libdeflater::Decompressor::new().zlib_decompress(layer.payload, &mut unpacked)?;
            Ok(unpacked)
        } else if method == COMPACT_CP.as_bytes() {
            compact_cp::expand(layer.payload, layer.unpacked_size, self.strings()).ok_or(Error::DamagedClass)
        } else {
            Err(Error::UnknownCompression(String::from_utf8_lossy(method).into_owned()))
        }
    }
}
