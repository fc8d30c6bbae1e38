//! A `.jmod` file, such as JavaFX ships, as one more module of the JDK.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Data, Module, Resource};
use crate::error::fail;
use crate::jar::Jar;
use crate::target::{Os, Target};
use crate::tree::{self, Tree};
use rpack_java_files::class_file::ModuleInfo;

pub fn read(path: &Path, target: Target) -> Result<Module> {
    let jar = Jar::open(path)?;
    let descriptor = jar.read("classes/module-info.class")?.and_then(|bytes| ModuleInfo::parse(&bytes));
    let info = descriptor.with_context(|| format!("{} is not a jmod file: it describes no module", path.display()))?;
    if let Some(platform) = info.platform.as_ref().filter(|platform| !is_for(platform, target)) {
        fail!("{} is for {platform}, not for {target}", path.display();
              "give each target its own, under [target.{target}] in rpack.toml");
    }

    let (mut resources, mut files) = (Vec::new(), Tree::default());
    let mut archive = zip::ZipArchive::new(std::io::BufReader::new(fs_err::File::open(path)?))?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        if !entry.is_file() {
            continue;
        }
        let name = tree::normalize(&entry.name()?).unwrap_or_default();
        let mut content = || {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).with_context(|| format!("{} is damaged at {name}", path.display()))?;
            anyhow::Ok(bytes)
        };
        if let Some(resource) = name.strip_prefix("classes/") {
            resources.push(Resource { path: resource.to_owned(), data: Data::Loose(content()?) });
        } else if let Some(installed) = installed_path(&name, &info.name, target) {
            files.put(installed, content()?);
        }
    }
    Ok(Module::new(info, resources, files))
}

/// Where a runtime has the jmod's entry. `None` for classes, headers and manuals.
pub fn installed_path(entry: &str, module: &str, target: Target) -> Option<String> {
    match entry.split_once('/')? {
        ("legal", rest) => Some(format!("legal/{module}/{rest}")),
        ("lib", rest) if target.os() == Os::Windows && tree::has_extension(rest, &["dll"]) => {
            Some(format!("bin/{rest}"))
        }
        ("lib" | "bin" | "conf", _) => Some(entry.to_owned()),
        _ => None,
    }
}

fn is_for(platform: &str, target: Target) -> bool {
    let is_arm = platform.ends_with("aarch64") || platform.ends_with("arm64");
    platform.replace("osx", "macos").starts_with(target.os().name()) && is_arm == target.is_arm()
}
