//! Decides everything about a launch, before anything is loaded.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use bstr::{BString, ByteSlice};
use rpack_contract::options::paths::{module_options, path_list};
pub use rpack_contract::options::variables::READ_BY_JVM as VM_VARIABLES;

use crate::code_page::CodePage;
use crate::failure::Failure;
use crate::home::{App, Runtime};
use crate::jvm_cfg::JvmCfg;
use crate::options::parser::{self, Options};
use crate::options::{sources, wildcard};
use crate::os::{self, Argument};
use crate::settings::Entry;
use crate::trace::{self, trace};

pub struct Plan {
    pub app: App,
    pub runtime: Runtime,
    pub libjvm: PathBuf,
    pub options: Options,
    pub class_path: Vec<PathBuf>,
    /// The packed arguments, then the user's.
    pub args: Vec<Argument>,
}

impl Plan {
    pub fn new(app: App, mut args: Vec<Argument>) -> Result<Self, Failure> {
        let settings = &app.settings;
        let runtime = Runtime::of(&app)?;
        trace!("runtime {}", runtime.root.display());
        if os::bytes(&app.home).contains(&os::PATH_SEPARATOR) {
            let (home, separator) = (app.home.display(), char::from(os::PATH_SEPARATOR));
            return Err(Failure::new(format!(
                "Java cannot run from {home}. Move the app to a folder with no `{separator}` in its path."
            )));
        }

        let cfg_path = runtime.jvm_cfg(settings.java);
        let bad_cfg = |cause: String| Failure::new(format!("{}: {cause}", cfg_path.display()));
        let cfg = fs::read(&cfg_path).map_err(|error| Failure::unreadable(&cfg_path, error).of_damaged_app())?;
        let cfg = JvmCfg::parse(&cfg.to_str_lossy()).map_err(bad_cfg)?;
        let options = parser::parse(sources::gather(&app, &mut args)?, settings.java, |name| cfg.names(name))?;

        let from_variable =
            env::var_os("JDK_ALTERNATE_VM").filter(|_| options.vm_name.is_none() && !settings.ignore_user_options);
        let vm = match options.alternate_vm.as_ref().map(|vm| os::text_from_bytes(vm)).or(from_variable) {
            Some(vm) => vm,
            None => {
                let choice = cfg.choose(options.vm_name.as_deref(), os::is_server_class).map_err(bad_cfg)?;
                if let Some(warning) = choice.warning {
                    os::print_error(format!("Warning: {warning}").as_bytes());
                }
                choice.name.into()
            }
        };
        let libjvm = runtime.libjvm(Path::new(&vm))?;

        let mut class_path: Vec<PathBuf> = settings.class_path.iter().map(|entry| app.path(entry)).collect();
        if let Some(jar) = class_path.first().filter(|jar| settings.entry == Entry::Jar && !jar.exists()) {
            return Err(Failure::new(format!("Unable to access jarfile {}", jar.display())).of_damaged_app());
        }
        class_path.extend(options.class_path.iter().flat_map(|more| wildcard::expand(more)));
        let packed = settings.args.iter().map(|text| Argument { text: app.expand(text), wildcard: false });
        let args = packed.chain(args).collect();
        Ok(Self { app, runtime, libjvm, options, class_path, args })
    }

    /// For `JNI_CreateJavaVM`. Ours come first, so that the user's win.
    pub fn vm_options(&self) -> Vec<BString> {
        let (app, settings) = (&self.app, &self.app.settings);
        let property = |name: &str, value: &[u8]| BString::from([b"-D", name.as_bytes(), b"=", value].concat());
        let mut options = vec![
            property("rpack.app.home", &os::bytes(&app.home)),
            property("rpack.app.launcher", &os::bytes(&app.launcher)),
            property("rpack.app.version", settings.version.as_bytes()),
        ];
        if let Some(code_page) = app.system_code_page {
            let charset = code_page.charset();
            let names = CodePage::properties(settings.java);
            // The JVM reads its own variable before these, and what the user set there must win.
            let from_tools = env::var(VM_VARIABLES[0]).unwrap_or_default();
            let is_unset = |name: &&str| settings.ignore_user_options || !from_tools.contains(&format!("-D{name}="));
            options.extend(names.into_iter().filter(is_unset).map(|name| property(name, charset.as_bytes())));
        }
        if trace::enabled() {
            options.push(property("sun.java.launcher.diag", b"true"));
        }
        if settings.native_libraries {
            let (variable, system_folders) = os::LIBRARY_PATH;
            let folders = [Some(app.path("lib").into()), env::var_os(variable), Some(system_folders.into())];
            options.push(property("java.library.path", &path_list(folders.into_iter().flatten())));
        }
        options.extend(module_options(
            &settings.entry,
            &settings.module_path.iter().map(|entry| app.path(entry)).collect::<Vec<_>>(),
        ));
        options.extend(self.options.vm.iter().map(|word| word.text.clone()));

        let what = match &settings.entry {
            Entry::Jar => self.class_path.first().map(os::bytes).unwrap_or_default(),
            Entry::Class(name) | Entry::Module(name) | Entry::JavaFx(name) | Entry::Method { class: name, .. } => {
                name.clone().into()
            }
        };
        let command = bstr::join(" ", [what].into_iter().chain(self.args.iter().map(|arg| os::bytes(&arg.text))));
        options.push(property("java.class.path", &path_list(&self.class_path)));
        options.push(property("sun.java.command", &command));
        options.push(property("sun.java.launcher", b"SUN_STANDARD"));
        if settings.java <= 11 && env::consts::OS == "linux" {
            options.push(property("sun.java.launcher.pid", std::process::id().to_string().as_bytes()));
        }
        options
    }

    /// The paths and options that must reach the JVM intact. Those of the JDK's own variable are
    /// not among them, since they fare no better under `java`.
    pub fn essential_texts(&self) -> impl Iterator<Item = OsString> {
        let paths = self.class_path.iter().chain([&self.app.home, &self.app.launcher]);
        let options = self.options.vm.iter().filter(|word| word.origin != parser::JDK_VARIABLE);
        paths.map(OsString::from).chain(options.map(|word| os::text_from_bytes(&word.text)))
    }

    /// Names what the user set, for when the VM refuses to start and tells only which option it minds.
    pub fn origins_of_options(&self) -> String {
        let from_user = self.options.vm.iter().filter(|word| word.origin != sources::PACKED);
        let mut lines: Vec<String> = from_user.map(|word| format!("\n  {} ({})", word.text, word.origin)).collect();
        for name in VM_VARIABLES.into_iter().filter(|_| !self.app.settings.ignore_user_options) {
            lines.extend(env::var_os(name).map(|value| format!("\n  {} ({name})", value.display())));
        }
        if lines.is_empty() { String::new() } else { format!("\nCheck these JVM options:{}", lines.concat()) }
    }
}
