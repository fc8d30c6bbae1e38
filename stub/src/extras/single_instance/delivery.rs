//! Hands each later launch's arguments to the running app's `onNewInstance`, if it has that method.

use std::ffi::CStr;

use super::inbox::{Inbox, Message};
use crate::jvm::types::{ClassLoader, StringArray};
use crate::jvm::{self, Env, Helper, Outcome, Value, Vm};

const METHOD: &CStr = c"onNewInstance";

pub fn deliver_in_background(vm: Vm, class_name: &str, inbox: Inbox) {
    let class_name = class_name.to_owned();
    vm.spawn_daemon(c"rpack-single-instance", move |env| deliver_all(env, &class_name, inbox));
}

fn deliver_all(env: &Env, class_name: &str, mut inbox: Inbox) {
    let Some(helper) = env.ignore_exception(Helper::load(env)) else { return };
    // A launch whose message is not taken waits for this process to end, and then starts the app itself.
    while let Some(message) = inbox.receive(|| jvm::is_shutting_down(env)) {
        if let Err(thrown) = deliver(&helper, class_name, &message) {
            env.print_exception(thrown);
        }
    }
}

fn deliver(helper: &Helper<'_>, class_name: &str, message: &Message) -> Outcome<()> {
    let env = helper.env;
    let class = jvm::load_app_class(env, class_name)?;
    if !env.has_static_void(&class, METHOD, &[Value::null::<StringArray>()]) {
        return Ok(());
    }
    // A thread that joins through JNI has no context class loader.
    let thread = jvm::current_thread(env)?;
    let loader = env.call::<ClassLoader>(&class, c"getClassLoader", &[])?;
    env.call_void(&thread, c"setContextClassLoader", &[(&loader).into()])?;

    jvm::set_property(env, "rpack.instance.dir", &helper.os_string(&message.working_dir)?)?;
    let args = env.string_array(&message.args, |arg| helper.os_string(arg))?;
    env.call_static_void(&class, METHOD, &[(&args).into()])
}
