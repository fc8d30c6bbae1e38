//! Leads from a new VM to the app's first method.

use std::ffi::{CStr, CString};
use std::path::Path;
use std::process;

use rpack_contract::app::settings::Entry;

use super::helper::{Helper, MainForm};
use super::native::env::Env;
use super::native::references::{Local, Outcome, Thrown};
use super::native::types::{Class, JavaString, StringArray};
use super::{class_path, error_log, main_class, show, system};
use crate::os;
use crate::plan::Plan;
use crate::support::trace::trace;

const FIRST_JAVA_WITH_NATIVE_ENCODING: u32 = 17;
/// Up to this release, AWT on macOS takes the app's name from a variable, and later from a property.
const LAST_JAVA_WITH_MAIN_CLASS_VARIABLE: u32 = 17;

/// Runs the app's first method, and just before it `before_main` with the name of the app's class.
///
/// If the app throws, the exception is still pending on return, and is in `log` if there is one.
pub fn run_app(env: &Env, plan: &Plan, log: Option<&Path>, before_main: impl FnOnce(&str)) -> Outcome<()> {
    let helper = env.ignore_exception(Helper::load(env)).ok_or(Thrown)?;
    let outcome = load_and_call(&helper, plan, log, before_main);
    match (outcome, log) {
        (Err(thrown), Some(log)) => Err(error_log::add_exception(&helper, log, thrown)),
        (outcome, _) => outcome,
    }
}

fn load_and_call(helper: &Helper<'_>, plan: &Plan, log: Option<&Path>, before_main: impl FnOnce(&str)) -> Outcome<()> {
    let env = helper.env;
    let settings = &plan.app.settings;
    if let Some(code_page) = plan.app.system_code_page
        && settings.java >= FIRST_JAVA_WITH_NATIVE_ENCODING
    {
        env.ignore_exception(system::set_native_encoding(env, &code_page.charset()));
    }
    show::what_was_asked(helper, plan)?;
    if !plan.runs_main {
        return Ok(());
    }
    if class_path::needs_repair(&plan.class_path) {
        env.ignore_exception(class_path::repair(env, settings.java));
    }

    let main_class = error_log::with_errors_in(helper, log, || main_class::load(helper, plan))?;
    let args = helper.app_arguments(&plan.args)?;
    if plan.options.dry_run {
        return Ok(());
    }
    let app_class_name = app_class_name(helper, &settings.entry, &main_class)?;
    if os::IS_MACOS {
        name_the_menu_bar(env, &app_class_name, settings.java)?;
    }
    before_main(&app_class_name);
    trace!("calling {app_class_name}");

    match &settings.entry {
        // The launcher creates no VM for a script.
        Entry::Script(_) => Err(Thrown),
        Entry::JavaFx(_) => launch_javafx(env, &app_class_name, &args),
        Entry::Method { method, takes_args, .. } => {
            let name = CString::new(method.as_str()).unwrap_or_default();
            call_main(env, &main_class, &name, MainForm { is_static: true, takes_args: *takes_args }, &args)
        }
        Entry::Jar | Entry::Class(_) | Entry::Module(_) => {
            call_main(env, &main_class, c"main", helper.main_form(), &args)
        }
    }
}

fn app_class_name(helper: &Helper<'_>, entry: &Entry, main_class: &Local<'_, Class>) -> Outcome<String> {
    let env = helper.env;
    let name_of = |class: &Local<'_, Class>| env.string_value(&env.call::<JavaString>(class, c"getName", &[])?);
    match entry {
        Entry::Method { .. } | Entry::JavaFx(_) => name_of(main_class),
        Entry::Jar | Entry::Class(_) | Entry::Module(_) | Entry::Script(_) => name_of(&helper.application_class()?),
    }
}

fn name_the_menu_bar(env: &Env, class_name: &str, java: u32) -> Outcome<()> {
    const PROPERTY: &str = "apple.awt.application.name";

    if java <= LAST_JAVA_WITH_MAIN_CLASS_VARIABLE {
        os::change_env(vec![(format!("JAVA_MAIN_CLASS_{}", process::id()), Some(class_name.into()))]);
    } else if !system::has_property(env, PROPERTY)? {
        let simple_name = class_name.rsplit('.').next().unwrap_or(class_name);
        system::set_property(env, PROPERTY, &env.string(simple_name)?)?;
    }
    Ok(())
}

fn launch_javafx(env: &Env, class_name: &str, args: &Local<'_, StringArray>) -> Outcome<()> {
    let launcher = env.class(c"com/sun/javafx/application/LauncherImpl")?;
    let class_name = env.string(class_name)?;
    let mode = env.string("LM_CLASS")?;
    env.call_static_void(&launcher, c"launchApplication", &[(&class_name).into(), (&mode).into(), args.into()])
}

fn call_main(
    env: &Env,
    class: &Local<'_, Class>,
    name: &CStr,
    form: MainForm,
    args: &Local<'_, StringArray>,
) -> Outcome<()> {
    let with_args = [args.into()];
    let args: &[_] = if form.takes_args { &with_args } else { &[] };
    if form.is_static {
        return env.call_static_void(class, name, args);
    }
    env.call_void(&env.construct(class, &[])?, name, args)
}
