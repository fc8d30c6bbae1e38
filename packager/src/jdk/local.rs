//! Picks among the JDKs of this machine that the user did not name: `JAVA_HOME` first, and then the installed ones.

use std::cell::OnceCell;
use std::env;
use std::path::Path;

use anyhow::{Result, bail};

use super::java_home::JavaHome;
use super::too_new::TooNew;
use super::version::Version;
use super::{installed, licence, portable};
use crate::target::Target;
use crate::ui;

/// The machine's folders are searched at most once, and only if `JAVA_HOME` will not do.
#[derive(Default)]
pub struct LocalJdks {
    from_variable: OnceCell<Option<JavaHome>>,
    installed: OnceCell<Vec<JavaHome>>,
}

impl LocalJdks {
    /// Returns the best JDK for the target among those whose version is accepted.
    pub fn find(&self, target: Target, accepts: impl Fn(Version) -> bool) -> Option<JavaHome> {
        let fits = |jdk: &JavaHome| jdk.target == target && accepts(jdk.version);
        if let Some(jdk) = self.from_variable.get_or_init(read_variable)
            && fits(jdk)
        {
            match check_unnamed(jdk) {
                Ok(()) => return Some(jdk.clone()),
                Err(error) => ui::warn(format_args!("JAVA_HOME, {}, is ignored: {error}", jdk.path.display())),
            }
        }
        for jdk in self.installed.get_or_init(installed::all).iter().filter(|jdk| fits(jdk)) {
            match check_unnamed(jdk) {
                Ok(()) => return Some(jdk.clone()),
                Err(error) => ui::note(format_args!("the JDK in {} is skipped: {error}", jdk.path.display())),
            }
        }
        None
    }
}

fn read_variable() -> Option<JavaHome> {
    let value = env::var_os("JAVA_HOME")?;
    if value.is_empty() {
        return None;
    }
    let jdk = JavaHome::at(Path::new(&value));
    if jdk.is_err() {
        ui::warn(format_args!("JAVA_HOME is ignored: {} is not a usable JDK", value.display()));
    }
    jdk.ok()
}

/// Fails with the reason if rpack must not take this JDK without being told to.
fn check_unnamed(jdk: &JavaHome) -> Result<()> {
    if licence::restricts_redistribution(jdk) {
        bail!("{}; to use it all the same, name its folder with --jdk", licence::RESTRICTED);
    }
    if let Err(error) = jdk.check_jimage_format()
        && error.is::<TooNew>()
    {
        bail!("{error}; update rpack to use it");
    }
    portable::check(jdk)
}
