//! The runtime's `lib/modules`: the chosen modules' resources, copied out of the JDK's.

use anyhow::Result;
use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;
use rpack_stub::digest::Digest;
use rustc_hash::FxHashSet;

use super::image_index::{self, Stored, ZIP_STRING};
use super::{locales, system_modules};
use crate::jdk::jimage::{COMPRESSED_HEADER, COMPRESSED_MAGIC};
use crate::jdk::{Jdk, Module, Resource};
use crate::modules::Selection;
use crate::tree::Content;

/// Parts of `java.base` that most apps load from as they start, beside the JDK's own class list.
const START_UP_PACKAGES: [&str; 12] = [
    "java/io/",
    "java/lang/",
    "java/math/",
    "java/net/",
    "java/nio/",
    "java/text/",
    "java/time/",
    "java/util/",
    "jdk/internal/module/",
    "sun/nio/ch/",
    "sun/nio/fs/",
    "sun/util/",
];
const RESOURCES_PER_TASK: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compression {
    /// For packages that compress all files together, which does far better.
    None,
    /// All but what start-up reads.
    Cold,
    Smallest,
}

pub struct ImagePlan<'a> {
    jdk: &'a Jdk,
    kept: Vec<(&'a str, &'a Resource)>,
    made: Vec<(&'a str, Resource)>,
    class_list: String,
}

impl<'a> ImagePlan<'a> {
    pub fn new(jdk: &'a Jdk, selection: &Selection, languages: &[String]) -> Result<Self> {
        let modules: Vec<&Module> = selection.keys().map(|name| &jdk.modules[name]).collect();
        let mut made: Vec<_> =
            system_modules::generate(jdk, &modules)?.into_iter().map(|class| ("java.base", class)).collect();
        let mut kept = Vec::new();
        for module in modules {
            let name = module.info.name.as_str();
            if name == locales::MODULE && !languages.is_empty() {
                let (unchanged, changed) = locales::keep(jdk, module, languages)?;
                kept.extend(unchanged.into_iter().map(|resource| (name, resource)));
                made.extend(changed.into_iter().map(|resource| (name, resource)));
            } else {
                let wanted = module.resources.iter().filter(|resource| !system_modules::is_generated(&resource.path));
                kept.extend(wanted.map(|resource| (name, resource)));
            }
        }
        let class_list = fs_err::read_to_string(jdk.home.path.join("lib/classlist")).unwrap_or_default();
        Ok(Self { jdk, kept, made, class_list })
    }

    fn resources(&self) -> Vec<(&str, &Resource)> {
        self.made.iter().map(|(module, resource)| (*module, resource)).chain(self.kept.iter().copied()).collect()
    }

    /// A digest of all that the image is made from. It is far cheaper than the image.
    pub fn recipe(&self, compression: Compression) -> String {
        let digest_of = |batch: &[(&str, &Resource)]| {
            let mut digest = Digest::default();
            for (module, resource) in batch {
                digest.add(module).add(&resource.path).add(self.jdk.stored(resource));
            }
            digest.hex()
        };
        let batches: String = self.resources().par_chunks(RESOURCES_PER_TASK).map(digest_of).collect();
        let settings = format!("{} {compression:?} {START_UP_PACKAGES:?}", env!("CARGO_PKG_VERSION"));
        Digest::default().add(settings).add(&self.class_list).add(batches).hex()
    }

    pub fn build(&self, compression: Compression) -> Result<Content> {
        let listed: FxHashSet<&str> = self.class_list.lines().filter_map(|line| line.split(' ').next()).collect();
        let read_at_start = |module: &str, path: &str| {
            listed.contains(path.trim_end_matches(".class"))
                || path == "module-info.class"
                || (module == "java.base" && START_UP_PACKAGES.iter().any(|package| path.starts_with(package)))
        };
        let level = CompressionLvl::new(if compression == Compression::Smallest { 10 } else { 4 }).unwrap_or_default();
        let resources = self.resources();
        let store_batch = |compressor: &mut Compressor, batch: &[(&str, &Resource)]| {
            let mut bytes = Vec::with_capacity(batch.iter().map(|(_, resource)| resource.size()).sum());
            let mut compressed_sizes = Vec::new();
            for &(module, resource) in batch {
                let compress = match compression {
                    Compression::None => false,
                    Compression::Cold => !read_at_start(module, &resource.path),
                    Compression::Smallest => true,
                };
                compressed_sizes.push(self.store(resource, compress.then_some(&mut *compressor), &mut bytes)?);
            }
            bytes.shrink_to_fit();
            Ok((bytes, compressed_sizes))
        };
        let batches = resources.par_chunks(RESOURCES_PER_TASK).map_init(|| Compressor::new(level), store_batch);
        let (chunks, compressed_sizes): (Vec<_>, Vec<_>) = batches.collect::<Result<_>>()?;

        let stored: Vec<Stored<'_>> = (resources.iter().zip(compressed_sizes.into_iter().flatten()))
            .map(|(&(module, resource), compressed_size)| Stored {
                module,
                path: &resource.path,
                size: resource.size(),
                compressed_size,
            })
            .collect();
        let (front, back) = image_index::build(&stored);
        Ok(Content::from_chunks([front].into_iter().chain(chunks).chain([back]).collect()))
    }

    /// Appends the resource. Returns its compressed size, or 0 if it is stored as it is.
    fn store(&self, resource: &Resource, compressor: Option<&mut Compressor>, output: &mut Vec<u8>) -> Result<usize> {
        if let Some(stream) = self.jdk.zlib_stream(resource).filter(|_| compressor.is_some()) {
            output.extend(compressed_header(stream.len(), resource.size()));
            output.extend(stream);
            return Ok(COMPRESSED_HEADER + stream.len());
        }
        let (plain, start) = (self.jdk.read(resource)?, output.len());
        output.extend(&*plain);
        // Compressing into the room that the plain bytes take fails unless it saves some.
        if let Some((compressor, (header, room))) = compressor.zip(output[start..].split_first_chunk_mut()) {
            if let Ok(length) = compressor.zlib_compress(&plain, room) {
                *header = compressed_header(length, plain.len());
                output.truncate(start + COMPRESSED_HEADER + length);
                return Ok(COMPRESSED_HEADER + length);
            }
            output[start..].copy_from_slice(&plain);
        }
        Ok(0)
    }
}

fn compressed_header(compressed_size: usize, size: usize) -> [u8; COMPRESSED_HEADER] {
    let mut header = [0xff; COMPRESSED_HEADER];
    header[..4].copy_from_slice(&COMPRESSED_MAGIC.to_le_bytes());
    header[4..12].copy_from_slice(&(compressed_size as u64).to_le_bytes());
    header[12..20].copy_from_slice(&(size as u64).to_le_bytes());
    header[20..24].copy_from_slice(&ZIP_STRING.to_le_bytes());
    header[28] = true.into(); // The innermost layer.
    header
}
