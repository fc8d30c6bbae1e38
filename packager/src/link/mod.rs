//! Makes the app's runtime from a JDK's files, with no jlink and no JVM. That is what lets any host
//! pack for any target, and most of why packing is fast.

pub mod elf;
mod files;
pub mod image;
mod known_files;
mod legal;
pub mod linux_libraries;
pub mod locales;
mod machine_settings;
mod macos_libraries;
pub mod owners;
mod properties;
pub mod provenance;
mod security_settings;
mod settings;
mod system_modules;
mod trust_store;
mod windows_libraries;

use anyhow::Result;
use minijinja::context;
use rayon::prelude::*;

use linux_libraries::SystemNeeds;

use crate::jdk::Jdk;
use crate::modules::Selection;
use crate::request::RuntimeRequest;
use crate::target::Os;
use crate::template;
use crate::tree::Tree;

/// Where the image goes among a runtime's files.
pub const IMAGE: &str = "lib/modules";

/// How the fields of `release` begin that say what the runtime is and where its source is.
const RELEASE_FIELDS: [&str; 9] =
    ["IMPLEMENTOR", "JAVA_", "JVM_", "GRAALVM_", "OS_", "LIBC", "SOURCE", "BUILD_SOURCE", "BUILD_TYPE"];

/// A runtime but for its image, which [`image::ImagePlan`] makes.
pub struct Runtime {
    pub files: Tree,
    /// For Linux.
    pub needs: Option<SystemNeeds>,
}

pub fn runtime(jdk: &Jdk, selection: &Selection, request: &RuntimeRequest, vm_options: &[String]) -> Result<Runtime> {
    let home = &jdk.home;
    let mut files = files::of_modules(jdk, selection, vm_options)?;
    legal::complete(&mut files, home)?;
    files.put("lib/security/cacerts", trust_store::build(&request.ca_certs)?);
    if jdk.feature() > 8 {
        files.put("lib/jvm.cfg", template::render(rpack_templates::JVM_CFG, context! { vm => home.vm.as_str() })?);
    }
    files.put("release", release(jdk, selection));

    let needs = match home.target.os() {
        Os::Linux => Some(linux_libraries::carry(&mut files, home)?),
        Os::Windows => windows_libraries::carry(&mut files, home).map(|()| None)?,
        Os::Macos => macos_libraries::check(&files).map(|()| None)?,
    };
    // The serviceability agent is the one part of the JDK that reads the JVM's symbols.
    if jdk.feature() > 8 && !selection.contains_key("jdk.hotspot.agent") {
        let libraries = files.files.par_iter_mut().filter(|(path, _)| path.contains(".so"));
        libraries
            .try_for_each(|(_, file)| elf::without_symbol_table(&file.content).map(|content| file.content = content))?;
    }
    Ok(Runtime { files, needs })
}

fn release(jdk: &Jdk, selection: &Selection) -> String {
    fn add<'a>(jdk: &'a Jdk, module: &'a str, depth: usize, ordered: &mut Vec<&'a str>) {
        if !ordered.contains(&module) && depth < jdk.modules.len() {
            jdk.modules[module].info.needs().for_each(|required| add(jdk, required, depth + 1, ordered));
            ordered.push(module);
        }
    }
    let mut dependencies_first = Vec::new();
    selection.keys().for_each(|module| add(jdk, module, 0, &mut dependencies_first));

    let stated = &jdk.home.release;
    let is_about_the_runtime = |key: &str| RELEASE_FIELDS.iter().any(|start| key.starts_with(start));
    let mut fields: Vec<(String, String)> =
        stated.iter().filter(|(key, _)| is_about_the_runtime(key)).cloned().collect();
    if !stated.iter().any(|(key, _)| key == "JAVA_VERSION") {
        fields.push(("JAVA_VERSION".into(), jdk.home.version.to_string()));
    }
    if !selection.is_empty() {
        fields.push(("MODULES".into(), dependencies_first.join(" ")));
    }
    fields.iter().map(|(key, value)| format!("{key}=\"{}\"\n", machine_settings::without_logins(value))).collect()
}
