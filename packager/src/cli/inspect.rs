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
    main_class: String,
    target: Target,
    java: String,
    jdk: String,
    files: Vec<ShippedFile>,
    /// As `entry in jar`.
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
    /// Its classes before compression, and its files.
    bytes: u64,
    reason: String,
}

impl Inspection {
    pub fn of(analysis: &Analysis) -> Result<Self> {
        let Analysis { about, app, jdk, .. } = analysis;
        let runtime = JdkFiles::of(jdk, &analysis.modules)?;
        let mut file_bytes: BTreeMap<&str, u64> = BTreeMap::new();
        for file in runtime.owned.values() {
            if let Some(module) = file.module_in(&analysis.modules) {
                *file_bytes.entry(module).or_default() += file.content.size();
            }
        }
        let chosen = |(name, reason): (&String, &String)| {
            let module = &jdk.modules[name];
            let resources: u64 = module.resources.iter().map(|resource| resource.size() as u64).sum();
            ChosenModule {
                name: name.clone(),
                bytes: resources + module.files.size() + file_bytes.get(name.as_str()).unwrap_or(&0),
                reason: reason.clone(),
            }
        };
        Ok(Self {
            name: about.name.clone(),
            version: about.version.clone(),
            identifier: about.identifier.clone(),
            main_class: analysis.entry_points[0].class.clone(),
            target: jdk.java_home.target,
            java: jdk.java_home.version.to_string(),
            jdk: jdk.java_home.path.display().to_string(),
            files: app
                .files
                .files
                .iter()
                .map(|(path, file)| ShippedFile { path: path.clone(), bytes: file.content.size() })
                .collect(),
            native_libraries: app.findings.native_libraries.iter().map(ToString::to_string).collect(),
            modules: analysis.modules.iter().map(chosen).collect(),
        })
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{} {} ({}) for {}, on Java {}",
            self.name, self.version, self.identifier, self.target, self.java
        )?;
        writeln!(out, "Main class: {}\n\nFiles:", self.main_class)?;
        for file in &self.files {
            writeln!(out, "  {:>9}  {}", ui::megabytes(file.bytes), file.path)?;
        }
        if !self.native_libraries.is_empty() {
            writeln!(out, "\nNative libraries in jars:\n  {}", self.native_libraries.join("\n  "))?;
        }
        writeln!(
            out,
            "\nModules:{}",
            if self.modules.is_empty() { " none, as Java 8's runtime ships whole" } else { "" }
        )?;
        let width = self.modules.iter().map(|module| module.name.len()).max().unwrap_or(0);
        for module in &self.modules {
            writeln!(out, "  {:>9}  {:width$}  {}", ui::megabytes(module.bytes), module.name, module.reason)?;
        }
        Ok(())
    }
}
