//! Reads the app's code and its included files into an [`App`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::manifest::Manifest;

use super::class_path::{self, SearchPaths};
use super::classes::Classes;
use super::code::Code;
use super::contents::App;
use super::loose_files::{LooseFiles, Origin};
use super::module_names::MainModule;
use super::scan::{Findings, JAR_EXTENSIONS, Scan, Scanner};
use super::sources::Sources;
use crate::error::{fail, misuse};
use crate::request::{CodeRequest, Include, Launcher};
use crate::tree::{self, Tree};
use crate::ui;

impl App {
    /// `is_output` tells rpack's own output, which an included folder may hold.
    pub fn read(
        request: &CodeRequest,
        sources: Sources,
        main_launcher: &Launcher,
        scanner: &mut Scanner,
        is_output: &dyn Fn(&Path) -> bool,
    ) -> Result<Self> {
        let mut loose_files = LooseFiles::new(request, &sources, is_output);
        let mut placed = class_path::place(&search_paths(request, &sources), scanner, &mut loose_files)?;
        let Some(first) = placed.code.first() else {
            misuse!("there is no jar to pack"; "name the app's jar, or give its modules with --module-path");
        };
        let starts_from_jar = sources.jar.is_some() && request.module.is_none();
        let manifest = if starts_from_jar { valid_manifest(first)? } else { Manifest::default() };

        let included_jars = add_includes(&request.includes, &mut loose_files, &mut placed.files)?;
        loose_files.warn_of_withheld(&placed.files);
        let findings = merge_findings(&placed.code, &scan_included(&included_jars, scanner));

        let mut app = Self {
            sources,
            code: placed.code,
            main_index: 0,
            class_path: placed.class_path,
            module_path: placed.module_path,
            empty_places: placed.empty_places,
            main_module: request.module.as_deref().map(MainModule::parse),
            manifest,
            files: placed.files,
            outside_folders: placed.outside_folders,
            findings,
        };
        if !starts_from_jar && let Some(index) = find_main_code(&app, main_launcher)? {
            app.main_index = index;
        }
        Ok(app)
    }
}

/// Puts the app's jar at the front of the class path, or of the module path if the app starts as a module.
fn search_paths(request: &CodeRequest, sources: &Sources) -> SearchPaths {
    let mut paths = SearchPaths { class_path: sources.class_path.clone(), module_path: sources.module_path.clone() };
    let Some(jar) = &sources.jar else { return paths };
    if request.module.is_none() {
        paths.class_path.insert(0, jar.clone());
        return paths;
    }
    // A wildcard may match the module's jar too, and would keep it off the module path.
    if let Ok(real_jar) = dunce::canonicalize(jar) {
        paths.class_path.retain(|path| !dunce::canonicalize(path).is_ok_and(|real| real == real_jar));
    }
    paths.module_path.insert(0, jar.clone());
    paths
}

fn valid_manifest(jar: &Code) -> Result<Manifest> {
    if let Some(defect) = &jar.scan.manifest.defect {
        fail!("Java cannot read the manifest of {}: {defect}", jar.source.display();
              "correct the manifest and build the jar again");
    }
    Ok(jar.scan.manifest.clone())
}

/// Adds the included files to `files`, and returns the sources of the jars among them.
fn add_includes(includes: &[Include], loose_files: &mut LooseFiles<'_>, files: &mut Tree) -> Result<Vec<PathBuf>> {
    let mut jars = Vec::new();
    for include in includes {
        let included = loose_files.read(&include.source, &include.destination, Origin::User)?;
        for (place, file) in &included.files {
            if tree::has_extension(place, &JAR_EXTENSIONS)
                && let Some(source) = file.content.disk_path()
            {
                jars.push(source.to_owned());
            }
        }
        files.graft("", included)?;
    }
    Ok(jars)
}

/// Agents and plug-ins come as included files, and need their modules too. A jar that cannot be read still ships.
fn scan_included(jars: &[PathBuf], scanner: &mut Scanner) -> Vec<Arc<Scan>> {
    let mut scans = Vec::new();
    for result in scanner.scan_all(jars) {
        match result {
            Ok(scan) => scans.push(scan),
            Err(error) => {
                // The first link of the chain is the hint, if the error has one.
                let cause = error.chain().nth(1).unwrap_or(error.as_ref());
                ui::warn(format_args!("an included jar was not scanned: {cause}"));
            }
        }
    }
    scans
}

fn merge_findings(code: &[Code], included: &[Arc<Scan>]) -> Findings {
    let scans = code.par_iter().map(|code| &code.scan).chain(included);
    scans.map(|scan| scan.findings.clone()).reduce(Findings::default, Findings::merged)
}

/// Returns the index of the jar that was given as the app, or else of the code that has the main class.
fn find_main_code(app: &App, main_launcher: &Launcher) -> Result<Option<usize>> {
    let source = match &app.sources.jar {
        Some(jar) => dunce::canonicalize(jar)?,
        None => {
            let class = app.main_class(main_launcher)?.replace('.', "/");
            let Some(found) = Classes::unversioned(&app.code).find(&class)? else { return Ok(None) };
            found.source.to_owned()
        }
    };
    Ok(app.code.iter().position(|code| code.source == source))
}
