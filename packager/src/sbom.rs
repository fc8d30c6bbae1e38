//! A software bill of materials in CycloneDX 1.5: the runtime, the jars, and what those say they hold.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::app::scan::JAR_EXTENSIONS;
use crate::formats::{MARK, uuid_of};
use crate::layout::Layout;
use crate::names::JarName;
use crate::tree;

const PURL_PART: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub fn describe(analysis: &Analysis, layout: &Layout<'_>) -> Result<String> {
    let (about, home) = (layout.about, &analysis.jdk.java_home);
    let property = |name: &str, value: &str| json!({ "name": format!("rpack:{name}"), "value": value });
    let mut properties = vec![property("target", &home.target.to_string())];
    properties.extend(analysis.modules.keys().map(|module| property("module", module)));
    // Grype compares versions by Java's rules, in which an update of Java 8 counts, only for this type of package.
    properties.push(json!({ "name": "syft:package:type", "value": "binary" }));
    // Syft and Grype pass over a component of the type "platform".
    let mut runtime = json!({
        "type": "application", "bom-ref": "runtime", "name": "openjdk", "version": home.version.to_string(),
        "cpe": openjdk_cpe(&home.version.to_string()),
        "purl": format!("pkg:generic/openjdk@{}", home.version), "properties": properties,
    });
    if let Some(cpe) = dictionary_cpe(&home.version.to_string()) {
        // For scanners that compare names literally. Grype would take this for Java 8 with no update at all.
        runtime["components"] =
            json!([{ "type": "platform", "name": "openjdk", "version": home.version.to_string(), "cpe": cpe }]);
    }
    if let Some(vendor) = home.vendor() {
        runtime["supplier"] = json!({ "name": vendor });
    }

    let in_runtime = layout.folder.in_home("jre/");
    let is_carried =
        |path: &str| path.starts_with(&in_runtime) && tree::file_name(path).starts_with("jre") && path.contains(".so");
    let is_jar = |path: &str| !path.starts_with(&in_runtime) && tree::has_extension(path, &JAR_EXTENSIONS);
    let library = |(path, file): (&String, &tree::File)| {
        let file_name = tree::file_name(path);
        let (name, version) = if is_carried(path) {
            (file_name.replacen("jre", "lib", 1), None)
        } else {
            let JarName { name, version } = JarName::parse(file_name);
            (name, version)
        };
        let mut component = json!({
            "type": "library", "bom-ref": path, "name": name, "properties": [property("path", path)],
            "hashes": [{ "alg": "SHA-256", "content": file.content.sha256()? }],
        });
        if let Some(version) = version {
            component["version"] = version.into();
        }
        Ok(component)
    };
    let files: Vec<Value> = layout
        .tree
        .files
        .par_iter()
        .filter(|(path, _)| is_jar(path) || is_carried(path))
        .map(library)
        .collect::<Result<_>>()?;
    let artifacts = analysis.app.findings.maven_artifacts.iter().filter_map(|coordinates| {
        let [group, name, version] = coordinates.splitn(3, ':').collect::<Vec<_>>()[..] else { return None };
        let [in_group, named, at] = [group, name, version].map(|part| utf8_percent_encode(part, PURL_PART));
        let purl = format!("pkg:maven/{in_group}/{named}@{at}");
        Some(json!({
            "type": "library", "bom-ref": purl, "group": group, "name": name, "version": version, "purl": purl,
        }))
    });

    let components: Vec<Value> = [runtime].into_iter().chain(files).chain(artifacts).collect();
    let references: Vec<&Value> = components.iter().map(|component| &component["bom-ref"]).collect();
    let serial = uuid_of(&[&about.identifier, &about.version, &serde_json::to_string(&components)?]);
    let tool = json!({ "type": "application", "name": "rpack", "version": env!("CARGO_PKG_VERSION") });
    let bill = json!({
        "bomFormat": "CycloneDX", "specVersion": "1.5", "serialNumber": serial.urn().to_string(), "version": 1,
        "metadata": {
            "component": { "type": "application", "bom-ref": "app", "name": about.name, "version": about.version },
            "tools": { "components": [tool] },
            "properties": [property("comment", MARK)],
        },
        "dependencies": [{ "ref": "app", "dependsOn": references }],
        "components": components,
    });
    Ok(serde_json::to_string_pretty(&bill)? + "\n")
}

fn cpe(version: &str, update: &str) -> String {
    format!("cpe:2.3:a:oracle:openjdk:{version}:{update}:*:*:*:*:*:*")
}

/// The name by which scanners look this release up, whoever built it.
fn openjdk_cpe(version: &str) -> String {
    match version.split_once('_') {
        Some((version, update)) => cpe(version, &format!("update{update}")),
        // The first release of a feature is `21`, not `21.0.0`.
        None => cpe(version.strip_suffix(".0.0").unwrap_or(version), "*"),
    }
}

/// The National Vulnerability Database's own spelling, where it is another.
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
