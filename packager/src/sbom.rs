//! A software bill of materials in CycloneDX 1.5: the runtime, the jars, and what those say they hold.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::app::scan::JAR_EXTENSIONS;
use crate::formats::{MARK, uuid_of};
use crate::layout::Package;
use crate::request::naming;
use crate::{sha256, tree};

const PURL_PART: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub fn describe(analysis: &Analysis<'_>, package: &Package<'_>) -> Result<String> {
    let (about, home) = (package.about, &analysis.jdk.home);
    let property = |name: &str, value: &str| json!({ "name": format!("rpack:{name}"), "value": value });
    let mut properties = vec![property("target", &home.target.to_string())];
    properties.extend(analysis.modules.keys().map(|module| property("module", module)));
    let mut runtime = json!({
        "type": "platform", "bom-ref": "runtime", "name": "openjdk", "version": home.version.to_string(),
        "purl": format!("pkg:generic/openjdk@{}", home.version), "properties": properties,
    });
    if let Some(vendor) = home.vendor() {
        runtime["supplier"] = json!({ "name": vendor });
    }

    let in_runtime = package.shape.in_home("jre/");
    let is_carried =
        |path: &str| path.starts_with(&in_runtime) && tree::file_name(path).starts_with("jre") && path.contains(".so");
    let is_jar = |path: &str| !path.starts_with(&in_runtime) && tree::has_extension(path, &JAR_EXTENSIONS);
    let library = |(path, file): (&String, &tree::File)| {
        let file_name = tree::file_name(path);
        let (name, version) = if is_carried(path) {
            (file_name.replacen("jre", "lib", 1), None)
        } else {
            naming::from_file_name(file_name)
        };
        let mut component = json!({
            "type": "library", "bom-ref": path, "name": name, "properties": [property("path", path)],
            "hashes": [{ "alg": "SHA-256", "content": sha256::of_content(&file.content)? }],
        });
        if let Some(version) = version {
            component["version"] = version.into();
        }
        Ok(component)
    };
    let files: Vec<Value> = package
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
        Some(json!({ "type": "library", "bom-ref": purl, "group": group, "name": name, "version": version, "purl": purl }))
    });

    let components: Vec<Value> = [runtime].into_iter().chain(files).chain(artifacts).collect();
    let references: Vec<&Value> = components.iter().map(|component| &component["bom-ref"]).collect();
    let serial = uuid_of(&[&about.identifier, &about.version, &serde_json::to_string(&components)?]);
    let bill = json!({
        "bomFormat": "CycloneDX", "specVersion": "1.5", "serialNumber": serial.urn().to_string(), "version": 1,
        "metadata": {
            "component": { "type": "application", "bom-ref": "app", "name": about.name, "version": about.version },
            "tools": { "components": [{ "type": "application", "name": "rpack", "version": env!("CARGO_PKG_VERSION") }] },
            "properties": [property("comment", MARK)],
        },
        "dependencies": [{ "ref": "app", "dependsOn": references }],
        "components": components,
    });
    Ok(serde_json::to_string_pretty(&bill)? + "\n")
}
