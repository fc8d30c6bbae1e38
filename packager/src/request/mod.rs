//! Flags and `rpack.toml` become one checked request for each target. No later step sees a flag.

pub mod discover;
mod forms;
mod job;
pub mod naming;
pub mod options;
pub mod project_file;
mod values;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

pub use job::Job;
use options::{Options, StartupCache};
pub use values::{Association, Include, Launcher, MSI_LIMITS};

use crate::error::misuse;
use crate::formats::Format;
use crate::jdk::choose;
use crate::jdk::home::Home;
use crate::jdk::version::Wanted;
use crate::link::locales;
use crate::target::Target;
use crate::ui;

const DEFAULT_OUTPUT: &str = "dist";
const DEFAULT_MIRROR: &str = "https://api.adoptium.net";
const DEFAULT_TRAINING_SECONDS: u32 = 20;
/// 1 February 1980: in every time zone after the first day that a zip file can state.
const DEFAULT_TIMESTAMP: u32 = 318_211_200;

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
