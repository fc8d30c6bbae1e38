//! Copies what Java says about a failed start into the log of a windowed app, which has no stderr.

use std::path::Path;

use super::helper::Helper;
use super::native::references::{Local, Outcome, Thrown};
use super::native::types::{OutputStream, PrintStream};
use super::system::system_class;

/// Runs `work` with `System.err` going to `log`, if there is one.
pub fn with_errors_in<T>(helper: &Helper<'_>, log: Option<&Path>, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let Some(log) = log else { return work() };
    let env = helper.env;
    let system = system_class(env)?;
    let original = env.static_field::<PrintStream>(&system, c"err")?;
    let to_log = open(helper, log)?;
    env.call_static_void(&system, c"setErr", &[(&to_log).into()])?;
    let result = work()?;
    env.call_static_void(&system, c"setErr", &[(&original).into()])?;
    Ok(result)
}

/// Adds the pending exception's stack trace to `log`. The exception is pending again afterwards.
pub fn add_exception(helper: &Helper<'_>, log: &Path, thrown: Thrown) -> Thrown {
    let env = helper.env;
    let exception = env.catch(thrown);
    if let Some(to_log) = env.ignore_exception(open(helper, log)) {
        env.ignore_exception(env.call_void(&exception, c"printStackTrace", &[(&to_log).into()]));
    }
    env.throw(&exception)
}

fn open<'env>(helper: &Helper<'env>, log: &Path) -> Outcome<Local<'env, PrintStream>> {
    const APPEND: bool = true;
    const AUTO_FLUSH: bool = true;

    let env = helper.env;
    let path = helper.os_string(log.as_os_str())?;
    let file = env.construct(&env.class(c"java/io/FileOutputStream")?, &[(&path).into(), APPEND.into()])?;
    let file = env.cast::<OutputStream>(&file)?;
    let charset = env.string("UTF-8")?;
    let args = [(&file).into(), AUTO_FLUSH.into(), (&charset).into()];
    env.cast(&env.construct(&env.class(c"java/io/PrintStream")?, &args)?)
}
