//! The launch, step by step, in the order of the JDK's own launcher.

use std::ffi::CString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::{env, thread};

use crate::code_page::CodePage;
use crate::failure::Failure;
use crate::handoff::{self, ForTwin};
use crate::home::App;
use crate::instance::{self, Inbox, Role};
use crate::jvm::{self, Libjvm};
use crate::options::parser::JDK_VARIABLE;
use crate::os::{self, EnvChanges};
use crate::plan::{Plan, VM_VARIABLES};
use crate::report::Report;
use crate::trace::trace;
use crate::{settings, single_file, splash, startup_cache};

const SMALLEST_STACK: usize = 64 << 10;
/// What `java.exe` reserves when the VM leaves the size to the OS.
const USUAL_STACK: usize = 1 << 20;

pub fn run() -> i32 {
    let handoff = handoff::take();
    let is_windowed = handoff.for_twin.map_or_else(os::is_windowed, |twin| twin.is_windowed);
    let fail_early = |failure: Failure| Report::new(None, is_windowed).fail(&failure);
    let executable = match env::current_exe() {
        Ok(executable) => os::real_path(executable),
        Err(error) => return fail_early(Failure::new(format!("cannot find the launcher's own path: {error}"))),
    };
    trace!("launcher {}", executable.display());
    let stamp = os::own_stamp();
    if stamp.payload_offset != 0 {
        return single_file::run(&executable, stamp.payload_offset).unwrap_or_else(fail_early);
    }

    let started_file = handoff.started_file.unwrap_or_else(|| executable.clone());
    let index = handoff.for_twin.map_or(stamp.index, |twin| twin.index);
    let mut app = match App::around(&executable, started_file, index) {
        Ok(app) => app,
        Err(failure) => return fail_early(failure),
    };
    app.system_code_page = handoff.for_twin.map(|twin| twin.system_code_page);
    let report = Report::new(Some(&app), is_windowed);
    launch(app, &report).unwrap_or_else(|failure| report.fail(&failure))
}

fn launch(app: App, report: &Report) -> Result<i32, Failure> {
    trace!("app home {}", app.home.display());
    let args = os::arguments();
    let plan = Plan::new(app, args)?;
    if !plan.options.query.is_empty() {
        return answer_query(&plan);
    }
    if let Some(status) = run_in_twin_if_needed(&plan)? {
        return Ok(status);
    }
    let settings = &plan.app.settings;
    let inbox = match settings.single_instance.then(|| os::surviving_file_size_limit(|| instance::claim(&plan))) {
        Some(Role::HandedOver) => return Ok(0),
        Some(Role::First(inbox)) => Some(inbox),
        Some(Role::Alone) | None => None,
    };
    if let Some(folder) = &settings.working_dir {
        let folder = plan.app.home.join(PathBuf::from(plan.app.expand(folder)));
        env::set_current_dir(&folder)
            .map_err(|error| Failure::new(format!("cannot start in {}: {error}", folder.display())))?;
    }

    report.watch_start();
    let undo = os::change_env(env_while_creating(&plan));
    if os::IS_MACOS {
        os::change_env(mac_variables(&plan));
    }

    trace!("loading {}", plan.libjvm.display());
    os::before_loading_libjvm(&plan.runtime.libraries);
    let libjvm = Libjvm::load(&plan.libjvm)?;
    os::after_loading_libjvm(&plan.runtime.libraries, settings.needs_jawt);
    trace!("loaded the JVM's library");
    let options = VmOptions::new(&plan, &libjvm);
    trace!("chose the options");
    if !os::IS_MACOS {
        splash::show(&plan, None);
    }
    let stack = match plan.options.size("-Xss") as usize {
        0 => Some(libjvm.default_stack_size()).filter(|&size| size > 0).unwrap_or(USUAL_STACK),
        asked => asked.max(SMALLEST_STACK),
    };
    let java_main = || java_main(&plan, &libjvm, &options, undo, inbox, report);
    if os::IS_MACOS && plan.options.mac.first_thread {
        return Ok(java_main());
    }
    Ok(os::run_beside_event_loop(|| on_new_thread(stack, java_main)))
}

/// Returns the twin's exit status, or `None` if this process can run the app itself.
fn run_in_twin_if_needed(plan: &Plan) -> Result<Option<i32>, Failure> {
    let app = &plan.app;
    let Some(system_code_page) = os::code_page().map(CodePage) else { return Ok(None) };
    if app.system_code_page.is_some() || plan.essential_texts().all(|text| os::fits_code_page(&text)) {
        return Ok(None);
    }
    // Java 8 takes the code page from the locale, so a twin cannot help it.
    if app.settings.java == 8 {
        if os::fits_code_page(app.home.as_os_str()) {
            return Ok(None);
        }
        return Err(Failure::new(format!(
            "Java 8 cannot run from {}, since this system's code page lacks some of its letters.\n\
             Move the app to another folder.",
            app.home.display()
        )));
    }
    let twin = app.path(settings::UTF8_LAUNCHER);
    trace!("handing over to {}", twin.display());
    let for_twin = ForTwin { index: app.index, is_windowed: os::is_windowed(), system_code_page };
    match os::run_in_place(&twin, handoff::to_twin(&app.launcher, for_twin), None) {
        Ok(status) => Ok(Some(status)),
        Err(error) => Err(Failure::new(format!("cannot run {}: {error}", twin.display())).of_damaged_app()),
    }
}

/// The options for `JNI_CreateJavaVM`.
struct VmOptions {
    all: Vec<CString>,
    /// How many at the start are the start-up cache's.
    for_cache: usize,
}

impl VmOptions {
    fn new(plan: &Plan, libjvm: &Libjvm) -> Self {
        let mut options = Vec::new();
        if libjvm.hotspot.is_some() {
            options = os::surviving_file_size_limit(|| startup_cache::options(plan));
        }
        let for_cache = options.len();
        options.extend(plan.vm_options());
        for option in &options {
            trace!("option {option}");
        }
        Self { all: options.iter().map(|option| os::c_text(option)).collect(), for_cache }
    }
}

fn java_main(
    plan: &Plan,
    libjvm: &Libjvm,
    options: &VmOptions,
    undo: EnvChanges,
    inbox: Option<Inbox>,
    report: &Report,
) -> i32 {
    let Some((vm, env)) = libjvm.create(&options.all, &options.all[..options.for_cache]) else {
        return report.fail(&Failure::new(format!(
            "Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit.{}",
            plan.origins_of_options()
        )));
    };
    os::change_env(undo);
    trace!("created the VM");
    let returned = jvm::run_app(&env, plan, report, |class| {
        report.started();
        if os::IS_MACOS {
            splash::show(plan, Some(vm));
        }
        if let Some(inbox) = inbox {
            let class = class.to_owned();
            let _ = thread::Builder::new().spawn(move || jvm::deliver_instances(vm, &class, inbox));
        }
    });
    report.started();
    vm.detach(env);
    if !returned {
        report.show_log();
    }
    trace!("main has ended");
    vm.destroy();
    i32::from(!returned)
}

/// The first thread's stack cannot be sized, so it serves only if no other can be made.
fn on_new_thread(stack: usize, work: impl FnOnce() -> i32 + Send) -> i32 {
    let work = Mutex::new(Some(work));
    let run = || {
        let work = work.lock().ok().and_then(|mut work| work.take());
        work.map_or(Failure::GENERAL, |work| work())
    };
    thread::scope(|scope| match thread::Builder::new().stack_size(stack).spawn_scoped(scope, run) {
        Ok(thread) => thread.join().unwrap_or(Failure::GENERAL),
        Err(_) => run(),
    })
}

/// These are undone before the app runs, so that it and its children see the caller's environment.
fn env_while_creating(plan: &Plan) -> EnvChanges {
    let mut changes = Vec::new();
    if plan.app.settings.ignore_user_options {
        changes.extend(VM_VARIABLES.map(|name| (name.to_owned(), None)));
    }
    if plan.essential_texts().any(|text| !text.is_ascii()) {
        changes.extend(os::unicode_locale());
    }
    changes
}

/// How `java` passes its macOS options on to AWT.
fn mac_variables(plan: &Plan) -> EnvChanges {
    let mac = &plan.options.mac;
    let first_thread = mac.first_thread.then(|| "1".into());
    let values =
        [("APP_NAME", &mac.dock_name), ("APP_ICON", &mac.dock_icon), ("JAVA_STARTED_ON_FIRST_THREAD", &first_thread)];
    let set = |(name, value): (&str, &Option<bstr::BString>)| {
        Some((format!("{name}_{}", std::process::id()), Some(os::text_from_bytes(value.as_ref()?))))
    };
    values.into_iter().filter_map(set).collect()
}

fn answer_query(plan: &Plan) -> Result<i32, Failure> {
    let (java, options) = (plan.runtime.java(), &plan.options);
    let words = options.vm.iter().map(|word| &word.text).chain(&options.show_settings).chain(&options.query);
    let mut command = Command::new(&java);
    command.args(words.map(|word| os::text_from_bytes(word))).env_remove(JDK_VARIABLE);
    os::change_env(env_while_creating(plan));
    let status = command.status().map_err(|error| Failure::new(format!("cannot run {}: {error}", java.display())))?;
    Ok(status.code().unwrap_or(Failure::GENERAL))
}
