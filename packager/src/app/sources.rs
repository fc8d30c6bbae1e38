//! Turns the folders and patterns that the user gave into the jars and class folders that they stand for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rpack_java_files::class_file::module_info;

use super::discover;
use super::distribution::locate::{Located, locate};
use super::distribution::{self, Distribution, ScriptWords, Start, Starts, Unpacked};
use super::module_names::{self, MainModule};
use super::start_script::Main;
use crate::error::{fail, misuse};
use crate::jar::Jar;
use crate::names::JarName;
use crate::request::{CodeRequest, Launcher};
use crate::target::Target;
use crate::{names, tree, ui, wildcards};

/// Where the app's code lies on this machine.
#[derive(Default)]
pub struct Sources {
    /// The app's own jar. There is none if the app is only a class path, a module path or a script.
    pub jar: Option<PathBuf>,
    /// The main class that was found along with the jar, if that is not its manifest's.
    pub main_class: Option<String>,
    /// `module` or `module/class`, if the app starts as a module.
    pub module: Option<String>,
    pub class_path: Vec<PathBuf>,
    /// The modules that ship as they are.
    pub module_path: Vec<PathBuf>,
    /// The modules that are linked into the runtime.
    pub jmods: Vec<PathBuf>,
    /// This is there if the app is a distribution.
    pub whole: Option<Whole>,
}

/// A distribution that ships whole, and all that has been decided about it.
pub struct Whole {
    pub distribution: Distribution,
    pub starts: Starts,
    pub suggested: JarName,
    /// The place of its root.
    pub folder: &'static str,
    /// This is there if some launcher runs a script.
    pub script_words: Option<ScriptWords>,
}

/// What the search for one target's app goes by.
pub struct Search<'a> {
    pub request: &'a CodeRequest,
    pub launchers: &'a [Launcher],
    /// The name that the user gave the app.
    pub given_name: Option<&'a str>,
    pub target: Target,
}

impl Sources {
    pub fn find(search: &Search<'_>, unpacked: &mut Unpacked) -> Result<Self> {
        let request = search.request;
        let mut given = request.jar.as_deref();
        if let Some(folder) = &request.project_folder
            && !paths_hold_the_app(request, search.launchers[0].main_class.as_deref())?
        {
            given = Some(folder);
        }
        let mut sources = match given {
            Some(path) => Self::at(path, search, unpacked)?,
            None => Self::default(),
        };
        sources.check_options_apply(search)?;

        if request.module.is_some() {
            sources.module = request.module.clone();
        }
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

    /// Whether the app's own launcher runs a script.
    pub fn starts_by_script(&self) -> bool {
        self.whole.as_ref().is_some_and(|whole| matches!(whole.starts.main, Start::Script(_)))
    }

    /// Finds the app that `path` stands for, which is a folder, an archive, a jar, or a pattern for one of them.
    fn at(path: &Path, search: &Search<'_>, unpacked: &mut Unpacked) -> Result<Self> {
        let is_pattern = !path.exists() && path.to_string_lossy().contains(['*', '?']);
        let path = if is_pattern { discover::by_pattern(path)? } else { path.to_owned() };
        let found = match locate(&path, search.launchers[0].main_class.as_deref(), unpacked)? {
            Located::Distribution(distribution) => return Self::of_distribution(distribution, search),
            Located::Jar(found) => found,
        };
        if found.jar != path {
            ui::note(format_args!("found the app in {}", found.jar.display()));
        }
        let class_path = found.libraries.iter().flat_map(|folder| wildcards::find(folder, "*.jar")).collect();
        Ok(Self { jar: Some(found.jar), main_class: found.main_class, class_path, ..Self::default() })
    }

    fn of_distribution(distribution: Distribution, search: &Search<'_>) -> Result<Self> {
        let starts = Starts::choose(&distribution, search.launchers, search.given_name, search.target)?;
        ui::note(format_args!("found the app in {}, which ships whole", distribution.shown));
        let mut sources = Self::default();
        if let Start::Java { command, .. } = &starts.main {
            let in_root = |path: &String| distribution.root.join(path);
            sources.class_path = command.class_path.iter().map(in_root).collect();
            sources.module_path = expand_module_path(&command.module_path.iter().map(in_root).collect::<Vec<_>>())?;
            match &command.main {
                Main::Class(class) => sources.main_class = Some(class.clone()),
                Main::Jar(jar) => sources.jar = Some(in_root(jar)),
                Main::Module(module) => sources.module = Some(module.clone()),
            }
        }

        let suggested = distribution::suggested_name(&distribution, &starts);
        let app_name = search.given_name.unwrap_or(&suggested.name);
        let titles = search.launchers.iter().map(|launcher| launcher.name.as_deref().unwrap_or(app_name));
        let launcher_names: Vec<String> = titles.map(|title| names::file_name(title, search.target.os())).collect();
        let folder = distribution::folder_in_app(&distribution, &launcher_names);
        let script_words = if starts.keeps_a_script() { Some(ScriptWords::read(&distribution)) } else { None };
        sources.whole = Some(Whole { distribution, starts, suggested, folder, script_words });
        Ok(sources)
    }

    /// Refuses the options that would have no effect on this kind of app.
    fn check_options_apply(&self, search: &Search<'_>) -> Result<()> {
        if self.whole.is_none() && search.launchers.iter().any(|launcher| launcher.script.is_some()) {
            misuse!("a script can be chosen only in a distribution"; "pack its folder or its archive, and not a jar");
        }
        let request = search.request;
        let adds_code = !request.class_path.is_empty() || !request.module_path.is_empty() || request.module.is_some();
        if self.starts_by_script() && adds_code {
            misuse!("the app's own script decides its class path and its modules";
                    "put a jar where the script finds it, with --include JAR=FOLDER/");
        }
        Ok(())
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
