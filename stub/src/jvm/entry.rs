//! From a new VM to the app's first method. `LauncherHelper` loads the main class wherever it can,
//! so that manifests, JavaFX and new forms of `main` work as each Java version defines them.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::Path;

use super::env::{Env, Object, Outcome, Value};
use super::file_url;
use super::vm::Vm;
use crate::instance::{Inbox, Message};
use crate::os::{self, Argument, JavaText};
use crate::plan::Plan;
use crate::report::Report;
use crate::settings::Entry;
use crate::trace::trace;

const STRING_ARRAY_TO_VOID: &CStr = c"([Ljava/lang/String;)V";
const STRING_TO_VOID: &CStr = c"(Ljava/lang/String;)V";

/// `LauncherHelper`'s launch modes.
const CLASS_MODE: i32 = 1;
const JAR_MODE: i32 = 2;
const MODULE_MODE: i32 = 3;

struct Launcher<'a> {
    env: &'a Env,
    helper: Object,
}

/// Calls `before_main` with the name of the app's class. If the app throws, the exception is
/// still pending on return, and is in the report's log if there is one.
pub fn run_app(env: &Env, plan: &Plan, report: &Report, before_main: impl FnOnce(&str)) -> bool {
    let Some(launcher) = env.probe(Launcher::new(env)) else { return false };
    let Err(thrown) = launcher.run(plan, report, before_main) else { return true };
    if let Some(log) = report.log() {
        let exception = env.catch(thrown);
        let print =
            |stream: Object| env.call(exception, c"printStackTrace", c"(Ljava/io/PrintStream;)V", &[stream.into()]);
        env.probe(launcher.log_stream(log).and_then(print));
        env.throw(exception);
    }
    false
}

/// Hands each later launch's arguments to `onNewInstance`, if `class` has it.
pub fn deliver_instances(vm: Vm, class: &str, mut inbox: Inbox) {
    let Some(env) = vm.attach_daemon(c"rpack-single-instance") else { return };
    let Some(launcher) = env.probe(Launcher::new(&env)) else { return };
    // A launch whose message is not taken waits for this process to end, and then starts the app itself.
    while let Some(message) = inbox.receive(|| launcher.is_shutting_down()) {
        if let Err(thrown) = env.in_frame(|| launcher.deliver(class, &message)) {
            env.describe(thrown);
        }
    }
}

impl<'a> Launcher<'a> {
    fn new(env: &'a Env) -> Outcome<Self> {
        Ok(Self { env, helper: env.class(c"sun/launcher/LauncherHelper")? })
    }

    fn run(&self, plan: &Plan, report: &Report, before_main: impl FnOnce(&str)) -> Outcome<()> {
        let env = self.env;
        if let Some(code_page) = plan.app.system_code_page
            && plan.app.settings.java >= 17
        {
            env.probe(self.restore_native_encoding(&code_page.charset()));
        }
        self.show_what_was_asked(plan)?;
        if plan.class_path.iter().any(|path| path.to_string_lossy().chars().any(|letter| letter.len_utf16() > 1)) {
            env.probe(self.repair_class_path(plan.app.settings.java));
        }
        let entry = &plan.app.settings.entry;
        let class = self.with_errors_in(report.log(), || self.load_main_class(plan))?;
        let args = self.app_arguments(&plan.args)?;
        if plan.options.dry_run {
            return Ok(());
        }
        let app_class = match entry {
            Entry::Method { .. } | Entry::JavaFx(_) => class,
            _ => env.call_static(self.helper, c"getApplicationClass", c"()Ljava/lang/Class;", &[])?,
        };
        let app_class = env.call(app_class, c"getName", c"()Ljava/lang/String;", &[])?;
        let app_class_name = env.string_value(app_class)?;
        if os::IS_MACOS {
            self.name_the_menu_bar(&app_class_name, plan.app.settings.java)?;
        }
        before_main(&app_class_name);
        trace!("calling {app_class_name}");

        match entry {
            Entry::JavaFx(_) => {
                let launcher = env.class(c"com/sun/javafx/application/LauncherImpl")?;
                let args = [app_class.into(), self.text("LM_CLASS")?, args.into()];
                env.call_static(
                    launcher,
                    c"launchApplication",
                    c"(Ljava/lang/String;Ljava/lang/String;[Ljava/lang/String;)V",
                    &args,
                )
            }
            Entry::Method { method, takes_args, .. } => self.call_entry(
                class,
                &CString::new(method.as_str()).unwrap_or_default(),
                true,
                takes_args.then_some(args),
            ),
            _ => {
                let (is_static, takes_args) = self.form_of_main();
                self.call_entry(class, c"main", is_static, takes_args.then_some(args))
            }
        }
        .map(drop)
    }

    fn call_entry(&self, class: Object, name: &CStr, is_static: bool, args: Option<Object>) -> Outcome<Object> {
        let signature = if args.is_some() { STRING_ARRAY_TO_VOID } else { c"()V" };
        let args = args.map(Value::from);
        if is_static {
            return self.env.call_static(class, name, signature, args.as_slice());
        }
        self.env.call(self.env.construct(class, c"()V", &[])?, name, signature, args.as_slice())
    }

    /// Whether `main` is static, and whether it takes arguments. Each Java version tells in its own way.
    fn form_of_main(&self) -> (bool, bool) {
        let env = self.env;
        let field = |name| env.probe(env.static_bool(self.helper, name));
        if let Some(is_static) = field(c"isStaticMain") {
            return (is_static, field(c"noArgMain") != Some(true));
        }
        let kind = env.probe(env.call_static_int(self.helper, c"getMainType")).unwrap_or(0);
        (kind & 2 == 0, kind & 1 == 0)
    }

    /// On a bad jar or class, `LauncherHelper` prints why and ends the process.
    fn load_main_class(&self, plan: &Plan) -> Outcome<Object> {
        let by_helper = |mode, what| {
            let args = [Value::Bool(true), Value::Int(mode), what];
            self.env.call_static(self.helper, c"checkAndLoadMain", c"(ZILjava/lang/String;)Ljava/lang/Class;", &args)
        };
        let jar =
            || self.os_text(plan.class_path.first().map_or(OsStr::new(""), |jar| jar.as_os_str())).map(Value::from);
        let entry = &plan.app.settings.entry;
        if *entry != Entry::Jar {
            self.apply_manifest(plan, jar)?;
        }
        match entry {
            Entry::Jar => by_helper(JAR_MODE, jar()?),
            Entry::Class(class) => by_helper(CLASS_MODE, self.text(class)?),
            Entry::Module(module) => by_helper(MODULE_MODE, self.text(module)?),
            Entry::Method { class, .. } | Entry::JavaFx(class) => self.load_class(class),
        }
    }

    fn app_loader(&self) -> Outcome<Object> {
        self.env.call_static(
            self.env.class(c"java/lang/ClassLoader")?,
            c"getSystemClassLoader",
            c"()Ljava/lang/ClassLoader;",
            &[],
        )
    }

    /// With an emoji in a jar's path, the JDK makes a URL that it cannot read back.
    fn repair_class_path(&self, java: u32) -> Outcome<()> {
        let loader = self.app_loader()?;
        if java > 8 {
            return self.repair_urls(loader, c"Ljdk/internal/loader/URLClassPath;");
        }
        let for_extensions = self.env.call(loader, c"getParent", c"()Ljava/lang/ClassLoader;", &[])?;
        [loader, for_extensions].into_iter().try_for_each(|loader| self.repair_urls(loader, c"Lsun/misc/URLClassPath;"))
    }

    fn repair_urls(&self, loader: Object, class_path_type: &CStr) -> Outcome<()> {
        let env = self.env;
        let urls = env.call(env.field(loader, c"ucp", class_path_type)?, c"getURLs", c"()[Ljava/net/URL;", &[])?;
        env.for_each_element(urls, |url| {
            let file = env.string_value(env.call(url, c"getFile", c"()Ljava/lang/String;", &[])?)?;
            let (path, none) = (self.text(&file_url::join_surrogates(&file))?, Object::NULL.into());
            // Protocol, host, port, authority, user, path, query and fragment.
            let parts = [self.text("file")?, self.text("")?, Value::Int(-1), self.text("")?, none, path, none, none];
            let signature = format!("({0}{0}I{0}{0}{0}{0}{0})V", "Ljava/lang/String;");
            env.call(url, c"set", &CString::new(signature).unwrap_or_default(), &parts).map(drop)
        })
    }

    fn load_class(&self, name: &str) -> Outcome<Object> {
        self.env.call(self.app_loader()?, c"loadClass", c"(Ljava/lang/String;)Ljava/lang/Class;", &[self.text(name)?])
    }

    /// What `LauncherHelper` does with the manifest in jar mode only.
    fn apply_manifest(&self, plan: &Plan, jar: impl Fn() -> Outcome<Value>) -> Outcome<()> {
        let (env, manifest) = (self.env, &plan.app.settings.manifest);
        if manifest.agent {
            env.call_static(
                env.class(c"sun/instrument/InstrumentationImpl")?,
                c"loadAgent",
                STRING_TO_VOID,
                &[jar()?],
            )?;
        }
        for (packages, open) in [(&manifest.add_exports, false), (&manifest.add_opens, true)] {
            if let Some(packages) = packages {
                let args = [self.text(packages)?, Value::Bool(open)];
                env.call_static(self.helper, c"addExportsOrOpens", c"(Ljava/lang/String;Z)V", &args)?;
            }
        }
        let permissions = [
            (manifest.native_access, c"addEnableNativeAccessToAllUnnamed"),
            (manifest.final_field_mutation, c"addEnableFinalMutationToAllUnnamed"),
        ];
        for (is_asked, method) in permissions {
            if is_asked {
                env.call_static(env.class(c"jdk/internal/module/Modules")?, method, c"()V", &[])?;
            }
        }
        Ok(())
    }

    fn show_what_was_asked(&self, plan: &Plan) -> Outcome<()> {
        let (env, options) = (self.env, &plan.options);
        let is_java_8 = plan.app.settings.java == 8;
        if let Some(option) = &options.show_settings {
            let [initial, maximum, stack] = ["-Xms", "-Xmx", "-Xss"].map(|name| Value::Long(options.size(name) as i64));
            let args = [Value::Bool(true), self.text(&option.to_string())?, initial, maximum, stack, Value::Bool(true)];
            match is_java_8 {
                true => env.call_static(self.helper, c"showSettings", c"(ZLjava/lang/String;JJJZ)V", &args)?,
                false => env.call_static(self.helper, c"showSettings", c"(ZLjava/lang/String;JJJ)V", &args[..5])?,
            };
        }
        if let Some(to_stderr) = options.show_version {
            match is_java_8 {
                true => env.call_static(env.class(c"sun/misc/Version")?, c"println", c"()V", &[])?,
                false => {
                    let class = env.class(c"java/lang/VersionProps")?;
                    // The form that ends with an empty line is gone from newer versions.
                    let has_println = env.probe(env.static_method(class, c"println", c"(Z)V")).is_some();
                    env.call_static(
                        class,
                        if has_println { c"println" } else { c"print" },
                        c"(Z)V",
                        &[Value::Bool(to_stderr)],
                    )?
                }
            };
        }
        Ok(())
    }

    fn name_the_menu_bar(&self, class: &str, java: u32) -> Outcome<()> {
        if java <= 17 {
            os::change_env(vec![(format!("JAVA_MAIN_CLASS_{}", std::process::id()), Some(class.into()))]);
            return Ok(());
        }
        let (system, key) = (self.env.class(c"java/lang/System")?, "apple.awt.application.name");
        let signature = c"(Ljava/lang/String;)Ljava/lang/String;";
        if self.env.call_static(system, c"getProperty", signature, &[self.text(key)?])?.is_null() {
            self.set_property(key, self.text(class.rsplit('.').next().unwrap_or(class))?)?;
        }
        Ok(())
    }

    fn set_property(&self, key: &str, value: Value) -> Outcome<Object> {
        let signature = c"(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;";
        self.env.call_static(self.env.class(c"java/lang/System")?, c"setProperty", signature, &[self.text(key)?, value])
    }

    /// Java tells only by refusing to change its shutdown hooks.
    fn is_shutting_down(&self) -> bool {
        let env = self.env;
        let remove_a_hook = || {
            let runtime =
                env.call_static(env.class(c"java/lang/Runtime")?, c"getRuntime", c"()Ljava/lang/Runtime;", &[])?;
            // This thread is no hook, so nothing is removed.
            env.call(runtime, c"removeShutdownHook", c"(Ljava/lang/Thread;)Z", &[self.current_thread()?.into()])
                .map(drop)
        };
        let Err(thrown) = env.in_frame(remove_a_hook) else { return false };
        let exception = env.catch(thrown);
        env.probe(env.is_instance(exception, c"java/lang/IllegalStateException")).unwrap_or(false)
    }

    fn current_thread(&self) -> Outcome<Object> {
        self.env.call_static(self.env.class(c"java/lang/Thread")?, c"currentThread", c"()Ljava/lang/Thread;", &[])
    }

    /// Java takes `native.encoding` from the process's code page, and no option can overrule that.
    fn restore_native_encoding(&self, charset: &str) -> Outcome<()> {
        let name = self.string(JavaText::Utf16(charset.encode_utf16().collect()))?;
        self.set_property("native.encoding", name.into())?;
        let saved_properties = self.env.class(c"jdk/internal/util/StaticProperty")?;
        self.env.set_static_string(saved_properties, c"NATIVE_ENCODING", name)
    }

    fn deliver(&self, class: &str, message: &Message) -> Outcome<()> {
        let env = self.env;
        let class = self.load_class(class)?;
        if env.probe(env.static_method(class, c"onNewInstance", STRING_ARRAY_TO_VOID)).is_none() {
            return Ok(());
        }
        // A thread that joins through JNI has no context class loader.
        let thread = self.current_thread()?;
        let loader = env.call(class, c"getClassLoader", c"()Ljava/lang/ClassLoader;", &[])?;
        env.call(thread, c"setContextClassLoader", c"(Ljava/lang/ClassLoader;)V", &[loader.into()])?;
        self.set_property("rpack.instance.dir", self.os_text(&message.working_dir)?.into())?;
        let args = env.string_array(&message.args, |arg| self.os_text(arg))?;
        self.call_entry(class, c"onNewInstance", true, Some(args)).map(drop)
    }

    /// Runs `work` with `System.err` going to `log`, if there is one.
    fn with_errors_in<T>(&self, log: Option<&Path>, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let Some(log) = log else { return work() };
        let (env, system) = (self.env, self.env.class(c"java/lang/System")?);
        let set = |stream: Object| env.call_static(system, c"setErr", c"(Ljava/io/PrintStream;)V", &[stream.into()]);
        let original = env.static_object(system, c"err", c"Ljava/io/PrintStream;")?;
        set(self.log_stream(log)?)?;
        let result = work()?;
        set(original)?;
        Ok(result)
    }

    fn log_stream(&self, log: &Path) -> Outcome<Object> {
        let env = self.env;
        let args = [self.os_text(log.as_os_str())?.into(), Value::Bool(true)];
        let file = env.construct(env.class(c"java/io/FileOutputStream")?, c"(Ljava/lang/String;Z)V", &args)?;
        let args = [file.into(), Value::Bool(true), self.text("UTF-8")?];
        env.construct(env.class(c"java/io/PrintStream")?, c"(Ljava/io/OutputStream;ZLjava/lang/String;)V", &args)
    }

    fn app_arguments(&self, args: &[Argument]) -> Outcome<Object> {
        if !args.iter().any(|arg| arg.wildcard) {
            return self.env.string_array(args, |arg| self.os_text(&arg.text));
        }
        // `expandArgs` wants a first letter that says whether to expand.
        let marked = self.env.string_array(args, |arg| {
            self.os_text(&OsString::from_iter([OsStr::new(if arg.wildcard { "T" } else { "F" }), &arg.text]))
        })?;
        self.env.call_static(self.helper, c"expandArgs", c"([Ljava/lang/String;)[Ljava/lang/String;", &[marked.into()])
    }

    fn text(&self, text: &str) -> Outcome<Value> {
        self.string(JavaText::Utf16(text.encode_utf16().collect())).map(Value::from)
    }

    fn os_text(&self, text: &OsStr) -> Outcome<Object> {
        self.string(os::java_text(text))
    }

    fn string(&self, text: JavaText) -> Outcome<Object> {
        match text {
            JavaText::Utf16(units) => self.env.string(&units),
            JavaText::Platform(bytes) => {
                let args = [Value::Bool(true), self.env.byte_array(&bytes)?.into()];
                self.env.call_static(self.helper, c"makePlatformString", c"(Z[B)Ljava/lang/String;", &args)
            }
        }
    }
}
