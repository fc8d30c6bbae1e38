//! Calls the JDK's classes for what concerns the whole VM: properties, class loaders and shutdown.

use super::native::env::Env;
use super::native::references::{Local, Outcome};
use super::native::types::{Class, ClassLoader, IllegalStateException, JavaRuntime, JavaString, Thread};

pub fn system_class(env: &Env) -> Outcome<Local<'_, Class>> {
    env.class(c"java/lang/System")
}

pub fn has_property(env: &Env, key: &str) -> Outcome<bool> {
    let system = system_class(env)?;
    let key = env.string(key)?;
    let value = env.call_static::<JavaString>(&system, c"getProperty", &[(&key).into()])?;
    Ok(!value.is_null())
}

pub fn set_property(env: &Env, key: &str, value: &Local<'_, JavaString>) -> Outcome<()> {
    let system = system_class(env)?;
    let key = env.string(key)?;
    env.call_static::<JavaString>(&system, c"setProperty", &[(&key).into(), value.into()])?;
    Ok(())
}

/// Java takes `native.encoding` from the process's code page, and no option can overrule that.
pub fn set_native_encoding(env: &Env, charset: &str) -> Outcome<()> {
    let charset = env.string(charset)?;
    set_property(env, "native.encoding", &charset)?;
    let saved_properties = env.class(c"jdk/internal/util/StaticProperty")?;
    env.set_static_field(&saved_properties, c"NATIVE_ENCODING", &charset)
}

pub fn app_loader(env: &Env) -> Outcome<Local<'_, ClassLoader>> {
    env.call_static(&env.class(c"java/lang/ClassLoader")?, c"getSystemClassLoader", &[])
}

pub fn load_app_class<'env>(env: &'env Env, name: &str) -> Outcome<Local<'env, Class>> {
    let loader = app_loader(env)?;
    let name = env.string(name)?;
    env.call(&loader, c"loadClass", &[(&name).into()])
}

pub fn current_thread(env: &Env) -> Outcome<Local<'_, Thread>> {
    env.call_static(&env.class(c"java/lang/Thread")?, c"currentThread", &[])
}

/// Java tells this only by refusing to change its shutdown hooks.
pub fn is_shutting_down(env: &Env) -> bool {
    let Err(thrown) = try_to_change_hooks(env) else { return false };
    let exception = env.catch(thrown);
    env.ignore_exception(env.is_instance::<IllegalStateException>(&exception)).unwrap_or(false)
}

/// This thread is no hook, so nothing is removed.
fn try_to_change_hooks(env: &Env) -> Outcome<()> {
    let runtime = env.call_static::<JavaRuntime>(&env.class(c"java/lang/Runtime")?, c"getRuntime", &[])?;
    let thread = current_thread(env)?;
    env.call_bool(&runtime, c"removeShutdownHook", &[(&thread).into()])?;
    Ok(())
}
