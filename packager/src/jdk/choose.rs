//! Picks each target's JDK: one that was named, else an installed one, else a download.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::adoptium;
use super::java_home::JavaHome;
use super::local::LocalJdks;
use super::named::NamedJdks;
use super::version::{Version, Wanted};
use crate::error::{Hint, fail};
use crate::target::Target;
use crate::ui;

const OLDEST_SUPPORTED_JAVA: u32 = 8;

/// What the user said of one target's JDK.
pub struct JdkRequest {
    pub target: Target,
    /// The folders and archives that `--jdk` names. They may be other targets' JDKs.
    pub paths: Vec<PathBuf>,
    pub version: Option<Wanted>,
    /// The address of the Adoptium API, or of a mirror of it.
    pub mirror: String,
    pub offline: bool,
}

impl JdkRequest {
    /// Returns the last JDK that the request names and that is for its target.
    pub fn named_in<'a>(&self, named: &'a NamedJdks) -> Option<&'a JavaHome> {
        self.paths.iter().filter_map(|path| named.get(path)).rfind(|jdk| jdk.target == self.target)
    }
}

/// The feature releases of Java that an app asks for.
#[derive(Clone, Copy)]
pub struct Need {
    /// The app cannot start on an earlier release than this.
    pub least: u32,
    /// The app's newest class needs this release, but the app may never load that class.
    pub preferred: u32,
}

/// Returns a JDK for each request. The first choice sets the Java version for the targets that name none.
pub fn choose(requests: &[&JdkRequest], named: &NamedJdks, need: Need) -> Result<Vec<JavaHome>> {
    let mut chosen: Vec<Option<JavaHome>> = requests.iter().map(|request| request.named_in(named).cloned()).collect();
    // The host's JDK is the likeliest to be installed, so it is chosen first and the others follow its version.
    let mut undecided: Vec<usize> = (0..requests.len()).filter(|&index| chosen[index].is_none()).collect();
    undecided.sort_by_key(|&index| !requests[index].target.is_host());

    let local = LocalJdks::default();
    for index in undecided {
        let request = requests[index];
        let version_of_others = chosen.iter().flatten().next().map(|jdk| jdk.version);
        let wanted = wanted_versions(request.version, version_of_others);
        chosen[index] = match find_local(&local, request.target, &wanted, need) {
            Some(jdk) => Some(jdk),
            None => Some(download(request, &wanted, need)?),
        };
    }

    let chosen: Vec<JavaHome> = chosen.into_iter().flatten().collect();
    warn_of_different_releases(&chosen);
    Ok(chosen)
}

/// Returns the versions to look for, the most wanted first. With none, any version that the app runs on will do.
fn wanted_versions(asked: Option<Wanted>, version_of_others: Option<Version>) -> Vec<Wanted> {
    match (asked, version_of_others) {
        (Some(asked), Some(version)) if asked.accepts(version) => vec![Wanted::Exact(version), asked],
        (Some(asked), _) => vec![asked],
        (None, Some(version)) => vec![Wanted::Exact(version), Wanted::Feature(version.feature())],
        (None, None) => Vec::new(),
    }
}

fn find_local(local: &LocalJdks, target: Target, wanted: &[Wanted], need: Need) -> Option<JavaHome> {
    if wanted.is_empty() {
        let find_at_least = |release: u32| local.find(target, |version| version.feature() >= release);
        return find_at_least(need.preferred).or_else(|| find_at_least(need.least));
    }
    wanted.iter().find_map(|wanted| local.find(target, |version| wanted.accepts(version)))
}

fn download(request: &JdkRequest, wanted: &[Wanted], need: Need) -> Result<JavaHome> {
    let target = request.target;
    let least = need.least.max(OLDEST_SUPPORTED_JAVA);
    let not_installed = match wanted.last() {
        Some(wanted) => format!("no JDK {wanted} for {target} is installed"),
        None => format!("no JDK for {target} with Java {least} or later is installed"),
    };
    let get_one =
        format!("get a JDK for {target}, from adoptium.net for example, and pass its folder or archive with --jdk");
    if request.offline {
        fail!("{not_installed}, and --offline forbids a download"; "{get_one}");
    }

    let api = adoptium::Api::new(&request.mirror);
    let jdk_dir = if wanted.is_empty() { api.install_latest_lts(target, least) } else { api.install(target, wanted) };
    let jdk_dir = jdk_dir.with_context(|| format!("{not_installed}, and none could be downloaded")).hint(get_one)?;
    JavaHome::at(&jdk_dir)
}

fn warn_of_different_releases(chosen: &[JavaHome]) {
    let Some((first, others)) = chosen.split_first() else { return };
    if let Some(other) = others.iter().find(|jdk| jdk.version.feature() != first.version.feature()) {
        ui::warn(format_args!(
            "{} gets Java {}, and {} gets Java {}",
            first.target, first.version, other.target, other.version
        ));
    }
}
