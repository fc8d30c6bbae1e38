//! Picks each target's JDK: one that was named, else an installed one, else a download.

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::home::Home;
use super::version::Wanted;
use super::{download, store};
use crate::error::{Hint, fail};
use crate::request::Request;
use crate::target::Target;
use crate::ui;

/// `~` is the user's home.
const INSTALL_PATTERNS: [&str; 14] = [
    "/usr/lib/jvm/*",
    "/usr/lib64/jvm/*",
    "/usr/java/*",
    "/opt/java/*",
    "/opt/*jdk*",
    "/Library/Java/JavaVirtualMachines/*",
    "/opt/homebrew/opt/openjdk*/libexec/openjdk.jdk",
    "C:/Program Files/*/*jdk*",
    "C:/Program Files/Zulu/*",
    "~/Library/Java/JavaVirtualMachines/*",
    "~/.sdkman/candidates/java/*",
    "~/.jdks/*",
    "~/.gradle/jdks/*",
    "~/.local/share/mise/installs/java/*",
];

/// The Java releases that an app asks for.
#[derive(Clone, Copy)]
pub struct Need {
    /// By its main class.
    pub least: u32,
    /// By its newest class, which it may never load.
    pub preferred: u32,
}

/// A JDK's folder, or an archive with one.
pub fn named(path: &Path) -> Result<Home> {
    if path.is_file() { Home::at(&store::unpack_archive(path)?) } else { Home::at(path) }
}

/// One for each request. The first choice sets the Java version for the targets that name none.
pub fn choose(requests: &[Request], need: Need) -> Result<Vec<Home>> {
    let locals = Locals::default();
    let mut chosen: Vec<Option<Home>> = requests.iter().map(|request| request.jdk.clone()).collect();
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| !requests[index].target.is_host());

    for index in order {
        if chosen[index].is_some() {
            continue;
        }
        let request = &requests[index];
        let others = chosen.iter().flatten().map(|home| home.version).next();
        // From the most wanted to the least.
        let wanted: Vec<Wanted> = match (request.java, others) {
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

    let chosen: Vec<Home> = chosen.into_iter().flatten().collect();
    if let Some(other) = chosen.iter().find(|home| home.version.feature() != chosen[0].version.feature()) {
        ui::warn(format_args!(
            "{} gets Java {}, and {} gets Java {}",
            chosen[0].target, chosen[0].version, other.target, other.version
        ));
    }
    Ok(chosen)
}

fn fetch(request: &Request, wanted: &[Wanted], need: Need) -> Result<Home> {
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
        let api = download::Api::new(&request.jdk_mirror);
        if !wanted.is_empty() {
            return api.install(target, wanted);
        }
        api.install(target, &[Wanted::Feature(api.latest_lts()?.max(need.least))])
    };
    Home::at(&fetch().map_err(|error| error.context(format!("{what}, and none could be downloaded"))).hint(supply)?)
}

/// The machine's folders are searched only if `JAVA_HOME` will not do.
#[derive(Default)]
struct Locals {
    java_home: OnceCell<Option<Home>>,
    installed: OnceCell<Vec<Home>>,
}

impl Locals {
    fn find(&self, target: Target, fits: impl Fn(&Home) -> bool) -> Option<Home> {
        let fits = |home: &&Home| home.target == target && fits(home);
        let java_home = self.java_home.get_or_init(java_home).as_ref().filter(fits);
        java_home.or_else(|| self.installed.get_or_init(installed).iter().find(fits)).cloned()
    }
}

fn java_home() -> Option<Home> {
    let folder = PathBuf::from(env::var_os("JAVA_HOME").filter(|value| !value.is_empty())?);
    Home::at(&folder)
        .inspect_err(|_| ui::warn(format_args!("JAVA_HOME is ignored: {} is not a usable JDK", folder.display())))
        .ok()
}

/// Newest first, long-term releases before others.
fn installed() -> Vec<Home> {
    let user_home = glob::Pattern::escape(&env::home_dir().unwrap_or_default().to_string_lossy());
    let usual =
        INSTALL_PATTERNS.iter().flat_map(|pattern| glob::glob(&pattern.replace('~', &user_home))).flatten().flatten();
    let search_path = env::var_os("PATH").unwrap_or_default();
    let commands =
        env::split_paths(&search_path).map(|folder| folder.join("java").with_extension(env::consts::EXE_EXTENSION));
    let on_path = commands.filter_map(|java| Some(dunce::canonicalize(java).ok()?.parent()?.parent()?.to_owned()));
    let mut homes: Vec<Home> =
        usual.chain(on_path).chain(store::downloaded()).filter_map(|folder| Home::at(&folder).ok()).collect();
    homes.sort_by_key(|home| std::cmp::Reverse((home.version.is_lts(), home.version)));
    homes
}
