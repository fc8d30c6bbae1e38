//! Turns the folders and patterns that the user gave into the jars and class folders that they stand for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rpack_java_files::class_file::module_info;

use super::discover;
use super::module_names::{self, MainModule};
use crate::error::fail;
use crate::jar::Jar;
use crate::request::CodeRequest;
use crate::{tree, ui, wildcards};

/// Where the app's code lies on this machine.
#[derive(Default)]
pub struct Sources {
    /// The app's own jar. There is none if the app is only a class path or a module path.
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
        let mut given = request.jar.as_deref();
        if let Some(folder) = &request.project_folder
            && !paths_hold_the_app(request, main_class)?
        {
            given = Some(folder);
        }
        let mut sources = match given {
            Some(path) => Self::at(path, main_class)?,
            None => Self::default(),
        };
        for module in expand_module_path(&request.module_path)? {
            if is_jmod(&module) {
                sources.jmods.push(module);
            } else {
                sources.module_path.push(module);
            }
        }
        sources.class_path.extend(expand_wildcards(&request.class_path)?);
        Ok(sources)
    }

    /// Finds the app that `path` stands for, which is a folder, a pattern or a jar.
    fn at(path: &Path, main_class: Option<&str>) -> Result<Self> {
        if path.is_dir() {
            let found = discover::in_folder(path, main_class)?;
            ui::note(format_args!("found the app in {}", found.jar.display()));
            let class_path = found.libraries.iter().flat_map(|folder| wildcards::find(folder, "*.jar")).collect();
            return Ok(Self { jar: Some(found.jar), main_class: found.main_class, class_path, ..Self::default() });
        }
        let is_pattern = !path.exists() && path.to_string_lossy().contains(['*', '?']);
        let jar = if is_pattern { discover::by_pattern(path)? } else { path.to_owned() };
        Ok(Self { jar: Some(jar), ..Self::default() })
    }
}

/// Whether the class path or the module path has what is to start, so that no jar need be searched for.
fn paths_hold_the_app(request: &CodeRequest, main_class: Option<&str>) -> Result<bool> {
    let mut module_path = expand_module_path(&request.module_path)?;
    module_path.retain(|path| !is_jmod(path));
    if let Some(module) = &request.module {
        let wanted = MainModule::parse(module).name;
        return Ok(module_path.iter().any(|path| module_names::read(path).is_some_and(|name| name == wanted)));
    }
    let Some(class) = main_class else { return Ok(false) };
    let class_path = expand_wildcards(&request.class_path)?;
    Ok(class_path.iter().chain(&module_path).any(|path| has_class(path, class)))
}

/// `path` is a jar or a class folder.
fn has_class(path: &Path, class: &str) -> bool {
    let entry = discover::class_entry(class.trim());
    path.join(&entry).is_file() || Jar::open(path).is_ok_and(|jar| jar.find(&entry).is_some())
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
        // The `.` makes an empty path the present folder.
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
    path.join(module_info::FILE_NAME).exists() || tree::has_extension(&path.to_string_lossy(), &["jar", "jmod"])
}

fn is_jmod(path: &Path) -> bool {
    tree::has_extension(&path.to_string_lossy(), &["jmod"])
}
