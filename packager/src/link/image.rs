//! The runtime's `lib/modules`: the chosen modules' resources, copied out of the JDK's.

use anyhow::Result;
use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;
use rpack_stub::digest::Digest;
use rustc_hash::FxHashSet;

use super::image_index::{self, COMPACT_STRING, Stored, ZIP_STRING};
use super::shared_texts::{Census, SharedTexts};
use super::{locales, system_modules};
use crate::jdk::jimage::{COMPRESSED_HEADER, COMPRESSED_MAGIC};
use crate::jdk::{Jdk, Module, Resource};
use crate::modules::Selection;
use crate::tree::Content;

/// Of the code that makes an image, so that none from another linker is reused. `build.rs` sets it.
const LINKER_DIGEST: &str = env!("RPACK_LINKER_DIGEST");
const RESOURCES_PER_TASK: usize = 200;
/// The JDK's class list also covers these, which no start reads unless the app itself uses them.
const NOT_AT_EVERY_START: [&str; 12] = [
    "java/lang/runtime/",
    "java/math/",
    "java/nio/channels/",
    "java/text/",
    "java/time/",
    "java/util/logging/",
    "java/util/regex/",
    "java/util/stream/",
    "jdk/internal/math/",
    "sun/nio/ch/",
    "sun/text/",
    "sun/util/",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compression {
    /// For packages that compress all files together, which does far better.
    None,
    /// All but what every start reads.
    Cold,
    Smallest,
}

/// Each resource with its module's name.
type Batch<'a> = [(&'a str, &'a Resource)];

pub struct ImagePlan<'a> {
    jdk: &'a Jdk,
    kept: Vec<(&'a str, &'a Resource)>,
    made: Vec<(&'a str, Resource)>,
    /// The JDK's own list of the classes that most apps load.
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

    /// Runs `work`, and then lets go of the JDK's memory that it read.
    fn with_batch<T>(&self, batch: &Batch<'_>, work: impl FnOnce() -> T) -> T {
        let result = work();
        self.jdk.release(batch.iter().map(|(_, resource)| *resource));
        result
    }

    /// A digest of all that the image is made from. It is far cheaper than the image.
    pub fn recipe(&self, compression: Compression) -> String {
        let digest_of = |batch: &Batch<'_>| {
            let mut digest = Digest::default();
            for (module, resource) in batch {
                digest.add(module).add(&resource.path).add(self.jdk.stored(resource));
            }
            digest.hex()
        };
        let batches: String = self
            .resources()
            .par_chunks(RESOURCES_PER_TASK)
            .map(|batch| self.with_batch(batch, || digest_of(batch)))
            .collect();
        let method = format!("{LINKER_DIGEST} {compression:?} {:?}", self.jdk.image_format());
        Digest::default().add(method).add(&self.class_list).add(self.jdk.image_strings()).add(batches).hex()
    }

    pub fn build(&self, compression: Compression) -> Result<Content> {
        let listed: FxHashSet<&str> = self
            .class_list
            .lines()
            .filter_map(|line| line.split(' ').next())
            .filter(|class| !NOT_AT_EVERY_START.iter().any(|package| class.starts_with(package)))
            .collect();
        let is_compressed = |Resource { path, .. }: &Resource| match compression {
            Compression::None => false,
            Compression::Cold => {
                !listed.contains(path.strip_suffix(".class").unwrap_or(path))
                    && !path.starts_with("jdk/internal/module/")
                    && path != "module-info.class"
            }
            Compression::Smallest => true,
        };
        let sample_step = if compression == Compression::Smallest { 1 } else { 6 };
        let resources = self.resources();
        let shared = self.census(&resources, sample_step, &is_compressed)?.share();

        let store = |batch: &Batch<'_>| {
            // Locale data is the one part where a higher level saves much for its time.
            let level = match compression {
                Compression::Smallest => 9,
                _ if batch[0].0 == locales::MODULE => 6,
                _ => 1,
            };
            let deflater = Compressor::new(CompressionLvl::new(level).unwrap_or_default());
            let mut packer = Packer { jdk: self.jdk, shared: &shared, deflater, compact: Vec::new() };
            let mut bytes = Vec::with_capacity(batch.iter().map(|(_, resource)| resource.size()).sum());
            let store_one =
                |(_, resource): &(_, &Resource)| packer.store(resource, is_compressed(resource), &mut bytes);
            let compressed_sizes: Vec<usize> =
                self.with_batch(batch, || batch.iter().map(store_one).collect::<Result<_>>())?;
            bytes.shrink_to_fit();
            Ok((bytes, compressed_sizes))
        };
        let (chunks, compressed_sizes): (Vec<_>, Vec<_>) =
            resources.par_chunks(RESOURCES_PER_TASK).with_max_len(1).map(store).collect::<Result<_>>()?;

        let stored: Vec<Stored<'_>> = (resources.iter().zip(compressed_sizes.into_iter().flatten()))
            .map(|(&(module, resource), compressed_size)| Stored {
                module,
                path: &resource.path,
                size: resource.size(),
                compressed_size,
            })
            .collect();
        let (front, back) = image_index::build(self.jdk.image_format(), &stored, &shared.texts);
        Ok(Content::from_chunks([front].into_iter().chain(chunks).chain([back]).collect()))
    }

    /// Counts the texts of every `step`th class that is to be deflated.
    fn census(
        &self,
        resources: &Batch<'_>,
        step: usize,
        is_compressed: &(impl Fn(&Resource) -> bool + Sync),
    ) -> Result<Census> {
        let add = |mut census: Census, batch: &Batch<'_>| {
            let sample = batch.iter().step_by(step).map(|(_, resource)| *resource);
            let mut sample =
                sample.filter(|resource| is_compressed(resource) && self.jdk.zlib_stream(resource).is_none());
            self.with_batch(batch, || {
                sample.try_for_each(|resource| self.jdk.read(resource).map(|class| census.add(&class)))
            })?;
            Ok(census)
        };
        let per_core = resources.len().div_ceil(RESOURCES_PER_TASK * 2 * rayon::current_num_threads());
        resources
            .par_chunks(RESOURCES_PER_TASK)
            .with_min_len(per_core)
            .try_fold(Census::default, add)
            .try_reduce(Census::default, |a, b| Ok(a.merged(b)))
    }
}

/// One thread's means of compressing.
struct Packer<'a> {
    jdk: &'a Jdk,
    shared: &'a SharedTexts,
    deflater: Compressor,
    compact: Vec<u8>,
}

impl Packer<'_> {
    /// Appends the resource. Returns its compressed size, or 0 if it is stored as it is.
    fn store(&mut self, resource: &Resource, compress: bool, output: &mut Vec<u8>) -> Result<usize> {
        if let Some(stream) = self.jdk.zlib_stream(resource).filter(|_| compress) {
            output.extend(layer_header(ZIP_STRING, stream.len(), resource.size(), true));
            output.extend(stream);
            return Ok(COMPRESSED_HEADER + stream.len());
        }
        let (plain, start) = (self.jdk.read(resource)?, output.len());
        if compress && plain.len() > COMPRESSED_HEADER {
            self.compact.clear();
            self.compact.resize(COMPRESSED_HEADER, 0);
            let is_compact = self.shared.compact(&plain, &mut self.compact).is_some();
            let header = layer_header(COMPACT_STRING, self.compact.len() - COMPRESSED_HEADER, plain.len(), true);
            self.compact[..COMPRESSED_HEADER].copy_from_slice(&header);
            let input = if is_compact { &self.compact[..] } else { &plain };

            // With no more room than the plain bytes take, deflating fails unless it saves some.
            output.resize(start + plain.len(), 0);
            if let Ok(length) = self.deflater.zlib_compress(input, &mut output[start + COMPRESSED_HEADER..]) {
                output[start..][..COMPRESSED_HEADER].copy_from_slice(&layer_header(
                    ZIP_STRING,
                    length,
                    input.len(),
                    !is_compact,
                ));
                output.truncate(start + COMPRESSED_HEADER + length);
                return Ok(COMPRESSED_HEADER + length);
            }
            output.truncate(start);
        }
        output.extend(&*plain);
        Ok(0)
    }
}

fn layer_header(method: u32, compressed_size: usize, size: usize, is_innermost: bool) -> [u8; COMPRESSED_HEADER] {
    let mut header = [0xff; COMPRESSED_HEADER];
    header[..4].copy_from_slice(&COMPRESSED_MAGIC.to_le_bytes());
    header[4..12].copy_from_slice(&(compressed_size as u64).to_le_bytes());
    header[12..20].copy_from_slice(&(size as u64).to_le_bytes());
    header[20..24].copy_from_slice(&method.to_le_bytes());
    header[28] = is_innermost.into();
    header
}
