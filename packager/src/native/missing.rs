//! Reports the native code that the app has for other platforms, but not for the target.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::library::Library;
use super::names;
use super::platform::Platform;
use super::toolkits::{self, Toolkit};
use crate::error::fail;
use crate::target::Target;
use crate::{tree, ui};

/// A message names no more than this many libraries of one jar.
const MOST_LISTED: usize = 3;

/// What the app cannot start without.
#[derive(Default)]
pub struct Certain {
    pub toolkits: Vec<&'static Toolkit>,
    /// The families of the libraries that the app loads itself.
    pub families: BTreeSet<String>,
}

/// Fails if the app cannot start on the target, and warns if a part of it may not work there.
/// `in_runtime` are the families that the runtime has.
pub fn check(libraries: &[Library], certain: &Certain, in_runtime: &[&str], target: Target) -> Result<()> {
    let for_target = libraries.iter().filter(|library| library.is_for(target));
    let mut present: BTreeSet<&str> = for_target.map(|library| library.family.as_str()).collect();
    present.extend(in_runtime);
    let absent: Vec<&Library> = libraries.iter().filter(|library| !present.contains(&*library.family)).collect();
    let way_out = way_out(target);

    for toolkit in &certain.toolkits {
        let core = absent.iter().filter(|library| toolkit.core_families.contains(&&*library.family));
        let found = describe(core.copied(), target);
        if !found.is_empty() {
            fail!("the app's {} has no native libraries for {target}: {}", toolkit.name, found.join("; "); "{way_out}");
        }
    }

    let found = describe(absent.iter().copied().filter(|library| certain.families.contains(&library.family)), target);
    if !found.is_empty() {
        fail!("the app loads a native library that it lacks for {target}: {}", found.join("; "); "{way_out}");
    }
    let found = describe(absent.into_iter().filter(|library| is_missed(library, libraries, &present, target)), target);
    if !found.is_empty() {
        ui::warn(format_args!(
            "this native code has no build for {target}, so what uses it may fail there:\n  {}\n\
             To mend that, {way_out}",
            found.join("\n  ")
        ));
    }
    Ok(())
}

fn way_out(target: Target) -> String {
    format!(
        "add the jar or library for {target}: with --class-path, --module-path or --include, or with those keys under \
         [target.{target}] in rpack.toml"
    )
}

/// Whether the target could have a use for this library, of which it has no build.
fn is_missed(library: &Library, all: &[Library], present: &BTreeSet<&str>, target: Target) -> bool {
    let lacks_only_the_processor =
        all.iter().any(|other| other.family == library.family && other.is_for_os(target.os()));
    if lacks_only_the_processor || is_core_of_a_toolkit(library) {
        return true;
    }
    // A library with a build for the target may have helpers on other systems, as JavaFX's `glass` has on Linux.
    let is_helper = all.iter().any(|other| {
        other.lies_beside(library) && other.platforms == library.platforms && present.contains(&*other.family)
    });
    !is_helper && !names::is_bound_to_its_system(&library.path)
}

fn is_core_of_a_toolkit(library: &Library) -> bool {
    toolkits::ALL.iter().any(|toolkit| toolkit.core_families.contains(&&*library.family))
}

/// Returns a sentence for each jar or folder that holds some of the libraries.
fn describe<'a>(libraries: impl Iterator<Item = &'a Library>, target: Target) -> Vec<String> {
    let mut by_holder: BTreeMap<String, Vec<&Library>> = BTreeMap::new();
    for library in libraries {
        let holder = match (&library.jar, tree::parent(&library.path)) {
            (Some(jar), _) => jar.to_string(),
            (None, "") => "the app's folder".to_owned(),
            (None, folder) => format!("the app's folder {folder}"),
        };
        by_holder.entry(holder).or_default().push(library);
    }
    by_holder.into_iter().map(|(holder, libraries)| describe_holder(&holder, libraries, target)).collect()
}

fn describe_holder(holder: &str, mut libraries: Vec<&Library>, target: Target) -> String {
    let platforms = list_platforms(libraries.iter().flat_map(|library| &library.platforms).copied().collect());
    // Each library goes by the name of the build that is most like the missing one.
    libraries.sort_by_key(|library| (!is_core_of_a_toolkit(library), &library.family, !library.is_for_os(target.os())));
    libraries.dedup_by_key(|library| &library.family);
    let listed: Vec<&str> = libraries.iter().take(MOST_LISTED).map(|library| library.file_name()).collect();
    let mut names = listed.join(", ");
    if libraries.len() > MOST_LISTED {
        names += &format!(" and {} more", libraries.len() - MOST_LISTED);
    }
    format!("{holder} has {names} only for {platforms}")
}

/// Platforms that rpack does not pack for are spelled out only if there are no others.
fn list_platforms(platforms: BTreeSet<Platform>) -> String {
    let (known, others): (Vec<Platform>, Vec<Platform>) =
        platforms.into_iter().partition(|platform| platform.os.is_some() && platform.arch.is_some());
    let list = |platforms: &[Platform]| {
        let names: BTreeSet<String> = platforms.iter().map(ToString::to_string).collect();
        Vec::from_iter(names).join(", ")
    };
    if known.is_empty() {
        list(&others)
    } else if others.is_empty() {
        list(&known)
    } else {
        format!("{} and other platforms", list(&known))
    }
}
