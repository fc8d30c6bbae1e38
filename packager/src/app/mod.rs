//! The app as the user gave it: its jars, its other files, and what its classes refer to.

pub mod about;
pub mod class_path;
mod classes;
pub mod discover;
pub mod entry;
mod javafx;
mod loose_files;
pub mod mentions;
pub mod scan;
pub mod sources;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::manifest::Manifest;

use class_path::{ClassPath, Code, OutsideFolder};
use classes::Classes;
use loose_files::{LooseFiles, Origin};
use scan::{Findings, JAR_EXTENSIONS, Scanner};
use sources::Sources;

use crate::error::{fail, misuse};
use crate::request::{CodeRequest, Launcher};
use crate::tree::{self, Tree};
use rpack_java_files::class_file::ModuleInfo;

const JAVAFX_APPLICATION: &str = "javafx/application/Application";

/// Paths in strings are from the app's home.
pub struct App {
    pub sources: Sources,
    /// Never empty. The class path comes first, and then the module path.
    pub code: Vec<Code>,
    /// Where in `code` the app's own jar is.
    main_index: usize,
    pub class_path: Vec<String>,
    pub module_path: Vec<String>,
    /// Places that a `Class-Path` names and that stay empty.
    pub gaps: Vec<String>,
    /// `module` or `module/class`, if the app starts as a module.
    pub module: Option<String>,
    /// The main jar's.
    pub manifest: Manifest,
    pub files: Tree,
    pub outside_folders: Vec<OutsideFolder>,
    pub findings: Findings,
}

impl App {
    /// `is_output` tells rpack's own output, which an included folder may hold.
    pub fn read(
        request: &CodeRequest,
        sources: Sources,
        main_launcher: &Launcher,
        scanner: &mut Scanner,
        is_output: &dyn Fn(&Path) -> bool,
    ) -> Result<Self> {
        let as_module = request.module.is_some();
        let mut on_class_path = sources.class_path.clone();
        let mut on_module_path = sources.module_path.clone();
        match &sources.jar {
            Some(jar) if as_module => {
                // A wildcard may match the module's jar too, and would keep it off the module path.
                let real = dunce::canonicalize(jar).ok();
                on_class_path.retain(|path| real.is_none() || dunce::canonicalize(path).ok() != real);
                on_module_path.insert(0, jar.clone());
            }
            Some(jar) => on_class_path.insert(0, jar.clone()),
            None => {}
        }

        let mut gathered = ClassPath::new(scanner, LooseFiles::new(request, &sources, is_output));
        let class_path = gathered.add(&on_class_path, "lib", true)?;
        let module_path = gathered.add(&on_module_path, "lib/modules", false)?;
        gathered.rewrite_manifests()?;
        let ClassPath { code, gaps, mut files, mut loose_files, outside_folders, .. } = gathered;
        let Some(first) = code.first() else {
            misuse!("there is no jar to pack"; "name the app's jar, or give its modules with --module-path");
        };
        let manifest =
            if as_module || sources.jar.is_none() { Manifest::default() } else { first.scan.manifest.clone() };
        if let Some(defect) = &manifest.defect {
            fail!("Java cannot read the manifest of {}: {defect}", first.source.display();
                  "correct the manifest and build the jar again");
        }

        // Agents and plug-ins come as included files, and need their modules too.
        let mut included_jars = Vec::new();
        for include in &request.includes {
            let included = loose_files.read(&include.source, &include.destination, Origin::Option)?;
            let jars = included.files.iter().filter(|(path, _)| tree::has_extension(path, &JAR_EXTENSIONS));
            included_jars.extend(jars.filter_map(|(_, file)| file.content.disk_path().map(Path::to_owned)));
            files.graft("", included)?;
        }
        loose_files.warn_of_withheld(&files);
        let included_scans = scanner.scan_all(&included_jars).into_iter().filter_map(|scan| {
            scan.inspect_err(|error| {
                crate::ui::warn(format_args!(
                    "an included jar was not scanned: {}",
                    error.chain().nth(1).unwrap_or(error.as_ref())
                ))
            })
            .ok()
        });
        let scans: Vec<_> = code.iter().map(|code| code.scan.clone()).chain(included_scans).collect();
        let findings = scans.par_iter().map(|scan| scan.findings.clone()).reduce(Findings::default, Findings::merged);
        let module = request.module.clone();
        let mut app = Self {
            sources,
            code,
            main_index: 0,
            class_path,
            module_path,
            gaps,
            module,
            manifest,
            files,
            outside_folders,
            findings,
        };
        app.main_index = app.find_main_code(main_launcher)?.unwrap_or(0);
        Ok(app)
    }

    /// The jar that was given as the app. Without one, it is the one that has the main class.
    pub fn main_code(&self) -> &Code {
        &self.code[self.main_index]
    }

    fn find_main_code(&self, main_launcher: &Launcher) -> Result<Option<usize>> {
        match (&self.sources.jar, &self.module) {
            (Some(_), None) => Ok(Some(0)),
            (Some(jar), Some(_)) => {
                let real = dunce::canonicalize(jar)?;
                Ok(self.code.iter().position(|code| code.source == real))
            }
            (None, _) => {
                let class = self.main_class(main_launcher)?.replace('.', "/");
                let found = Classes::new(&self.code, 0).find(&class)?;
                Ok(found.and_then(|found| self.code.iter().position(|code| code.source == found.source)))
            }
        }
    }

    pub fn on_module_path(&self) -> &[Code] {
        &self.code[self.code.len() - self.module_path.len()..]
    }

    pub fn app_modules(&self) -> impl Iterator<Item = String> {
        self.on_module_path().iter().filter_map(Code::module_name)
    }

    pub fn carries_javafx(&self) -> bool {
        self.findings.own_packages.contains(tree::parent(JAVAFX_APPLICATION))
    }
}

impl Code {
    /// The name that it would have on the module path.
    fn module_name(&self) -> Option<String> {
        module_name(self.scan.module.as_ref(), &self.scan.manifest, tree::file_name(&self.path))
    }
}

/// Java takes a module's name from its descriptor, else from its manifest, else from the jar's name.
pub fn module_name(descriptor: Option<&ModuleInfo>, manifest: &Manifest, file_name: &str) -> Option<String> {
    if let Some(descriptor) = descriptor {
        return Some(descriptor.name.clone());
    }
    if let Some(name) = manifest.get("Automatic-Module-Name") {
        return Some(name);
    }
    let stem = file_name.strip_suffix(".jar")?;
    let is_version = |rest: &str| rest.split('.').next().is_some_and(|number| number.parse::<u64>().is_ok());
    let end = stem.match_indices('-').map(|(dash, _)| dash).find(|dash| is_version(&stem[dash + 1..]));
    let words = stem[..end.unwrap_or(stem.len())].split(|letter: char| !letter.is_ascii_alphanumeric());
    Some(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("."))
}
