//! Every option, defined once for the command line and for `rpack.toml`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Context;
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::forms::{TargetKey, comma_list, one_or_many, text, text_or_table};
use super::values;
use crate::error::Hint;
use crate::formats::Format;
use crate::target::Target;

const APP: &str = "The app";
const CODE: &str = "Code and files";
const LAUNCH: &str = "At launch";
const RUNTIME: &str = "The runtime";
const OUTPUT: &str = "Output";
const SHIPPING: &str = "Shipping";

/// For `#[arg(switch = true)]`: `--gui`, and `--gui=false` to overrule the project file.
trait Switch {
    fn switch(self, when_bare: bool) -> Self;
}

impl Switch for clap::Arg {
    fn switch(self, when_bare: bool) -> Self {
        let optional_value = self.num_args(0..=1).require_equals(true).value_name("BOOL").hide_possible_values(true);
        optional_value.default_missing_value(if when_bare { "true" } else { "false" })
    }
}

#[derive(Args, Serialize, Deserialize, Default, Debug, Clone)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Options {
    /// The app's jar, or a folder with a built project or a distribution [default: from rpack.toml]
    #[arg(value_name = "JAR")]
    pub jar: Option<PathBuf>,

    /// Of the app and its launcher [default: from the jar's file name]
    #[arg(long, help_heading = APP)]
    pub name: Option<String>,
    /// The app's version [default: from the jar's file name or manifest]
    #[arg(long, value_name = "VERSION", help_heading = APP)]
    #[serde(deserialize_with = "text")]
    pub app_version: Option<String>,
    /// Tells this app from others of its name [default: the main class's package, plus the name]
    #[arg(long, value_name = "ID", help_heading = APP)]
    pub identifier: Option<String>,
    /// Who makes the app
    #[arg(long, value_name = "TEXT", help_heading = APP)]
    pub vendor: Option<String>,
    /// What the app does
    #[arg(long, value_name = "TEXT", help_heading = APP)]
    pub description: Option<String>,
    /// The copyright notice
    #[arg(long, value_name = "TEXT", help_heading = APP)]
    pub copyright: Option<String>,
    /// The app's licence, such as MIT, for rpm and oci
    #[arg(long, value_name = "SPDX", help_heading = APP)]
    pub license: Option<String>,
    /// A windowed app: no console on Windows, a .app on macOS, a menu entry on Linux
    #[arg(long, switch = true, help_heading = APP)]
    pub gui: Option<bool>,
    /// One picture for every platform's icon
    #[arg(long, value_name = "PNG", help_heading = APP)]
    pub icon: Option<PathBuf>,

    /// The class to start [default: the manifest's Main-Class]
    #[arg(long, value_name = "CLASS", help_heading = CODE)]
    pub main_class: Option<String>,
    /// A static method to start with [default: main]
    #[arg(long, value_name = "METHOD", help_heading = CODE)]
    pub main_method: Option<String>,
    /// More jars, class folders or 'dir/*'
    #[arg(long, value_name = "PATH", help_heading = CODE)]
    #[serde(deserialize_with = "one_or_many")]
    pub class_path: Vec<PathBuf>,
    /// Modular jars, jmods, or folders of them
    #[arg(long, value_name = "PATH", help_heading = CODE)]
    #[serde(deserialize_with = "one_or_many")]
    pub module_path: Vec<PathBuf>,
    /// Start a module, as java -m does
    #[arg(long, value_name = "MODULE[/CLASS]", help_heading = CODE)]
    pub module: Option<String>,
    /// Ship a file or folder, in lib/ or at DEST in the app's folder
    #[arg(long, value_name = "SRC[=DEST]", help_heading = CODE)]
    #[serde(deserialize_with = "one_or_many")]
    pub include: Vec<String>,
    /// Another launcher on the same jars and runtime
    #[arg(long, value_name = "NAME=CLASS[,gui]", help_heading = CODE)]
    #[serde(deserialize_with = "text_or_table")]
    pub add_launcher: Vec<ExtraLauncher>,

    /// A fixed JVM option; ${APPHOME} stands for the app's folder
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, help_heading = LAUNCH)]
    #[serde(deserialize_with = "one_or_many")]
    pub jvm_option: Vec<String>,
    /// A fixed argument, before the user's
    #[arg(long, allow_hyphen_values = true, help_heading = LAUNCH)]
    #[serde(deserialize_with = "one_or_many")]
    pub arg: Vec<String>,
    /// Where the app starts, from its own folder [default: where it was started from]
    #[arg(long, value_name = "DIR", help_heading = LAUNCH)]
    pub working_dir: Option<String>,
    /// The app takes -J<option> on its command line
    #[arg(long, switch = true, help_heading = LAUNCH)]
    pub allow_jvm_args: Option<bool>,
    /// Shut out .vmoptions files and all variables with JVM options
    #[arg(long, switch = true, help_heading = LAUNCH)]
    pub ignore_user_options: Option<bool>,
    /// A second launch hands its arguments to the running app's onNewInstance(String[])
    #[arg(long, switch = true, help_heading = LAUNCH)]
    pub single_instance: Option<bool>,
    /// Whether the app keeps an archive of its classes, to start faster [default: auto]
    #[arg(long, value_name = "MODE", help_heading = LAUNCH)]
    pub startup_cache: Option<StartupCache>,
    /// Run the app once with these arguments now, and ship its start-up cache
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true, help_heading = LAUNCH)]
    pub train: Option<String>,
    /// Stop the training run after this long [default: 20]
    #[arg(long, value_name = "SECONDS", help_heading = LAUNCH)]
    pub train_timeout: Option<u32>,

    /// A JDK's folder or archive, or a version to find or download [default: JAVA_HOME, else the newest]
    #[arg(long, value_name = "DIR|VERSION", help_heading = RUNTIME)]
    #[serde(deserialize_with = "one_or_many")]
    pub jdk: Vec<String>,
    /// Modules to add to those detected, or 'all'
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = RUNTIME)]
    #[serde(deserialize_with = "comma_list")]
    pub add_modules: Vec<String>,
    /// Modules to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = RUNTIME)]
    #[serde(deserialize_with = "comma_list")]
    pub exclude_modules: Vec<String>,
    /// Keep only these languages' locale data
    #[arg(long, value_name = "en,de", value_delimiter = ',', help_heading = RUNTIME)]
    #[serde(deserialize_with = "comma_list")]
    pub locales: Vec<String>,
    /// The smallest folder, for a slower first start
    #[arg(long, switch = true, help_heading = RUNTIME)]
    pub compress: Option<bool>,
    /// Trust these certificates too, beside Mozilla's public roots
    #[arg(long, value_name = "PEM", help_heading = RUNTIME)]
    #[serde(deserialize_with = "one_or_many")]
    pub ca_cert: Vec<PathBuf>,
    /// Never download anything
    #[arg(long, switch = true, help_heading = RUNTIME)]
    pub offline: Option<bool>,
    /// A server with the Adoptium API and its archives [default: $RPACK_JDK_MIRROR, else Adoptium's]
    #[arg(long, value_name = "URL", help_heading = RUNTIME)]
    pub jdk_mirror: Option<String>,

    /// The folder to write to [default: dist]
    #[arg(short, long, value_name = "DIR", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,
    /// The platforms to pack for [default: this machine]
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',', help_heading = OUTPUT)]
    #[serde(deserialize_with = "comma_list")]
    pub targets: Vec<Target>,
    /// An option for one target or OS only, such as macos:jvm-option=-XstartOnFirstThread
    #[arg(long, value_name = "TARGET:KEY=VALUE", help_heading = OUTPUT)]
    #[serde(deserialize_with = "one_or_many")]
    pub target_option: Vec<String>,
    /// What to make [default: dir]
    #[arg(long, value_delimiter = ',', help_heading = OUTPUT)]
    #[serde(deserialize_with = "comma_list")]
    pub format: Vec<Format>,
    /// Use this build of the launcher, not the embedded one
    #[arg(long, value_name = "FILE", hide_short_help = true, help_heading = OUTPUT)]
    pub launcher: Option<PathBuf>,
    /// Print the report as JSON, and nothing else on stdout
    #[arg(long, switch = true, help_heading = OUTPUT)]
    pub json: Option<bool>,
    /// Print only warnings and errors
    #[arg(short, long, switch = true, help_heading = OUTPUT)]
    pub quiet: Option<bool>,
    /// Print each step with its time
    #[arg(short, long, switch = true, help_heading = OUTPUT)]
    pub verbose: Option<bool>,

    /// A file or folder of the app that its user may edit; deb, rpm and msi upgrades keep the edits
    #[arg(long, value_name = "PATH", help_heading = SHIPPING)]
    #[serde(deserialize_with = "one_or_many")]
    pub config: Vec<String>,
    /// Open files with this extension; for deb, rpm, msi and .app
    #[arg(long, value_name = "EXT[:MIME[:TEXT]]", help_heading = SHIPPING)]
    #[serde(deserialize_with = "one_or_many")]
    pub file_association: Vec<String>,
    /// Open links with this scheme; for deb, rpm, msi and .app
    #[arg(long, value_name = "SCHEME", help_heading = SHIPPING)]
    #[serde(deserialize_with = "one_or_many")]
    pub url_scheme: Vec<String>,
    /// Your signer, run for each Windows or macOS file: {file}, {out} and {entitlements} are filled in
    #[arg(long, value_name = "COMMAND", help_heading = SHIPPING)]
    pub sign_command: Option<String>,
    /// Also sign macOS libraries inside jars, which changes those jars
    #[arg(long, switch = true, help_heading = SHIPPING)]
    pub sign_jar_natives: Option<bool>,
    /// For oci: a registry reference or a local OCI layout
    #[arg(long, value_name = "IMAGE", help_heading = SHIPPING)]
    pub base_image: Option<String>,
    /// For msi: up to 255.255.65535 [default: from the app's version]
    #[arg(long, value_name = "X.Y.Z", help_heading = SHIPPING)]
    pub msi_version: Option<String>,
    /// Write a CycloneDX bill of materials
    #[arg(long, switch = true, help_heading = SHIPPING)]
    pub sbom: Option<bool>,
    /// Write SHA256SUMS
    #[arg(long, switch = true, help_heading = SHIPPING)]
    pub checksums: Option<bool>,

    /// In the file, `target` is either the list of targets or the `[target.<name>]` tables.
    #[arg(skip)]
    #[serde(skip_serializing)]
    pub target: TargetKey,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StartupCache {
    #[value(alias = "on")]
    #[serde(alias = "on")]
    Auto,
    Off,
}

#[derive(Serialize, Deserialize, Default, Debug, Clone)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ExtraLauncher {
    pub name: String,
    pub main_class: Option<String>,
    pub main_method: Option<String>,
    #[serde(default)]
    pub gui: bool,
    #[serde(default)]
    pub single_instance: bool,
    #[serde(default, deserialize_with = "one_or_many")]
    pub jvm_option: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub arg: Vec<String>,
}

impl FromStr for ExtraLauncher {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (text, gui) = text.strip_suffix(",gui").map_or((text, false), |text| (text, true));
        let (name, class) = text.split_once('=').ok_or("expected NAME=CLASS, such as admin=com.example.Admin")?;
        Ok(Self { name: name.to_owned(), main_class: Some(class.to_owned()), gui, ..Self::default() })
    }
}

/// Lists that a target's own options add to. All else they replace.
const ADDITIVE: [&str; 12] = [
    "class-path",
    "module-path",
    "include",
    "add-launcher",
    "jvm-option",
    "arg",
    "add-modules",
    "exclude-modules",
    "ca-cert",
    "config",
    "file-association",
    "url-scheme",
];

impl Options {
    /// Only the keys that are set.
    pub fn to_table(&self) -> anyhow::Result<toml::Table> {
        let mut table = toml::Table::try_from(self)
            .context("a path in the options is not Unicode")
            .hint("rename it, or run rpack from its folder")?;
        table.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        Ok(table)
    }

    /// These options with `later`'s in their place. With `for_target`, some lists grow instead.
    pub fn overlaid(&self, later: &Self, for_target: bool) -> anyhow::Result<Self> {
        let mut table = self.to_table()?;
        for (key, value) in later.to_table()? {
            match (table.get_mut(&key), value) {
                (Some(toml::Value::Array(list)), toml::Value::Array(items))
                    if for_target && ADDITIVE.contains(&key.as_str()) =>
                {
                    list.extend(items)
                }
                (_, value) => drop(table.insert(key, value)),
            }
        }
        Ok(table.try_into()?)
    }

    /// A target's options, less those that would replace what `flags` set.
    pub fn without_those_of(&self, flags: &Self) -> anyhow::Result<Self> {
        let (mut table, flags) = (self.to_table()?, flags.to_table()?);
        table.retain(|key, _| ADDITIVE.contains(&key) || !flags.contains_key(key));
        Ok(table.try_into()?)
    }

    /// Makes the paths of a project file in `folder` relative to the working directory.
    pub fn rebase(&mut self, folder: &Path) {
        let single = [&mut self.jar, &mut self.icon, &mut self.output, &mut self.launcher].into_iter().flatten();
        for path in single.chain(&mut self.ca_cert) {
            *path = folder.join(&path);
        }
        for paths in [&mut self.class_path, &mut self.module_path] {
            *paths = values::split_paths(paths, folder);
        }
        let in_folder = |text: &str| folder.join(text).to_string_lossy().into_owned();
        for include in &mut self.include {
            *include = in_folder(include);
        }
        for jdk in &mut self.jdk {
            if values::java_version(jdk, folder).is_none() {
                *jdk = in_folder(jdk);
            }
        }
        if let Some(image) = &mut self.base_image {
            if let Some(layout) = image.strip_prefix("oci:") {
                *image = format!("oci:{}", in_folder(layout));
            } else if values::is_image_layout(image, folder) {
                *image = in_folder(image);
            }
        }
        self.target.tables.values_mut().for_each(|options| options.rebase(folder));
    }
}
