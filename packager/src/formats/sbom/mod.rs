//! Writes a software bill of materials: the runtime, the jars, and the Maven artifacts that those say they hold.
//!
//! `--sbom` asks for it beside the files of any formats, so it is no format itself.

mod cyclonedx;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use rpack_contract::app::layout::is_in_runtime;

use cyclonedx::{Bill, BillHeading, Component, ComponentKind, Dependency, Hash, Metadata, Property, Supplier, Tools};

use super::common::json;
use super::common::mark::{ExistingFile, MARK};
use super::common::reproducible::uuid_of;
use super::descriptor::file_stem;
use crate::analysis::Analysis;
use crate::app::about::About;
use crate::app::scan::JAR_EXTENSIONS;
use crate::layout::Layout;
use crate::link::linux_libraries::CARRIED_PREFIX;
use crate::names::JarName;
use crate::target::Target;
use crate::tree::{self, File};

const APP_REFERENCE: &str = "app";
/// These characters are escaped in each part of a package URL.
const ESCAPED_IN_PURL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub fn file_name(about: &About, target: Target) -> String {
    format!("{}.cdx.json", file_stem(about, target))
}

/// Returns the text of the bill.
pub fn describe(analysis: &Analysis, layout: &Layout<'_>) -> Result<String> {
    let about = layout.about;
    let mut components = vec![runtime_component(analysis)];
    components.extend(file_components(layout)?);
    for coordinates in &analysis.app.findings.maven_artifacts {
        components.extend(maven_component(coordinates));
    }

    let serial = uuid_of(&[&about.identifier, &about.version, &json::sorted(&components)?.to_string()]);
    let references = components.iter().filter_map(|component| component.reference.clone()).collect();
    let app = Component { reference: Some(APP_REFERENCE.to_owned()), ..application(&about.name, &about.version) };
    let bill = Bill {
        bom_format: cyclonedx::FORMAT_NAME,
        spec_version: cyclonedx::SPEC_VERSION,
        serial_number: serial.urn().to_string(),
        version: 1,
        metadata: Metadata {
            component: app,
            tools: Tools { components: vec![application("rpack", env!("CARGO_PKG_VERSION"))] },
            properties: vec![property("rpack:comment", MARK)],
        },
        components,
        dependencies: vec![Dependency { reference: APP_REFERENCE.to_owned(), depends_on: references }],
    };
    Ok(serde_json::to_string_pretty(&json::sorted(&bill)?)? + "\n")
}

/// The mark is a property of the bill's metadata.
pub(super) fn is_made_by_rpack(file: &mut ExistingFile) -> Result<bool> {
    if !file.head().starts_with(b"{") {
        return Ok(false);
    }
    let bill: BillHeading = json::read_limited(file.reader()?)?;
    let has_mark = bill.metadata.properties.iter().any(|property| property.value == MARK);
    Ok(bill.bom_format == cyclonedx::FORMAT_NAME && has_mark)
}

fn application(name: &str, version: &str) -> Component {
    Component {
        kind: ComponentKind::Application,
        name: name.to_owned(),
        version: Some(version.to_owned()),
        ..Component::default()
    }
}

fn property(name: &str, value: &str) -> Property {
    Property { name: name.to_owned(), value: value.to_owned() }
}

fn runtime_component(analysis: &Analysis) -> Component {
    let jdk = &analysis.jdk.java_home;
    let version = jdk.version.to_string();
    let mut properties = vec![property("rpack:target", &jdk.target.to_string())];
    for module in analysis.modules.keys() {
        properties.push(property("rpack:module", module));
    }
    // Grype compares versions by Java's rules, in which an update of Java 8 counts, only for this type of package.
    properties.push(property("syft:package:type", "binary"));

    // The runtime is listed as an application, since Syft and Grype pass over a platform.
    let mut runtime = Component {
        reference: Some("runtime".to_owned()),
        supplier: jdk.vendor().map(|vendor| Supplier { name: vendor.to_owned() }),
        cpe: Some(openjdk_cpe(&version)),
        purl: Some(format!("pkg:generic/openjdk@{version}")),
        properties,
        ..application("openjdk", &version)
    };
    if let Some(cpe) = dictionary_cpe(&version) {
        // This is for scanners that compare names literally. Grype would take it for Java 8 with no update at all.
        let platform = Component { kind: ComponentKind::Platform, cpe: Some(cpe), ..application("openjdk", &version) };
        runtime.components.push(platform);
    }
    runtime
}

/// Describes the app's jars, and the system libraries that its runtime carries.
fn file_components(layout: &Layout<'_>) -> Result<Vec<Component>> {
    layout.tree.files.par_iter().filter_map(|(path, file)| file_component(layout, path, file).transpose()).collect()
}

/// Returns `None` for a file that the bill does not list.
fn file_component(layout: &Layout<'_>, path: &str, file: &File) -> Result<Option<Component>> {
    let file_name = tree::file_name(path);
    let mut component = Component::default();
    if layout.folder.strip_home(path).is_some_and(is_in_runtime) {
        match file_name.strip_prefix(CARRIED_PREFIX) {
            Some(rest) if path.contains(".so") => component.name = format!("lib{rest}"),
            _ => return Ok(None),
        }
    } else if tree::has_extension(path, &JAR_EXTENSIONS) {
        let jar = JarName::parse(file_name);
        component.name = jar.name;
        component.version = jar.version;
    } else {
        return Ok(None);
    }
    component.reference = Some(path.to_owned());
    component.properties.push(property("rpack:path", path));
    component.hashes.push(Hash { algorithm: "SHA-256", content: file.content.sha256()?.to_owned() });
    Ok(Some(component))
}

/// `coordinates` has the form `group:name:version`.
fn maven_component(coordinates: &str) -> Option<Component> {
    let (group, rest) = coordinates.split_once(':')?;
    let (name, version) = rest.split_once(':')?;
    let escaped = |part| utf8_percent_encode(part, ESCAPED_IN_PURL);
    let purl = format!("pkg:maven/{}/{}@{}", escaped(group), escaped(name), escaped(version));
    Some(Component {
        reference: Some(purl.clone()),
        group: Some(group.to_owned()),
        name: name.to_owned(),
        version: Some(version.to_owned()),
        purl: Some(purl),
        ..Component::default()
    })
}

fn cpe(version: &str, update: &str) -> String {
    format!("cpe:2.3:a:oracle:openjdk:{version}:{update}:*:*:*:*:*:*")
}

/// Returns the name by which scanners look this release up, whoever built it.
fn openjdk_cpe(version: &str) -> String {
    match version.split_once('_') {
        Some((version, update)) => cpe(version, &format!("update{update}")),
        // The first release of a feature is `21`, not `21.0.0`.
        None => cpe(version.strip_suffix(".0.0").unwrap_or(version), "*"),
    }
}

/// Returns the National Vulnerability Database's own spelling of that name, where it has another.
fn dictionary_cpe(version: &str) -> Option<String> {
    let update = version.strip_prefix("1.8.0_")?;
    Some(cpe("8", &format!("update{update}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_named_as_scanners_expect() {
        for (version, named) in
            [("1.8.0_362", "1.8.0:update362"), ("11.0.9", "11.0.9:*"), ("17.0.4.1", "17.0.4.1:*"), ("20.0.0", "20:*")]
        {
            assert_eq!(openjdk_cpe(version), format!("cpe:2.3:a:oracle:openjdk:{named}:*:*:*:*:*:*"));
        }
        assert_eq!(dictionary_cpe("1.8.0_362").unwrap(), "cpe:2.3:a:oracle:openjdk:8:update362:*:*:*:*:*:*");
        assert_eq!(dictionary_cpe("11.0.9"), None);
    }
}
