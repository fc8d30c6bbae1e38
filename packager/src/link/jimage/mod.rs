//! Makes the runtime's jimage from the resources of the chosen modules.

mod policy;

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::digest::Digest;
use rpack_contract::executable::class_streams;
use rpack_java_files::class_file::shrink;
use rpack_java_files::jimage::{self, Compressor, Index, SharedTexts, StoredResource, TextCounts};
use tempfile::NamedTempFile;

use policy::Policy;
pub use policy::Purpose;

use super::{locales, system_modules};
use crate::cache::runtimes::{self, Key};
use crate::jdk::{Jdk, Module, Resource};
use crate::modules::Selection;
use crate::parallel;
use crate::request::RuntimeRequest;
use crate::tree::Content;

const RESOURCES_PER_BATCH: usize = 200;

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

/// What goes into a jimage. It can be built for more than one purpose.
pub struct JimagePlan<'a> {
    jdk: &'a Jdk,
    generated: Vec<GeneratedResource<'a>>,
    copied: Vec<ModuleResource<'a>>,
    /// The JDK's own list of the classes that most apps load.
    class_list: String,
    is_thorough: bool,
}

type Batch<'a> = &'a [ModuleResource<'a>];

/// The bytes of a batch of resources, one after another.
struct StoredBatch<'a> {
    bytes: Vec<u8>,
    resources: Vec<StoredResource<'a>>,
}

impl AsRef<[u8]> for StoredBatch<'_> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl<'a> JimagePlan<'a> {
    pub fn new(jdk: &'a Jdk, selection: &Selection, request: &RuntimeRequest) -> Result<Self> {
        let languages = &request.languages;
        let modules: Vec<&Module> = selection.keys().map(|name| &jdk.modules[name]).collect();
        let class_list = fs_err::read_to_string(jdk.java_home.path.join("lib/classlist")).unwrap_or_default();
        let mut plan =
            Self { jdk, generated: Vec::new(), copied: Vec::new(), class_list, is_thorough: request.compress };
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

    fn free_memory(&self, batch: Batch<'_>) {
        self.jdk.free_memory(batch.iter().map(|item| item.resource));
    }

    /// Returns the jimage from the cache, or else from a new file in `temp_dir`, which must outlast it.
    pub fn find_or_build(&self, purpose: Purpose, temp_dir: &Path) -> Result<Content> {
        let policy = Policy::new(purpose, self.is_thorough, &self.class_list);
        let resources = self.resources();
        let batches: Vec<_> = resources.chunks(RESOURCES_PER_BATCH).collect();
        runtimes::content(&self.key(&batches, purpose), || self.build(&batches, &policy, temp_dir))
    }

    /// Returns what `measure` gives for each batch of a download's jimage, with the module that the batch is of.
    pub fn measure_download(&self, measure: fn(&[u8]) -> u64) -> Result<Vec<(String, u64)>> {
        let policy = Policy::new(Purpose::Download, self.is_thorough, &self.class_list);
        let resources = self.resources();
        let modules = resources.chunk_by(|one, next| one.module == next.module);
        let batches: Vec<_> = modules.flat_map(|module| module.chunks(RESOURCES_PER_BATCH)).collect();
        let shared_texts = self.share_texts(&batches, &policy)?;
        // The modules share the table of texts by the number of their resources.
        let share_of_table = measure(shared_texts.strings()) / resources.len() as u64;
        let measure_batch = |batch: &Batch<'_>| {
            let size = measure(&self.store(batch, &policy, &shared_texts)?.bytes);
            Ok((batch[0].module.to_owned(), size + share_of_table * batch.len() as u64))
        };
        batches.par_iter().map(measure_batch).collect()
    }

    /// Reads every byte that goes into the jimage, which is far cheaper than building it.
    fn key(&self, batches: &[Batch<'_>], purpose: Purpose) -> Key {
        let digests: String = batches.par_iter().map(|batch| self.digest_of(batch)).collect();
        Key::new(
            Digest::default()
                .add(format!("jimage {purpose:?} {} {:?}", self.is_thorough, self.jdk.jimage_version()))
                .add(self.jdk.from_jmods.join(" "))
                .add(&self.class_list)
                .add(self.jdk.jimage_strings())
                .add(digests),
        )
    }

    fn digest_of(&self, batch: Batch<'_>) -> String {
        let mut digest = Digest::default();
        for ModuleResource { module, resource } in batch {
            digest.add(module).add(&resource.path).add(self.jdk.stored(resource));
        }
        self.free_memory(batch);
        digest.hex()
    }

    fn build(&self, batches: &[Batch<'_>], policy: &Policy<'_>, temp_dir: &Path) -> Result<Content> {
        let shared_texts = self.share_texts(batches, policy)?;
        // The index comes first but states the sizes, so the resources wait in a file of their own.
        let (mut data, data_path) = NamedTempFile::new_in(temp_dir)?.keep()?;
        let mut stored = Vec::new();
        parallel::in_order(
            batches,
            |batch| self.store(batch, policy, &shared_texts),
            |_, batch| {
                stored.extend(batch.resources);
                Ok(data.write_all(&batch.bytes)?)
            },
        )?;
        let index = Index::new(self.jdk.jimage_version(), &stored, &shared_texts);
        let data = Content::from_disk(&data_path)?;
        Ok(data.spliced(index.before_resources, 0..data.size(), index.after_resources))
    }

    fn share_texts(&self, batches: &[Batch<'_>], policy: &Policy<'_>) -> Result<SharedTexts> {
        let mut counts = TextCounts::default();
        for batch in batches {
            for item in batch.iter().step_by(policy.sample_step()) {
                if policy.compresses(&item.resource.path) && self.ready_stream(item, policy).is_none() {
                    counts.add(&self.read(item)?);
                }
            }
            self.free_memory(batch);
        }
        if policy.purpose == Purpose::Download {
            class_streams::ATTRIBUTE_NAMES.into_iter().for_each(|name| counts.leave_out(name));
        }
        Ok(counts.into_shared_texts())
    }

    /// A trimmed JDK may have the resource deflated already, which is good enough for a quick build.
    fn ready_stream(&self, item: &ModuleResource<'_>, policy: &Policy<'_>) -> Option<&[u8]> {
        if policy.is_quick() { self.jdk.zlib_stream(item.resource) } else { None }
    }

    /// The user's own modules keep their local variables, since frameworks read the names of parameters there.
    fn read<'b>(&'b self, item: &ModuleResource<'b>) -> Result<Cow<'b, [u8]>> {
        let bytes = self.jdk.read(item.resource)?;
        if !self.is_thorough || self.jdk.from_jmods.iter().any(|name| name == item.module) {
            return Ok(bytes);
        }
        Ok(shrink(&bytes).map_or(bytes, Cow::Owned))
    }

    fn store<'b>(&self, batch: Batch<'b>, policy: &Policy<'_>, shared_texts: &SharedTexts) -> Result<StoredBatch<'b>> {
        let mut compressor = Compressor::new(shared_texts, policy.deflate_level(batch[0].module));
        let mut bytes = Vec::with_capacity(batch.iter().map(|item| item.resource.size()).sum());
        let mut resources = Vec::with_capacity(batch.len());
        for item @ ModuleResource { module, resource } in batch {
            let compresses = policy.compresses(&resource.path);
            let (size, compressed_size) = if compresses && let Some(stream) = self.ready_stream(item, policy) {
                (resource.size(), Some(jimage::append_zlib_stream(stream, resource.size(), &mut bytes)))
            } else if compresses {
                let plain = self.read(item)?;
                (plain.len(), compressor.append(&plain, &mut bytes))
            } else {
                bytes.extend_from_slice(&self.jdk.read(resource)?);
                (resource.size(), None)
            };
            resources.push(StoredResource { module, path: &resource.path, size, compressed_size });
        }
        self.free_memory(batch);
        Ok(StoredBatch { bytes, resources })
    }
}
