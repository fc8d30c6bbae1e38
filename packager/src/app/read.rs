//! Reads the app's code and its other files into an [`App`].

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::manifest::Manifest;

use super::class_path::{self, OwnLayout, SearchPaths};
use super::classes::Classes;
use super::code::Code;
use super::contents::App;
use super::loose_files::{LooseFiles, Origin};
use super::module_names::MainModule;
use super::nested_jars::Unpacker;
use super::scan::{Findings, JAR_EXTENSIONS, Scan, Scanner};
use super::sources::Sources;
use super::{distribution, neighbours};
use crate::error::{fail, misuse};
use crate::request::{CodeRequest, Launcher};
use crate::tree::{self, Tree};
use crate::ui;

impl App {
    /// `is_output` tells rpack's own output, which an included folder may hold.
    pub fn read(
        request: &CodeRequest,
        sources: Sources,
        launchers: &[Launcher],
        scanner: &mut Scanner,
        unpacker: &mut Unpacker,
        is_output: &dyn Fn(&Path) -> bool,
    ) -> Result<Self> {
        // A distribution's class path was not named by the user.
        let named_class_path = if sources.whole.is_some() { &request.class_path } else { &sources.class_path };
        let mut loose_files = LooseFiles::new(request, named_class_path, is_output);
        let mut files = match &sources.whole {
            Some(whole) => distribution::read_files(&whole.distribution, whole.folder, &mut loose_files)?,
            None => Tree::default(),
        };
        let mut other_jars = jars_in(&files);
        let unpacked = unpacker.class_path(request, &sources, launchers, scanner)?;
        let placed = class_path::place(&search_paths(&sources), unpacked, scanner, &mut loose_files)?;
        if placed.code.is_empty() && !sources.starts_by_script() {
            misuse!("there is no jar to pack"; "name the app's jar, or give its modules with --module-path");
        }
        let starts_from_jar = sources.jar.is_some() && sources.module.is_none();
        let manifest = if starts_from_jar { valid_manifest(&placed.code[0])? } else { Manifest::default() };
        add_code(&mut files, placed.files)?;

        for include in &request.includes {
            let included = loose_files.read(&include.source, &include.destination, Origin::User)?;
            other_jars.extend(jars_in(&included));
            files.graft("", included)?;
        }
        loose_files.warn_of_withheld(&files);
        let other_scans = scan_others(other_jars, &placed.code, scanner);

        let mut app = Self {
            main_module: sources.module.as_deref().map(MainModule::parse),
            sources,
            findings: merge_findings(&placed.code, &other_scans),
            usual_java_release: usual_java_release(&other_scans),
            code: placed.code,
            main_index: 0,
            class_path: placed.class_path,
            module_path: placed.module_path,
            empty_places: placed.empty_places,
            changing_code: placed.changing_code,
            manifest,
            files,
            copies: placed.copies,
            outside_folders: placed.outside_folders,
        };
        if starts_from_jar {
            neighbours::warn_of_folders_left_behind(&app, is_output);
        } else if !app.sources.starts_by_script()
            && let Some(index) = find_main_code(&app, &launchers[0])?
        {
            app.main_index = index;
        }
        Ok(app)
    }
}

/// Puts the app's jar at the front of the class path, or of the module path if the app starts as a module.
fn search_paths(sources: &Sources) -> SearchPaths<'_> {
    let own_layout =
        sources.whole.as_ref().map(|whole| OwnLayout { root: &whole.distribution.root, folder: whole.folder });
    let mut paths =
        SearchPaths { class_path: sources.class_path.clone(), module_path: sources.module_path.clone(), own_layout };
    let Some(jar) = &sources.jar else { return paths };
    if sources.module.is_none() {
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

/// A jar that is not read from disk has been given a new manifest, and takes the place of a distribution's own copy.
fn add_code(files: &mut Tree, code: Tree) -> Result<()> {
    for (place, file) in &code.files {
        if file.content.disk_path().is_none() {
            files.files.remove(place);
        }
    }
    files.graft("", code)
}

fn jars_in(files: &Tree) -> Vec<PathBuf> {
    let jars = files.files.iter().filter(|(place, _)| tree::has_extension(place, &JAR_EXTENSIONS));
    jars.filter_map(|(_, file)| file.content.disk_path()).map(Path::to_owned).collect()
}

/// Agents and plug-ins are on no class path, and need their modules too. A jar that cannot be read still ships.
fn scan_others(mut jars: Vec<PathBuf>, code: &[Code], scanner: &mut Scanner) -> Vec<Arc<Scan>> {
    let scanned: HashSet<&PathBuf> = code.iter().map(|code| &code.source).collect();
    jars.retain(|jar| !scanned.contains(jar));
    let mut scans = Vec::new();
    for result in scanner.scan_all(&jars) {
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

fn merge_findings(code: &[Code], others: &[Arc<Scan>]) -> Findings {
    let scans = code.par_iter().map(|code| &code.scan).chain(others);
    scans.map(|scan| scan.findings.clone()).reduce(Findings::default, Findings::merged)
}

/// See [`App::usual_java_release`].
fn usual_java_release(scans: &[Arc<Scan>]) -> u32 {
    let newest_classes = scans.iter().filter_map(|scan| scan.findings.newest_class.as_ref());
    let mut releases: Vec<u32> = newest_classes.map(|class| class.java_release).collect();
    releases.sort_unstable();
    releases.get(releases.len() / 2).copied().unwrap_or(0)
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
