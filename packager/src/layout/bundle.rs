//! The parts of a macOS `.app` that are not the app itself.

use anyhow::Result;
use plist::{Dictionary, Value};

use super::{Package, paths};
use crate::formats::versions;
use crate::request::naming::one_line;
use crate::request::{Association, Request};

pub const INFO: &str = "Contents/Info.plist";
pub const HOME: &str = "Contents/Resources";
pub const EXECUTABLES: &str = "Contents/MacOS";
const ICON: &str = "icon.icns";

pub fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut dictionary = Dictionary::from_iter(entries);
    dictionary.sort_keys();
    dictionary.into()
}

pub fn to_xml(value: &Value) -> Result<Vec<u8>> {
    let mut xml = Vec::new();
    value.to_writer_xml(&mut xml)?;
    xml.push(b'\n');
    Ok(xml)
}

/// Apple allows no `_`.
pub fn identifier(package: &Package<'_>) -> String {
    package.about.identifier.replace('_', "-")
}

pub fn add(package: &mut Package<'_>) -> Result<()> {
    let (about, Request { associations, url_schemes, .. }) = (package.about, package.request);
    let [major, minor, patch, _] = versions::numbers(&about.version);
    let version = format!("{major}.{minor}.{patch}");
    let list = |items: Vec<Value>| Value::Array(items);
    let mut info: Vec<(&str, Value)> = vec![
        ("CFBundleDevelopmentRegion", "en".into()),
        ("CFBundleAllowMixedLocalizations", true.into()),
        ("CFBundleExecutable", paths::decomposed(&package.launchers[0].name).into()),
        ("CFBundleIdentifier", identifier(package).into()),
        ("CFBundleInfoDictionaryVersion", "6.0".into()),
        ("CFBundleName", one_line(&about.name).into()),
        ("CFBundleDisplayName", one_line(&about.name).into()),
        ("CFBundlePackageType", "APPL".into()),
        ("CFBundleShortVersionString", version.as_str().into()),
        ("CFBundleVersion", version.into()),
        ("LSMinimumSystemVersion", "11.0".into()),
        ("NSHighResolutionCapable", true.into()),
        ("NSSupportsAutomaticGraphicsSwitching", true.into()),
        // Without it, macOS ends an app that opens a line of the sound API.
        ("NSMicrophoneUsageDescription", format!("{} wants to use the microphone.", one_line(&about.name)).into()),
    ];
    info.extend(about.copyright.as_ref().map(|text| ("NSHumanReadableCopyright", one_line(text).into())));
    if let Some(icon) = package.icon {
        package.tree.put(format!("{HOME}/{ICON}"), icon.icns()?);
        info.push(("CFBundleIconFile", ICON.into()));
    }
    if !associations.is_empty() {
        let document = |association: &Association| {
            let mime_types =
                association.mime_type.as_deref().map(|name| ("CFBundleTypeMIMETypes", list(vec![name.into()])));
            let always = [
                ("CFBundleTypeExtensions", list(vec![association.extension.as_str().into()])),
                ("CFBundleTypeName", package.describe(association).into()),
                ("CFBundleTypeRole", "Editor".into()),
                // The app is offered under "Open With", and takes no type away from another.
                ("LSHandlerRank", "Alternate".into()),
            ];
            dictionary(always.into_iter().chain(mime_types))
        };
        info.push(("CFBundleDocumentTypes", list(associations.iter().map(document).collect())));
    }
    if !url_schemes.is_empty() {
        let schemes = list(url_schemes.iter().map(|scheme| scheme.as_str().into()).collect());
        info.push((
            "CFBundleURLTypes",
            list(vec![dictionary([("CFBundleURLName", identifier(package).into()), ("CFBundleURLSchemes", schemes)])]),
        ));
    }
    package.tree.put(INFO, to_xml(&dictionary(info))?);
    Ok(())
}
