//! Flags and `rpack.toml` become one checked request for each target. No later step sees a flag.

pub mod discover;
mod forms;
pub mod naming;
pub mod options;
pub mod project_file;
mod values;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use options::{Options, StartupCache};
pub use values::{Association, Include, Launcher, MSI_LIMITS};

use crate::error::misuse;
use crate::formats::Format;
use crate::jdk::choose;
use crate::jdk::home::Home;
use crate::jdk::version::Wanted;
use crate::link::locales;
use crate::target::Target;
use crate::{tree, ui};

const DEFAULT_OUTPUT: &str = "dist";
const DEFAULT_MIRROR: &str = "https://api.adoptium.net";
const DEFAULT_TRAINING_SECONDS: u32 = 20;
/// 1 February 1980: in every time zone after the first day that a zip file can state.
const DEFAULT_TIMESTAMP: u32 = 318_211_200;

/// One run of rpack.
pub struct Job {
    pub output: PathBuf,
    pub json: bool,
    pub checksums: bool,
    /// Never empty.
    pub requests: Vec<Request>,
}

/// What the user said of the app. The jar supplies the rest.
pub struct GivenAbout {
    pub name: Option<String>,
    pub version: Option<String>,
    pub identifier: Option<String>,
    pub vendor: Option<String>,
    pub description: Option<String>,
    pub copyright: Option<String>,
    pub license: Option<String>,
}

pub struct Training {
    pub args: Vec<String>,
    pub limit: Duration,
}

pub struct Request {
    pub target: Target,
    /// The target's name is then part of the app folder's.
    pub target_is_named: bool,
    pub formats: Vec<Format>,
    pub about: GivenAbout,
    pub icon: Option<PathBuf>,

    pub jar: Option<PathBuf>,
    pub class_path: Vec<PathBuf>,
    pub module_path: Vec<PathBuf>,
    pub jmods: Vec<PathBuf>,
    pub module: Option<String>,
    pub includes: Vec<Include>,

    /// The app's own comes first.
    pub launchers: Vec<Launcher>,
    pub launcher_file: Option<PathBuf>,
    pub working_dir: Option<String>,
    pub allow_jvm_args: bool,
    pub ignore_user_options: bool,
    pub startup_cache: bool,
    pub training: Option<Training>,

    pub jdk: Option<Home>,
    pub java: Option<Wanted>,
    pub jdk_mirror: String,
    pub offline: bool,
    pub add_modules: Vec<String>,
    pub exclude_modules: Vec<String>,
    pub languages: Vec<String>,
    pub compress: bool,
    pub ca_certs: Vec<PathBuf>,

    /// Files and folders that the app's user may edit, from the app's home, as they were typed.
    pub config: Vec<String>,
    pub associations: Vec<Association>,
    pub url_schemes: Vec<String>,
    pub sign_command: Vec<String>,
    pub sign_jar_natives: bool,
    pub base_image: Option<String>,
    pub msi_version: Option<[u32; 3]>,
    pub sbom: bool,
    /// The date of each archived file that keeps none of its own, in seconds since 1970.
    pub timestamp: u32,
    /// `SOURCE_DATE_EPOCH`: no file is dated later.
    pub latest_date: Option<u32>,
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

/// Each `--jdk` is a folder, an archive or a version.
fn jdks(choices: &[String]) -> Result<(Vec<Home>, Option<Wanted>)> {
    let (mut homes, mut version) = (Vec::new(), None);
    for choice in choices {
        match values::java_version(choice, Path::new("")) {
            Some(wanted) if wanted.feature() != 8 && wanted.feature() < 11 => {
                misuse!("rpack cannot pack Java {wanted}"; "choose Java 8, or 11 or later")
            }
            Some(wanted) => version = Some(wanted),
            None => homes.push(choose::named(Path::new(choice))?),
        }
    }
    Ok((homes, version))
}

impl Request {
    fn new(mut options: Options, target: Target, target_is_named: bool) -> Result<Self> {
        find_jar(&mut options)?;
        let is_on = |switch: Option<bool>| switch == Some(true);
        if is_on(options.allow_jvm_args) && is_on(options.ignore_user_options) {
            ui::warn("--ignore-user-options shuts out -J too, so --allow-jvm-args has no effect");
        }
        let startup_cache = options.startup_cache != Some(StartupCache::Off);
        if !startup_cache && options.train.is_some() {
            misuse!("--train makes a start-up cache, and --startup-cache is off"; "leave one of them out");
        }
        let limit = Duration::from_secs(options.train_timeout.unwrap_or(DEFAULT_TRAINING_SECONDS).into());
        let training = options
            .train
            .as_deref()
            .map(|args| values::words(args, "--train"))
            .transpose()?
            .map(|args| Training { args, limit });
        let latest_date = values::source_date_epoch()?;
        let (homes, java) = jdks(&options.jdk)?;
        let (jmods, module_path) = values::module_path(&options.module_path)?;
        let formats =
            if options.format.is_empty() { vec![Format::Dir] } else { values::unique(options.format.clone()) };
        let trimmed = |items: &[String]| {
            items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect::<Vec<_>>()
        };

        Ok(Self {
            target,
            target_is_named,
            formats: formats.into_iter().filter(|format| format.serves(target)).collect(),
            launchers: values::launchers(&options)?,
            class_path: values::class_path(&options.class_path)?,
            module_path,
            jmods,
            includes: options.include.iter().map(|text| Include::parse(text)).collect::<Result<_>>()?,
            allow_jvm_args: is_on(options.allow_jvm_args),
            ignore_user_options: is_on(options.ignore_user_options),
            startup_cache,
            training,
            jdk: homes.into_iter().rfind(|home| home.target == target),
            java,
            jdk_mirror: options
                .jdk_mirror
                .or_else(|| std::env::var("RPACK_JDK_MIRROR").ok())
                .unwrap_or_else(|| DEFAULT_MIRROR.to_owned()),
            offline: is_on(options.offline),
            add_modules: trimmed(&options.add_modules),
            exclude_modules: trimmed(&options.exclude_modules),
            languages: trimmed(&options.locales)
                .iter()
                .map(|tag| locales::language_of_tag(tag).to_lowercase())
                .collect(),
            compress: is_on(options.compress),
            associations: options
                .file_association
                .iter()
                .map(|text| Association::parse(text))
                .collect::<Result<_>>()?,
            url_schemes: options.url_scheme.iter().map(|text| values::url_scheme(text)).collect::<Result<_>>()?,
            sign_command: values::words(options.sign_command.as_deref().unwrap_or_default(), "--sign-command")?,
            sign_jar_natives: is_on(options.sign_jar_natives),
            msi_version: options.msi_version.as_deref().map(values::msi_version).transpose()?,
            sbom: is_on(options.sbom),
            timestamp: latest_date.unwrap_or(DEFAULT_TIMESTAMP),
            latest_date,
            about: GivenAbout {
                name: options.name,
                version: options.app_version.map(values::version).transpose()?,
                identifier: options.identifier.map(values::identifier).transpose()?,
                vendor: options.vendor,
                description: options.description,
                copyright: options.copyright,
                license: options.license,
            },
            icon: options.icon,
            jar: options.jar,
            module: options.module,
            launcher_file: options.launcher,
            working_dir: options.working_dir,
            config: options.config,
            ca_certs: options.ca_cert,
            base_image: options.base_image,
        })
    }

    pub fn is_gui(&self) -> bool {
        self.launchers[0].gui
    }
}

/// Turns a pattern or a folder into the jar that it stands for.
fn find_jar(options: &mut Options) -> Result<()> {
    match &options.jar {
        None if options.module.is_none() && options.main_class.is_none() => {
            misuse!("there is no jar to pack, and no {} here that names one", project_file::NAME;
                    "run `rpack app.jar`, or `rpack init` in a project; `rpack --help` tells more")
        }
        Some(folder) if folder.is_dir() => {
            let found = discover::in_folder(folder, options.main_class.as_deref())?;
            ui::note(format_args!("found the app in {}", found.jar.display()));
            options.class_path.splice(..0, found.libraries.iter().map(|folder| folder.join("*")));
            (options.jar, options.main_class) = (Some(found.jar), found.main_class);
        }
        Some(pattern) if !pattern.exists() && pattern.to_string_lossy().contains(['*', '?']) => {
            options.jar = Some(discover::by_pattern(pattern)?)
        }
        _ => {}
    }
    Ok(())
}
