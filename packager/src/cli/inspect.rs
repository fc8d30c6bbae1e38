//! `rpack inspect`: what would be packed, and why each module is there.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::Analysis;
use crate::link::owners::JdkFiles;
use crate::target::Target;
use crate::ui;

#[derive(Serialize)]
pub struct Inspection {
    name: String,
    version: String,
    identifier: String,
    /// This is empty if the launcher runs a script.
    main_class: String,
    starts: String,
    target: Target,
    java: String,
    jdk: String,
    files: Vec<ShippedFile>,
    /// Each is written as `entry in jar`.
    native_libraries: Vec<String>,
    modules: Vec<ChosenModule>,
}

#[derive(Serialize)]
struct ShippedFile {
    path: String,
    bytes: u64,
}

#[derive(Serialize)]
struct ChosenModule {
    name: String,
    /// This counts its classes before compression, and its files.
    bytes: u64,
    reason: String,
}

impl Inspection {
    pub fn of(analysis: &Analysis) -> Result<Self> {
        let Analysis { about, app, jdk, .. } = analysis;
        let mut files = Vec::new();
        for (path, file) in &app.files.files {
            files.push(ShippedFile { path: path.clone(), bytes: file.content.size() });
        }
        Ok(Self {
            name: about.name.clone(),
            version: about.version.clone(),
            identifier: about.identifier.clone(),
            main_class: analysis.entry_points[0].class.clone(),
            starts: analysis.entry_points[0].describe(),
            target: jdk.java_home.target,
            java: jdk.java_home.version.to_string(),
            jdk: jdk.java_home.path.display().to_string(),
            files,
            native_libraries: app.findings.native_libraries.iter().map(ToString::to_string).collect(),
            modules: chosen_modules(analysis)?,
        })
    }
}

fn chosen_modules(analysis: &Analysis) -> Result<Vec<ChosenModule>> {
    let Analysis { jdk, modules, .. } = analysis;
    let jdk_files = JdkFiles::of(jdk, modules)?;
    let mut file_bytes: BTreeMap<&str, u64> = BTreeMap::new();
    for file in jdk_files.owned.values() {
        if let Some(module) = file.module_in(modules) {
            *file_bytes.entry(module).or_default() += file.content.size();
        }
    }

    let mut chosen = Vec::new();
    for (name, reason) in modules {
        let module = &jdk.modules[name];
        let resource_bytes: u64 = module.resources.iter().map(|resource| resource.size() as u64).sum();
        let bytes = resource_bytes + module.files.size() + file_bytes.get(name.as_str()).unwrap_or(&0);
        chosen.push(ChosenModule { name: name.clone(), bytes, reason: reason.clone() });
    }
    Ok(chosen)
}

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, version, identifier, target, java, .. } = self;
        writeln!(out, "{name} {version} ({identifier}) for {target}, on Java {java}")?;
        writeln!(out, "Starts: {}\n\nFiles:", self.starts)?;
        for file in &self.files {
            writeln!(out, "  {:>9}  {}", ui::megabytes(file.bytes), file.path)?;
        }
        if !self.native_libraries.is_empty() {
            writeln!(out, "\nNative libraries in jars:\n  {}", self.native_libraries.join("\n  "))?;
        }
        if self.modules.is_empty() {
            return writeln!(out, "\nModules: none, as Java 8's runtime ships whole");
        }
        writeln!(out, "\nModules:")?;
        let width = self.modules.iter().map(|module| module.name.len()).max().unwrap_or(0);
        for module in &self.modules {
            writeln!(out, "  {:>9}  {:width$}  {}", ui::megabytes(module.bytes), module.name, module.reason)?;
        }
        Ok(())
    }
}
