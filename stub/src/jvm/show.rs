//! Prints what `-XshowSettings` and `-showversion` ask for, before the app starts.

use bstr::BString;
use rpack_contract::options::parser::Stream;

use super::helper::{Helper, PRINT_TO_STDERR};
use super::native::env::Env;
use super::native::references::Outcome;
use super::native::signature::Value;
use crate::plan::Plan;

pub fn what_was_asked(helper: &Helper<'_>, plan: &Plan) -> Outcome<()> {
    if let Some(option) = &plan.options.show_settings {
        settings(helper, plan, option)?;
    }
    if let Some(stream) = plan.options.show_version {
        version(helper.env, plan.app.settings.java, stream)?;
    }
    Ok(())
}

fn settings(helper: &Helper<'_>, plan: &Plan, option: &BString) -> Outcome<()> {
    let size = |name| Value::from(plan.options.size(name) as i64);
    let option = helper.env.string(&option.to_string())?;
    let mut args = vec![PRINT_TO_STDERR.into(), (&option).into(), size("-Xms"), size("-Xmx"), size("-Xss")];
    if plan.app.settings.java == 8 {
        let is_server_class = true;
        args.push(is_server_class.into());
    }
    helper.env.call_static_void(&helper.class, c"showSettings", &args)
}

fn version(env: &Env, java: u32, stream: Stream) -> Outcome<()> {
    if java == 8 {
        return env.call_static_void(&env.class(c"sun/misc/Version")?, c"println", &[]);
    }
    let class = env.class(c"java/lang/VersionProps")?;
    let to_stderr = stream == Stream::Stderr;
    let args = [to_stderr.into()];
    // The form that ends with an empty line is gone from newer versions.
    let method = if env.has_static_void(&class, c"println", &args) { c"println" } else { c"print" };
    env.call_static_void(&class, method, &args)
}
