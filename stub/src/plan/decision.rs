//! Puts together the plan of a launch from the app's settings and what its user has set.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use bstr::ByteSlice;
use rpack_contract::app::settings::Entry;
use rpack_contract::options::jvm_cfg::JvmCfg;
use rpack_contract::options::parser::{self, Options};
use rpack_contract::options::{Word, split, variables};

use super::app::App;
use super::runtime::Runtime;
use super::{script_variables, sources, wildcard};
use crate::os::{self, Argument};
use crate::support::failure::Failure;
use crate::support::trace::trace;

pub struct Plan {
    pub app: App,
    pub runtime: Runtime,
    pub libjvm: PathBuf,
    pub options: Options,
    pub class_path: Vec<PathBuf>,
    /// The packed arguments come first, and then the user's.
    pub args: Vec<Argument>,
    /// This is off for `java -version`, which ends once it has printed.
    pub runs_main: bool,
}

impl Plan {
    pub fn new(mut app: App, mut users_args: Vec<Argument>) -> Result<Self, Failure> {
        let words = sources::gather(&mut app, &mut users_args)?;
        Self::from_words(app, words, users_args)
    }

    /// `words` are those of all sources of JVM options.
    pub(super) fn from_words(app: App, words: Vec<Word>, users_args: Vec<Argument>) -> Result<Self, Failure> {
        let runtime = Runtime::find(&app)?;
        trace!("runtime {}", runtime.root.display());
        app.refuse_separator_in_home()?;

        let cfg_path = runtime.jvm_cfg(app.settings.java);
        let cfg = read_jvm_cfg(&cfg_path)?;
        let options = parser::parse(words, app.settings.java, |name| cfg.names(name)).map_err(Failure::new)?;
        let vm = choose_vm(&app, &options, &cfg).map_err(|cause| bad_jvm_cfg(&cfg_path, &cause))?;
        let libjvm = runtime.libjvm(Path::new(&vm))?;

        let class_path = class_path(&app, &options)?;
        let args = app.arguments_before(users_args);
        Ok(Self { app, runtime, libjvm, options, class_path, args, runs_main: true })
    }

    /// The first entry of the class path, which is the main jar if the app has one.
    pub fn main_jar(&self) -> Option<&Path> {
        self.class_path.first().map(PathBuf::as_path)
    }

    /// A class archive fits only a class path that begins as the packed one does.
    pub fn has_class_path_prefix(&self) -> bool {
        !script_variables::class_path_prefix(&self.app).is_empty()
    }

    /// The value that the JVM will find in one of the variables that it reads by itself.
    pub fn variable_for_jvm(&self, name: &str) -> Option<OsString> {
        if !self.app.heeds_variable(name) {
            return None;
        }
        env::var_os(name)
    }

    /// The options of all sources, in the order in which the VM reads them.
    pub fn effective_options(&self) -> Vec<String> {
        let from_variable = |name| {
            let value = self.variable_for_jvm(name).unwrap_or_default();
            split::variable(value.as_encoded_bytes()).unwrap_or_default()
        };
        let mut options = from_variable(variables::TOOL_OPTIONS);
        options.extend(self.options.vm.iter().map(|word| word.text.clone()));
        options.extend(from_variable(variables::OVERRIDING_OPTIONS));
        options.iter().map(ToString::to_string).collect()
    }

    /// The paths and options that must reach the JVM intact. The options of the JDK's own variable
    /// are not among them, since they fare no better under `java`.
    ///
    /// For the same reason, none of the `java` command's own command line is.
    pub fn essential_texts(&self) -> Vec<OsString> {
        let mut texts = vec![self.app.home.clone().into(), self.app.started_file.clone().into()];
        if !self.app.is_java_command() {
            texts.extend(self.class_path.iter().map(OsString::from));
            let options = self.options.vm.iter().filter(|word| word.origin != variables::JDK_OPTIONS);
            texts.extend(options.map(|word| os::text_from_bytes(&word.text)));
        }
        texts
    }

    /// Each option that the user has set, with its origin. A VM that refuses an option does not say where it came from.
    pub fn describe_users_options(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for word in &self.options.vm {
            if word.origin != sources::PACKED {
                lines.push(format!("{} ({})", word.text, word.origin));
            }
        }
        for name in variables::READ_BY_JVM {
            if let Some(value) = self.variable_for_jvm(name) {
                lines.push(format!("{} ({name})", value.display()));
            }
        }
        lines
    }
}

fn read_jvm_cfg(path: &Path) -> Result<JvmCfg, Failure> {
    let text = fs::read(path).map_err(|error| Failure::cannot_read(path, error).with_advice_to_reinstall())?;
    JvmCfg::parse(&text.to_str_lossy()).map_err(|cause| bad_jvm_cfg(path, &cause))
}

fn bad_jvm_cfg(path: &Path, cause: &str) -> Failure {
    Failure::new(format!("{}: {cause}", path.display()))
}

/// Returns the name or the path of the VM's folder.
fn choose_vm(app: &App, options: &Options, cfg: &JvmCfg) -> Result<OsString, String> {
    if let Some(vm) = &options.alternate_vm {
        return Ok(os::text_from_bytes(vm));
    }
    if options.vm_name.is_none()
        && !app.settings.ignore_user_options
        && let Some(vm) = env::var_os(variables::ALTERNATE_VM)
    {
        return Ok(vm);
    }
    let choice = cfg.choose(options.vm_name.as_deref(), os::is_server_class)?;
    if let Some(warning) = choice.warning {
        os::print_error(format!("Warning: {warning}").as_bytes());
    }
    Ok(choice.name.into())
}

fn class_path(app: &App, options: &Options) -> Result<Vec<PathBuf>, Failure> {
    let mut class_path = app.paths(&app.settings.class_path);
    if app.settings.entry == Entry::Jar
        && let Some(main_jar) = class_path.first()
        && !main_jar.exists()
    {
        let message = format!("Unable to access jarfile {}", main_jar.display());
        return Err(Failure::new(message).with_advice_to_reinstall());
    }
    class_path = [script_variables::class_path_prefix(app), class_path].concat();
    if let Some(users_class_path) = &options.class_path {
        class_path.extend(wildcard::expand(users_class_path));
    }
    Ok(class_path)
}
