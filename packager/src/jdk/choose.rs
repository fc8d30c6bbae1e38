//! Picks each target's JDK: one that was named, else an installed one, else a download.

use std::cell::OnceCell;
use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::java_home::JavaHome;
use super::jimage::TooNew;
use super::named::{NamedJdks, RESTRICTED};
use super::version::Wanted;
use super::{download, installed, licence, portable};
use crate::error::{Hint, fail};
use crate::target::Target;
use crate::ui;

/// What the user said of one target's JDK.
pub struct JdkRequest {
    pub target: Target,
    /// The folders and archives that `--jdk` names. They may be other targets' JDKs.
    pub paths: Vec<PathBuf>,
    pub version: Option<Wanted>,
    pub mirror: String,
    pub offline: bool,
}

impl JdkRequest {
    /// The last of its JDKs that is for its target.
    pub fn named_in<'a>(&self, named: &'a NamedJdks) -> Option<&'a JavaHome> {
        self.paths.iter().filter_map(|path| named.get(path)).rfind(|jdk| jdk.target == self.target)
    }
}

/// The Java releases that an app asks for.
#[derive(Clone, Copy)]
pub struct Need {
    /// By its main class.
    pub least: u32,
    /// By its newest class, which it may never load.
    pub preferred: u32,
}

/// One for each request. The first choice sets the Java version for the targets that name none.
pub fn choose(requests: &[&JdkRequest], named: &NamedJdks, need: Need) -> Result<Vec<JavaHome>> {
    let locals = Locals::default();
    let mut chosen: Vec<Option<JavaHome>> = requests.iter().map(|request| request.named_in(named).cloned()).collect();
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| !requests[index].target.is_host());

    for index in order {
        if chosen[index].is_some() {
            continue;
        }
        let request = requests[index];
        let others = chosen.iter().flatten().map(|home| home.version).next();
        // From the most wanted to the least.
        let wanted: Vec<Wanted> = match (request.version, others) {
            (Some(asked), Some(version)) if asked.accepts(version) => vec![Wanted::Exact(version), asked],
            (Some(asked), _) => vec![asked],
            (None, Some(version)) => vec![Wanted::Exact(version), Wanted::Feature(version.feature())],
            (None, None) => Vec::new(),
        };
        let local = match wanted.is_empty() {
            true => [need.preferred, need.least]
                .into_iter()
                .find_map(|java| locals.find(request.target, |home| home.version.feature() >= java)),
            false => wanted.iter().find_map(|wanted| locals.find(request.target, |home| wanted.accepts(home.version))),
        };
        chosen[index] = Some(local.map_or_else(|| fetch(request, &wanted, need), Ok)?);
    }

    let chosen: Vec<JavaHome> = chosen.into_iter().flatten().collect();
    if let Some(other) = chosen.iter().find(|home| home.version.feature() != chosen[0].version.feature()) {
        ui::warn(format_args!(
            "{} gets Java {}, and {} gets Java {}",
            chosen[0].target, chosen[0].version, other.target, other.version
        ));
    }
    Ok(chosen)
}

fn fetch(request: &JdkRequest, wanted: &[Wanted], need: Need) -> Result<JavaHome> {
    let target = request.target;
    let what = match wanted.last() {
        Some(wanted) => format!("no JDK {wanted} for {target} is installed"),
        None => format!("no JDK for {target} with Java {} or later is installed", need.least.max(8)),
    };
    let supply =
        format!("get a JDK for {target}, from adoptium.net for example, and pass its folder or archive with --jdk");
    if request.offline {
        fail!("{what}, and --offline forbids a download"; "{supply}");
    }
    let fetch = || {
        let api = download::Api::new(&request.mirror);
        if !wanted.is_empty() {
            return api.install(target, wanted);
        }
        api.install(target, &[Wanted::Feature(api.latest_lts()?.max(need.least))])
    };
    JavaHome::at(&fetch().map_err(|error| error.context(format!("{what}, and none could be downloaded"))).hint(supply)?)
}

/// The machine's folders are searched only if `JAVA_HOME` will not do.
#[derive(Default)]
struct Locals {
    java_home: OnceCell<Option<JavaHome>>,
    installed: OnceCell<Vec<JavaHome>>,
}

impl Locals {
    fn find(&self, target: Target, fits: impl Fn(&JavaHome) -> bool) -> Option<JavaHome> {
        let fits = |home: &&JavaHome| home.target == target && fits(home);
        if let Some(home) = self.java_home.get_or_init(java_home).as_ref().filter(fits) {
            match check_unasked(home) {
                Ok(()) => return Some(home.clone()),
                Err(error) => ui::warn(format_args!("JAVA_HOME, {}, is ignored: {error}", home.path.display())),
            }
        }
        for home in self.installed.get_or_init(installed::all).iter().filter(fits) {
            match check_unasked(home) {
                Ok(()) => return Some(home.clone()),
                Err(error) => ui::note(format_args!("the JDK in {} is skipped: {error}", home.path.display())),
            }
        }
        None
    }
}

/// Whether rpack may take a JDK that the user did not name.
fn check_unasked(home: &JavaHome) -> Result<()> {
    if licence::restricts_redistribution(home) {
        bail!("{RESTRICTED}; to use it all the same, name its folder with --jdk");
    }
    if let Err(error) = home.check_format()
        && error.is::<TooNew>()
    {
        bail!("{error}; update rpack to use it");
    }
    portable::check(home)
}

fn java_home() -> Option<JavaHome> {
    let folder = PathBuf::from(env::var_os("JAVA_HOME").filter(|value| !value.is_empty())?);
    JavaHome::at(&folder)
        .inspect_err(|_| ui::warn(format_args!("JAVA_HOME is ignored: {} is not a usable JDK", folder.display())))
        .ok()
}
