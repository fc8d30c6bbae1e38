//! Turns the folders and patterns that the user gave into the jars and class folders that they stand for.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::discover;
use crate::error::fail;
use crate::request::CodeRequest;
use crate::{tree, ui, wildcards};

/// Where the app's code lies on this machine.
pub struct Sources {
    pub jar: Option<PathBuf>,
    /// The main class that was found along with the jar, if that is not its manifest's.
    pub main_class: Option<String>,
    pub class_path: Vec<PathBuf>,
    /// The modules that ship as they are.
    pub module_path: Vec<PathBuf>,
    /// The modules that are linked into the runtime.
    pub jmods: Vec<PathBuf>,
}

impl Sources {
    /// `main_class` is the one that the user named.
    pub fn find(request: &CodeRequest, main_class: Option<&str>) -> Result<Self> {
        let mut jar = request.jar.clone();
        if let Some(folder) = &request.project_folder
            && !paths_hold_the_app(request, main_class)?
        {
            jar = Some(folder.clone());
        }

        let mut found_main_class = None;
        let mut class_path = Vec::new();
        match &jar {
            Some(folder) if folder.is_dir() => {
                let found = discover::in_folder(folder, main_class)?;
                ui::note(format_args!("found the app in {}", found.jar.display()));
                class_path.extend(found.libraries.iter().flat_map(|folder| wildcards::find(folder, "*.jar")));
                found_main_class = found.main_class;
                jar = Some(found.jar);
            }
            Some(pattern) if !pattern.exists() && pattern.to_string_lossy().contains(['*', '?']) => {
                jar = Some(discover::by_pattern(pattern)?);
            }
            _ => {}
        }

        let (jmods, module_path) =
            expand_module_path(&request.module_path)?.into_iter().partition(|path| is_jmod(path));
        class_path.extend(expand_wildcards(&request.class_path)?);
        Ok(Self { jar, main_class: found_main_class, class_path, module_path, jmods })
    }
}

/// Whether the class path or the module path has what is to start, so that no jar need be searched for.
fn paths_hold_the_app(request: &CodeRequest, main_class: Option<&str>) -> Result<bool> {
    let mut module_path = expand_module_path(&request.module_path)?;
    module_path.retain(|path| !is_jmod(path));
    if let Some(module) = &request.module {
        let name = module.split('/').next().unwrap_or(module);
        return Ok(module_path.iter().any(|path| discover::module_name(path).as_deref() == Some(name)));
    }
    let Some(class) = main_class else { return Ok(false) };
    let class_path = expand_wildcards(&request.class_path)?;
    Ok(class_path.iter().chain(&module_path).any(|path| discover::has_class(path, class)))
}

/// As for Java, `dir/*` stands for the jars in that folder.
fn expand_wildcards(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in given {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.contains('*') || path.exists() {
            paths.push(path.clone());
            continue;
        }
        let folder = path.with_file_name("");
        let jars = wildcards::find(&folder, if name == "*" { "*.jar" } else { &name });
        if jars.is_empty() && !folder.join(".").is_dir() {
            fail!("the folder of --class-path {} does not exist", path.display();
                  "check the path, or build the app first");
        }
        paths.extend(jars);
    }
    Ok(paths)
}

/// A folder on the module path is a module itself, or else stands for the modules in it.
fn expand_module_path(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut modules = Vec::new();
    for path in expand_wildcards(given)? {
        if path.is_dir() && !is_module(&path) {
            modules.extend(wildcards::find(&path, "*").into_iter().filter(|path| is_module(path)));
        } else {
            modules.push(path);
        }
    }
    Ok(modules)
}

fn is_module(path: &Path) -> bool {
    path.join("module-info.class").exists() || tree::has_extension(&path.to_string_lossy(), &["jar", "jmod"])
}

fn is_jmod(path: &Path) -> bool {
    tree::has_extension(&path.to_string_lossy(), &["jmod"])
}
