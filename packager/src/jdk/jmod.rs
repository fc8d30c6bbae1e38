//! Reads a `.jmod` file, such as JavaFX ships, as one more module of the JDK.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use rpack_java_files::class_file::ModuleInfo;
use rpack_java_files::jmod::{self, Jmod, Section};

use super::module::{Data, Module, Resource};
use crate::error::fail;
use crate::jar::Jar;
use crate::target::{Arch, Os, Target};
use crate::tree::{self, Tree};

pub fn read(path: &Path, target: Target) -> Result<Module> {
    let info = read_descriptor(path)?;
    if let Some(platform) = &info.platform
        && !is_for(platform, target)
    {
        fail!("{} is for {platform}, not for {target}", path.display();
              "give each target its own, under [target.{target}] in rpack.toml");
    }

    let mut resources = Vec::new();
    let mut files = Tree::default();
    let mut jmod = Jmod::parse(BufReader::new(fs_err::File::open(path)?))?;
    for index in 0..jmod.entry_count() {
        let Some(file) = jmod.file(index)? else { continue };
        // A name that leads out of the jmod would lead out of the runtime too.
        let Some(name) = tree::normalize(&file.name) else { continue };
        let is_damaged = || format!("{} is damaged at {name}", path.display());
        if let Some((Section::Classes, resource)) = Section::split(&name) {
            let bytes = read_all(file.content).with_context(is_damaged)?;
            resources.push(Resource { path: resource.to_owned(), data: Data::InMemory(bytes) });
        } else if let Some(installed) = installed_path(&name, &info.name, target) {
            files.put(installed, read_all(file.content).with_context(is_damaged)?);
        }
    }
    Ok(Module::new(info, resources, files))
}

/// The file is opened as a jar, so that one which is cut off or no zip file gets the same message as a jar.
fn read_descriptor(path: &Path) -> Result<ModuleInfo> {
    let descriptor = Jar::open(path)?.read(jmod::DESCRIPTOR)?;
    let info = descriptor.and_then(|bytes| ModuleInfo::parse(&bytes));
    info.with_context(|| format!("{} is not a jmod file: it describes no module", path.display()))
}

fn read_all(mut content: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    content.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Returns where a runtime has an entry of the module's jmod, or `None` for classes, headers and manuals.
pub fn installed_path(entry: &str, module: &str, target: Target) -> Option<String> {
    let (section, path) = Section::split(entry)?;
    match section {
        Section::Classes => None,
        Section::Legal => Some(format!("legal/{module}/{path}")),
        Section::Libraries if target.os() == Os::Windows && tree::has_extension(path, &["dll"]) => {
            Some(format!("bin/{path}"))
        }
        Section::Libraries | Section::Commands | Section::Configuration => Some(entry.to_owned()),
    }
}

/// A module states its platform as `linux-amd64`, `macos-aarch64` or `osx-x86_64`, for example.
fn is_for(platform: &str, target: Target) -> bool {
    let has_same_os = platform.replace("osx", "macos").starts_with(target.os().name());
    let is_arm = platform.ends_with("aarch64") || platform.ends_with("arm64");
    let has_same_arch = match target.arch() {
        Arch::X64 => !is_arm,
        Arch::Arm64 => is_arm,
    };
    has_same_os && has_same_arch
}
