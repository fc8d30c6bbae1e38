//! Calls `sun.launcher.LauncherHelper`, the half of the JDK's launcher that is written in Java.

use std::ffi::{OsStr, OsString};

use super::native::env::Env;
use super::native::references::{Local, Outcome};
use super::native::types::{Class, JavaString, StringArray};
use crate::os::{self, Argument, JavaText};

/// Several of the helper's methods first ask whether their messages go to stderr.
pub const PRINT_TO_STDERR: bool = true;

/// The helper's own numbers for what kind of name it is to load the main class by.
#[derive(Clone, Copy)]
pub enum LaunchMode {
    Class = 1,
    Jar = 2,
    Module = 3,
}

/// Which of the forms of `main` that Java allows the app has.
#[derive(Clone, Copy)]
pub struct MainForm {
    pub is_static: bool,
    pub takes_args: bool,
}

pub struct Helper<'env> {
    pub env: &'env Env,
    pub(super) class: Local<'env, Class>,
}

impl<'env> Helper<'env> {
    pub fn load(env: &'env Env) -> Outcome<Self> {
        Ok(Self { env, class: env.class(c"sun/launcher/LauncherHelper")? })
    }

    /// Makes a string of a path or an argument, which it decodes as `java` does.
    pub fn os_string(&self, text: &OsStr) -> Outcome<Local<'env, JavaString>> {
        match os::java_text(text) {
            JavaText::Utf16(units) => self.env.string_from_utf16(&units),
            JavaText::Platform(bytes) => {
                let bytes = self.env.byte_array(&bytes)?;
                self.env.call_static(&self.class, c"makePlatformString", &[PRINT_TO_STDERR.into(), (&bytes).into()])
            }
        }
    }

    /// Makes the array that `main` gets, with wildcards expanded.
    pub(super) fn app_arguments(&self, args: &[Argument]) -> Outcome<Local<'env, StringArray>> {
        if !args.iter().any(|arg| arg.is_pattern) {
            return self.env.string_array(args, |arg| self.os_string(&arg.text));
        }
        // `expandArgs` wants a first letter that says whether to expand the rest.
        let marked = self.env.string_array(args, |arg| {
            let mut text = OsString::from(if arg.is_pattern { "T" } else { "F" });
            text.push(&arg.text);
            self.os_string(&text)
        })?;
        self.env.call_static(&self.class, c"expandArgs", &[(&marked).into()])
    }

    /// On a bad jar or class, the helper prints why and ends the process.
    pub(super) fn load_main_class(
        &self,
        mode: LaunchMode,
        name: &Local<'_, JavaString>,
    ) -> Outcome<Local<'env, Class>> {
        let args = [PRINT_TO_STDERR.into(), (mode as i32).into(), name.into()];
        self.env.call_static(&self.class, c"checkAndLoadMain", &args)
    }

    /// The app's own class. For a JavaFX app it differs from the main class, which is then the JDK's.
    pub(super) fn application_class(&self) -> Outcome<Local<'env, Class>> {
        self.env.call_static(&self.class, c"getApplicationClass", &[])
    }

    /// Each Java version tells this in its own way. The oldest do not, and have only the classic form.
    pub(super) fn main_form(&self) -> MainForm {
        const NO_ARGUMENTS_BIT: i32 = 1;
        const INSTANCE_BIT: i32 = 2;

        let env = self.env;
        let field = |name| env.ignore_exception(env.static_bool_field(&self.class, name));
        if let Some(is_static) = field(c"isStaticMain") {
            return MainForm { is_static, takes_args: field(c"noArgMain") != Some(true) };
        }
        let bits = env.ignore_exception(env.call_static_int(&self.class, c"getMainType", &[])).unwrap_or(0);
        MainForm { is_static: bits & INSTANCE_BIT == 0, takes_args: bits & NO_ARGUMENTS_BIT == 0 }
    }
}
