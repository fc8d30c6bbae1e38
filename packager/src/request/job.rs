//! Lays the command line over `rpack.toml`, and each target's own options over both.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::options::Options;
use super::{DEFAULT_OUTPUT, Request, discover, jdks, project_file, values};
use crate::error::misuse;
use crate::formats::Format;
use crate::jdk::home::Home;
use crate::target::Target;
use crate::{tree, ui};

/// One run of rpack.
pub struct Job {
    pub output: PathBuf,
    pub json: bool,
    pub checksums: bool,
    /// Never empty.
    pub requests: Vec<Request>,
}

impl Job {
    pub fn new(mut flags: Options) -> Result<Self> {
        let project = project_file_for(&mut flags);
        let file = project.as_deref().map(project_file::read).transpose()?.unwrap_or_default();
        let common = file.overlaid(&flags, false)?;
        ui::start(match (common.quiet, common.verbose) {
            (_, Some(true)) if flags.quiet != Some(true) => ui::Verbosity::Verbose,
            (Some(true), _) => ui::Verbosity::Quiet,
            _ => ui::Verbosity::Normal,
        });
        if let Some(project) = &project
            && flags.jar.is_some()
        {
            ui::note(format_args!("using the options in {}", project.display()));
        }

        let (mut named_jdks, _) = jdks(&common.jdk)?;
        let targets = targets(&common.targets, &named_jdks)?;
        let tables = target_tables(&file, &flags)?;
        let mut requests: Vec<Request> = Vec::new();
        let mut wanted_formats = Vec::new();
        for &target in &targets {
            let mut options = common.clone();
            for (selector, table) in tables.iter().filter(|(selector, _)| target.is_selected_by(selector)) {
                named_jdks.extend(jdks_for(selector, &table.jdk)?);
                options = options.overlaid(table, true)?;
            }
            // A project file that does not say what to pack stands for the app that is built in its folder.
            if let Some(project) = &project
                && file.class_path.is_empty()
                && file.module.is_none()
                && options.jar.is_none()
                && !paths_hold_the_app(&options)?
            {
                options.jar = Some(project.with_file_name("."));
            }
            wanted_formats.extend(options.format.clone());
            requests.push(Request::new(options, target, !common.targets.is_empty() || !target.is_host())?);
        }

        check_formats(&wanted_formats, &requests)?;
        requests.retain(|request| !request.formats.is_empty());
        check_jdks_are_used(&named_jdks, &targets, &requests)?;
        if requests.iter().all(|request| request.training.is_some() && !request.target.is_host()) {
            misuse!("--train runs the app, and this machine cannot run any of its targets";
                    "train on such a machine, or leave it out: the app then warms itself");
        }
        let output = common.output.unwrap_or_else(|| DEFAULT_OUTPUT.into());
        Ok(Self { output, json: common.json == Some(true), checksums: common.checksums == Some(true), requests })
    }
}

/// `./rpack.toml`, or the one that the command line names in place of a jar.
fn project_file_for(flags: &mut Options) -> Option<PathBuf> {
    let named = match &flags.jar {
        Some(folder) if folder.is_dir() => project_file::in_folder(folder),
        Some(file) if file.is_file() && tree::has_extension(&file.to_string_lossy(), &["toml"]) => Some(file.clone()),
        _ => None,
    };
    if named.is_none() {
        return project_file::in_folder(Path::new(""));
    }
    flags.jar = None;
    named
}

/// Those that were given, else those of the JDKs that were given, else this machine's.
fn targets(given: &[Target], named_jdks: &[Home]) -> Result<Vec<Target>> {
    if !given.is_empty() {
        return Ok(values::unique(given.to_vec()));
    }
    if !named_jdks.is_empty() {
        return Ok(values::unique(named_jdks.iter().map(|home| home.target).collect()));
    }
    match Target::host() {
        Some(host) => Ok(vec![host]),
        None => misuse!("rpack has no launcher for this kind of machine"; "choose a --target"),
    }
}

/// The options for some targets only, each with its selector. Later ones win: the command line's over the file's.
fn target_tables(file: &Options, flags: &Options) -> Result<Vec<(String, Options)>> {
    let mut tables = Vec::new();
    for (selector, table) in &file.target.tables {
        tables.push((selector.clone(), table.without_those_of(flags)?));
    }
    let given = if flags.target_option.is_empty() { &file.target_option } else { &flags.target_option };
    for text in given {
        tables.push(project_file::parse_target_option(text)?);
    }
    Ok(tables)
}

/// Whether the class path or the module path has what is to start, so that no jar need be searched for.
fn paths_hold_the_app(options: &Options) -> Result<bool> {
    let (_, module_path) = values::module_path(&options.module_path)?;
    if let Some(module) = &options.module {
        let name = module.split('/').next().unwrap_or(module);
        return Ok(module_path.iter().any(|path| discover::module_name(path).as_deref() == Some(name)));
    }
    let Some(class) = &options.main_class else { return Ok(false) };
    let class_path = values::class_path(&options.class_path)?;
    Ok(class_path.iter().chain(&module_path).any(|path| discover::has_class(path, class)))
}

fn check_formats(wanted: &[Format], requests: &[Request]) -> Result<()> {
    for format in wanted {
        if !requests.iter().any(|request| request.formats.contains(format)) {
            let targets: Vec<String> = requests.iter().map(|request| request.target.to_string()).collect();
            let fitting = if *format == Format::Msi { "windows-x64" } else { "linux-x64" };
            misuse!("the format {format} makes no sense for {}", targets.join(" or "); "add --target {fitting}");
        }
    }
    for request in requests.iter().filter(|request| request.formats.is_empty()) {
        ui::warn(format_args!("none of the formats is for {}, so nothing is made for it", request.target));
    }
    Ok(())
}

/// A JDK for no target was probably meant for one that would now get some other JDK.
fn check_jdks_are_used(named_jdks: &[Home], targets: &[Target], requests: &[Request]) -> Result<()> {
    let spare = named_jdks.iter().find(|home| !targets.contains(&home.target));
    let without = requests.iter().find(|request| request.jdk.is_none() && request.java.is_none());
    match (spare, without) {
        (Some(home), Some(request)) => wrong_jdk(home, &request.target.to_string()),
        _ => Ok(()),
    }
}

/// The JDKs that are named for the targets of `selector` alone.
fn jdks_for(selector: &str, choices: &[String]) -> Result<Vec<Home>> {
    let (homes, _) = jdks(choices)?;
    match homes.iter().find(|home| !home.target.is_selected_by(selector)) {
        Some(home) => wrong_jdk(home, selector),
        None => Ok(homes),
    }
}

fn wrong_jdk<T>(home: &Home, target: &str) -> Result<T> {
    misuse!("the JDK in {} is for {}, not for {target}", home.path.display(), home.target;
            "pass a JDK for {target}, or only a version: --jdk {}", home.version.feature())
}
