//! Tells whether what the user asks for needs Spring Boot's loader.

use anyhow::Result;

use super::obstacle::keep_nested;
use super::unpack::UnpackedJar;
use crate::app::discover::class_entry;
use crate::app::sources::Sources;
use crate::jar::Jar;
use crate::request::{Include, Launcher};

/// A JVM option that begins so speaks to the loader, or depends on which class loader finds a class, and where.
const OPTIONS_FOR_THE_LOADER: [&str; 8] = [
    "-Djarmode=",
    "-Djava.system.class.loader=",
    "-Djava.security.manager",
    "-Djava.security.policy=",
    "-Djava.class.path=",
    "-cp",
    "-classpath",
    "--class-path",
];

pub fn check(jar: &Jar, sources: &Sources, launchers: &[Launcher]) -> Result<()> {
    if sources.whole.is_some() {
        keep_nested!("it is part of a distribution, and was not named by itself");
    }
    if let Some(first) = sources.class_path.iter().find(|path| Some(*path) != sources.jar.as_ref()) {
        keep_nested!("{} is on the class path, and so comes before the jar's own classes", first.display());
    }
    for launcher in launchers {
        if let Some(class) = &launcher.main_class
            && jar.find(&class_entry(class.trim())).is_some()
        {
            keep_nested!("a launcher starts {class}, which lies at the jar's root");
        }
        for option in &launcher.jvm_options {
            if OPTIONS_FOR_THE_LOADER.iter().any(|start| option.starts_with(start)) {
                keep_nested!("the JVM option {option} would have another effect without Spring Boot's loader");
            }
        }
    }
    Ok(())
}

/// An included file must not take a library's place, or get onto the class path by a library's manifest.
pub fn check_includes(unpacked: &UnpackedJar, includes: &[Include]) -> Result<()> {
    let places = unpacked.code.iter().skip(1).map(|code| &code.path).chain(&unpacked.empty_places);
    for place in places {
        if includes.iter().any(|include| include.destination.eq_ignore_ascii_case(place)) {
            keep_nested!("an included file is at {place}, which would be on the class path");
        }
    }
    Ok(())
}
