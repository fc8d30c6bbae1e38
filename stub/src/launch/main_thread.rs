//! Java's main thread, which creates the VM, runs the app and waits for its end.

use std::sync::Mutex;
use std::thread;

use bstr::BString;

use crate::extras::report::Report;
use crate::extras::single_instance::{self, Inbox};
use crate::extras::splash;
use crate::jvm::{self, Libjvm};
use crate::os::{self, EnvChanges};
use crate::plan::{Plan, tuning};
use crate::support::failure::Failure;
use crate::support::trace::trace;

const SMALLEST_STACK: usize = 64 << 10;
/// `java.exe` reserves this much when the VM leaves the size to the OS.
const USUAL_STACK: usize = 1 << 20;

pub struct MainThread<'a> {
    pub plan: &'a Plan,
    pub libjvm: &'a Libjvm,
    /// The launcher's options for a fast start come before the others, and the app is not shown them.
    pub hidden_options: Vec<BString>,
    pub options: Vec<BString>,
    /// These changes give the app the caller's environment again, once the VM is created.
    pub env_to_restore: EnvChanges,
    pub inbox: Option<Inbox>,
    pub report: &'a Report,
}

impl MainThread<'_> {
    /// Returns the exit status.
    pub fn run(self) -> i32 {
        if os::IS_MACOS && self.plan.options.mac.first_thread {
            return self.run_on_this_thread();
        }
        let stack_size = self.stack_size();
        os::run_beside_event_loop(|| on_new_thread(stack_size, || self.run_on_this_thread()))
    }

    fn stack_size(&self) -> usize {
        match self.plan.options.size("-Xss") as usize {
            0 if self.hidden_options.contains(&tuning::STACK_FOR_C1.into()) => tuning::STACK_BYTES_FOR_C1,
            0 => self.libjvm.default_stack_size().unwrap_or(USUAL_STACK),
            asked => asked.max(SMALLEST_STACK),
        }
    }

    fn run_on_this_thread(self) -> i32 {
        let Self { plan, libjvm, hidden_options, options, env_to_restore, inbox, report } = self;
        let Some(created) = libjvm.create_vm(&hidden_options, &options) else {
            return report.fail(&vm_not_created(plan));
        };
        os::change_env(env_to_restore);
        trace!("created the VM");

        let before_main = |app_class: &str| {
            report.end_start();
            if os::IS_MACOS {
                splash::show(plan, Some(created.vm()));
            }
            if let Some(inbox) = inbox {
                single_instance::deliver_in_background(created.vm(), app_class, inbox);
            }
        };
        let outcome = jvm::run_app(created.env(), plan, report.log(), before_main);
        report.end_start();

        let ending = created.end_main_thread();
        if outcome.is_err() {
            report.show_log();
        }
        trace!("main has ended");
        ending.destroy_vm();
        if outcome.is_ok() { 0 } else { Failure::GENERAL }
    }
}

/// The first two lines are those of `java`.
fn vm_not_created(plan: &Plan) -> Failure {
    let mut message = String::from(
        "Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit.",
    );
    let users_options = plan.describe_users_options();
    if !users_options.is_empty() && !plan.app.is_java_command() {
        message += "\nCheck these JVM options:\n  ";
        message += &users_options.join("\n  ");
    }
    Failure::new(message)
}

/// The first thread's stack cannot be sized, so that thread does the work only if no other can be made.
fn on_new_thread(stack_size: usize, work: impl FnOnce() -> i32 + Send) -> i32 {
    // A spawn that fails drops its closure, so the work waits here for whichever thread takes it.
    let waiting_work = Mutex::new(Some(work));
    let take_and_run = || {
        let work = waiting_work.lock().ok().and_then(|mut waiting| waiting.take());
        work.map_or(Failure::GENERAL, |work| work())
    };
    thread::scope(|scope| match thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, take_and_run) {
        Ok(thread) => thread.join().unwrap_or(Failure::GENERAL),
        Err(_) => take_and_run(),
    })
}
