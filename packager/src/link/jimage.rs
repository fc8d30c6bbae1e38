//! Makes the runtime's jimage from the resources of the chosen modules.

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::digest::Digest;
use rpack_java_files::class_file::module_info;
use rpack_java_files::jimage::{self, Compressor, Index, SharedTexts, StoredResource, TextCounts};
use rustc_hash::FxHashSet;

use super::{locales, system_modules};
use crate::jdk::{Jdk, Module, Resource};
use crate::modules::Selection;
use crate::tree::Content;

/// A digest of the packager's code that makes a jimage. `build.rs` sets it.
const LINKER_DIGEST: &str = env!("RPACK_LINKER_DIGEST");
const RESOURCES_PER_BATCH: usize = 200;
/// Unless the jimage is to be as small as possible, only one class in this many is searched for texts to share.
const SAMPLE_STEP: usize = 6;

/// The levels of deflate.
const FASTEST_LEVEL: i32 = 1;
const MEDIUM_LEVEL: i32 = 6;
const SMALLEST_LEVEL: i32 = 9;

/// The JDK's class list also covers these packages, which no start reads unless the app itself uses them.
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

/// Which resources of the jimage are compressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compression {
    /// No resource is. This suits packages that compress all files together, which does far better.
    None,
    /// All are, except those that every start reads.
    Cold,
    /// All are, at a high level.
    Smallest,
}

#[derive(Clone, Copy)]
struct ModuleResource<'a> {
    module: &'a str,
    resource: &'a Resource,
}

/// A resource that the JDK lacks, or has in another form.
struct GeneratedResource<'a> {
    module: &'a str,
    resource: Resource,
}

/// What goes into a jimage. It can be built with more than one kind of compression.
pub struct JimagePlan<'a> {
    jdk: &'a Jdk,
    generated: Vec<GeneratedResource<'a>>,
    copied: Vec<ModuleResource<'a>>,
    /// The JDK's own list of the classes that most apps load.
    class_list: String,
}

/// The bytes of a batch of resources, one after another.
struct StoredBatch {
    bytes: Vec<u8>,
    /// For each resource, this has its size in `bytes` if it is compressed.
    compressed_sizes: Vec<Option<usize>>,
}

impl<'a> JimagePlan<'a> {
    /// If `languages` is empty, all locales are kept.
    pub fn new(jdk: &'a Jdk, selection: &Selection, languages: &[String]) -> Result<Self> {
        let modules: Vec<&Module> = selection.keys().map(|name| &jdk.modules[name]).collect();
        let class_list = fs_err::read_to_string(jdk.java_home.path.join("lib/classlist")).unwrap_or_default();
        let mut plan = Self { jdk, generated: Vec::new(), copied: Vec::new(), class_list };
        plan.add_generated("java.base", system_modules::generate(jdk, &modules)?);
        for module in modules {
            let name = module.info.name.as_str();
            if name == locales::MODULE && !languages.is_empty() {
                let trimmed = locales::trim(jdk, module, languages)?;
                plan.add_copied(name, trimmed.unchanged);
                plan.add_generated(name, trimmed.rewritten);
            } else {
                let wanted = module.resources.iter().filter(|resource| !system_modules::is_generated(&resource.path));
                plan.add_copied(name, wanted);
            }
        }
        Ok(plan)
    }

    fn add_generated(&mut self, module: &'a str, resources: Vec<Resource>) {
        self.generated.extend(resources.into_iter().map(|resource| GeneratedResource { module, resource }));
    }

    fn add_copied(&mut self, module: &'a str, resources: impl IntoIterator<Item = &'a Resource>) {
        self.copied.extend(resources.into_iter().map(|resource| ModuleResource { module, resource }));
    }

    /// Returns all resources in the order in which the jimage gets them.
    fn resources(&self) -> Vec<ModuleResource<'_>> {
        let mut resources = Vec::with_capacity(self.generated.len() + self.copied.len());
        for GeneratedResource { module, resource } in &self.generated {
            resources.push(ModuleResource { module, resource });
        }
        resources.extend(&self.copied);
        resources
    }

    fn free_memory(&self, batch: &[ModuleResource<'_>]) {
        self.jdk.free_memory(batch.iter().map(|item| item.resource));
    }

    /// Returns a digest of all that the jimage is made from, including the code that makes it. That is far cheaper
    /// than building the jimage, so it tells whether an earlier one can be reused.
    pub fn input_digest(&self, compression: Compression) -> String {
        let resources = self.resources();
        let batches: String = resources.par_chunks(RESOURCES_PER_BATCH).map(|batch| self.digest_of(batch)).collect();
        Digest::default()
            .add(LINKER_DIGEST)
            .add(rpack_java_files::SOURCE_DIGEST)
            .add(format!("{compression:?} {:?}", self.jdk.jimage_version()))
            .add(&self.class_list)
            .add(self.jdk.jimage_strings())
            .add(batches)
            .hex()
    }

    fn digest_of(&self, batch: &[ModuleResource<'_>]) -> String {
        let mut digest = Digest::default();
        for ModuleResource { module, resource } in batch {
            digest.add(module).add(&resource.path).add(self.jdk.stored(resource));
        }
        self.free_memory(batch);
        digest.hex()
    }

    pub fn build(&self, compression: Compression) -> Result<Content> {
        let policy = CompressionPolicy::new(compression, &self.class_list);
        let resources = self.resources();
        let shared_texts = self.count_texts(&resources, &policy)?.into_shared_texts();
        let batches = resources.par_chunks(RESOURCES_PER_BATCH).with_max_len(1);
        let batches: Vec<StoredBatch> =
            batches.map(|batch| self.store(batch, &policy, &shared_texts)).collect::<Result<_>>()?;

        let compressed_sizes = batches.iter().flat_map(|batch| &batch.compressed_sizes);
        let mut stored = Vec::with_capacity(resources.len());
        for (ModuleResource { module, resource }, &compressed_size) in resources.iter().zip(compressed_sizes) {
            stored.push(StoredResource { module, path: &resource.path, size: resource.size(), compressed_size });
        }
        let index = Index::new(self.jdk.jimage_version(), &stored, &shared_texts);

        let mut chunks = vec![index.before_resources];
        chunks.extend(batches.into_iter().map(|batch| batch.bytes));
        chunks.push(index.after_resources);
        Ok(Content::from_chunks(chunks))
    }

    /// Counts the texts in a sample of the classes that are to be deflated.
    fn count_texts(&self, resources: &[ModuleResource<'_>], policy: &CompressionPolicy<'_>) -> Result<TextCounts> {
        let add_batch = |mut counts: TextCounts, batch: &[ModuleResource<'_>]| {
            for ModuleResource { resource, .. } in batch.iter().step_by(policy.sample_step()) {
                if policy.compresses(&resource.path) && self.jdk.zlib_stream(resource).is_none() {
                    counts.add(&self.jdk.read(resource)?);
                }
            }
            self.free_memory(batch);
            Ok(counts)
        };
        // Each task has counts of its own that must be merged, so there are only two tasks for each thread.
        let task_count = 2 * rayon::current_num_threads();
        let batches_per_task = resources.len().div_ceil(RESOURCES_PER_BATCH * task_count);
        resources
            .par_chunks(RESOURCES_PER_BATCH)
            .with_min_len(batches_per_task)
            .try_fold(TextCounts::default, add_batch)
            .try_reduce(TextCounts::default, |a, b| Ok(a.merged(b)))
    }

    fn store(
        &self,
        batch: &[ModuleResource<'_>],
        policy: &CompressionPolicy<'_>,
        shared_texts: &SharedTexts,
    ) -> Result<StoredBatch> {
        let mut compressor = Compressor::new(shared_texts, policy.level(batch[0].module));
        let mut bytes = Vec::with_capacity(batch.iter().map(|item| item.resource.size()).sum());
        let mut compressed_sizes = Vec::with_capacity(batch.len());
        for ModuleResource { resource, .. } in batch {
            let compressed_size = if !policy.compresses(&resource.path) {
                bytes.extend_from_slice(&self.jdk.read(resource)?);
                None
            } else if let Some(stream) = self.jdk.zlib_stream(resource) {
                Some(jimage::append_zlib_stream(stream, resource.size(), &mut bytes))
            } else {
                compressor.append(&self.jdk.read(resource)?, &mut bytes)
            };
            compressed_sizes.push(compressed_size);
        }
        self.free_memory(batch);
        bytes.shrink_to_fit();
        Ok(StoredBatch { bytes, compressed_sizes })
    }
}

/// Decides which resources are compressed, and how hard.
struct CompressionPolicy<'a> {
    compression: Compression,
    startup_classes: FxHashSet<&'a str>,
}

impl<'a> CompressionPolicy<'a> {
    fn new(compression: Compression, class_list: &'a str) -> Self {
        let mut startup_classes = FxHashSet::default();
        for line in class_list.lines() {
            let class = line.split_once(' ').map_or(line, |(class, _)| class);
            if !NOT_AT_EVERY_START.iter().any(|package| class.starts_with(package)) {
                startup_classes.insert(class);
            }
        }
        Self { compression, startup_classes }
    }

    fn compresses(&self, path: &str) -> bool {
        match self.compression {
            Compression::None => false,
            Compression::Cold => !self.is_read_at_every_start(path),
            Compression::Smallest => true,
        }
    }

    fn is_read_at_every_start(&self, path: &str) -> bool {
        self.startup_classes.contains(path.strip_suffix(".class").unwrap_or(path))
            || path.starts_with("jdk/internal/module/")
            || path == module_info::FILE_NAME
    }

    fn level(&self, module: &str) -> i32 {
        if self.compression == Compression::Smallest {
            SMALLEST_LEVEL
        } else if module == locales::MODULE {
            // Locale data is the one part where a higher level saves much for its time.
            MEDIUM_LEVEL
        } else {
            FASTEST_LEVEL
        }
    }

    fn sample_step(&self) -> usize {
        if self.compression == Compression::Smallest { 1 } else { SAMPLE_STEP }
    }
}
