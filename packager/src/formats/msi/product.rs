//! What the installer says of the app, and which installed versions it replaces.

use anyhow::Result;
use msi::{CodePage, LanguageId, SummaryInfo, Value};
use rpack_contract::app::layout::INVENTORY;
use rpack_contract::digest::Digest;

use super::database::row;
use super::installer::{APP_HOME, FEATURE, Installer};
use crate::app::about::About;
use crate::formats::common::mark::MARK;
use crate::formats::common::reproducible::{date_time, uuid_of};
use crate::formats::common::vendor::vendor_or_unknown;
use crate::formats::descriptor::Input;
use crate::names::one_line;
use crate::ui;
use crate::versions::MsiVersion;

/// The key of the app's icon in the Icon table.
pub const ICON_KEY: &str = "app.ico";
const US_ENGLISH: u16 = 1033;

/// Returns a digest that differs whenever the installer does. Windows tells installers apart by codes made from it.
pub fn build_id(input: &Input<'_>, actions_library: &[u8]) -> Result<String> {
    let Input { layout, request, .. } = input;
    let mut digest = Digest::default();
    digest.add(env!("CARGO_PKG_VERSION")).add(actions_library);
    // The inventory has a digest of every other file.
    digest.add(layout.tree.files[INVENTORY].content.digest()?);
    digest.add(format!(
        "{:?} {:?} {:?} {:?}",
        layout.about, request.msi_version, layout.request.url_schemes, layout.config_files
    ));
    for association in &layout.request.associations {
        digest.add(&association.extension).add(layout.describe(association));
    }
    for file in layout.tree.files.values() {
        digest.add(file.modified.unwrap_or(request.timestamp).to_le_bytes());
    }
    Ok(digest.hex())
}

/// Fills in the file's summary. An msi gives several of its fields a meaning that their names do not tell.
pub fn describe(summary: &mut SummaryInfo, about: &About, build_id: &str, timestamp: u32) {
    const WINDOWS_INSTALLER_5: i32 = 500;
    const FILES_ARE_COMPRESSED: i32 = 2;
    const NEEDS_NO_ELEVATION: i32 = 8;
    // Windows reads the summary in a legacy code page only.
    let in_ascii = |text: &str| one_line(text).replace(|letter: char| !letter.is_ascii(), "?");
    summary.set_codepage(CodePage::Windows1252);
    summary.set_subject(in_ascii(&about.name));
    summary.set_author(in_ascii(&vendor_or_unknown(about)));
    summary.set_creating_application(MARK);
    summary.set_arch("x64");
    summary.set_languages(&[LanguageId::from_id(US_ENGLISH)]);
    summary.set_uuid(uuid_of(&["package", build_id]));
    summary.set_creation_time(date_time(timestamp).into());
    summary.set_page_count(WINDOWS_INSTALLER_5);
    summary.set_word_count(FILES_ARE_COMPRESSED | NEEDS_NO_ELEVATION);
}

/// `given_version` is the value of `--msi-version`.
pub fn add(installer: &mut Installer<'_>, build_id: &str, given_version: Option<MsiVersion>) {
    let about = installer.layout.about;
    let version = given_version.unwrap_or_else(|| version_for(&about.version)).to_string();
    installer.set_property("ProductCode", &installer.guid(build_id));
    installer.set_property("ProductName", &one_line(&about.name));
    installer.set_property("ProductVersion", &version);
    installer.set_property("ProductLanguage", &US_ENGLISH.to_string());
    installer.set_property("Manufacturer", &vendor_or_unknown(about));
    // The properties that begin with ARP are for Windows's list of installed apps.
    installer.set_property("ARPCOMMENTS", &about.summary());
    installer.set_property("ARPNOMODIFY", "1");
    if installer.layout.icon.is_some() {
        row!(installer.database, Icon { Name: ICON_KEY, Data: Value::Binary });
        installer.set_property("ARPPRODUCTICON", ICON_KEY);
    }
    add_feature(installer);
    add_upgrade_rules(installer, &version);
}

fn version_for(app_version: &str) -> MsiVersion {
    if let Some(version) = MsiVersion::exactly(app_version) {
        return version;
    }
    let version = MsiVersion::nearest(app_version);
    ui::warn(format_args!(
        "{app_version} is too large for an msi's version, which will be {version}; --msi-version sets it"
    ));
    version
}

fn add_feature(installer: &mut Installer<'_>) {
    const SHOWN_FIRST: i32 = 1;
    const INSTALLED_BY_DEFAULT: i32 = 1;
    const COPIED_TO_LOCAL_DISK: i32 = 0;
    row!(
        installer.database,
        Feature {
            Feature: FEATURE,
            Display: SHOWN_FIRST,
            Level: INSTALLED_BY_DEFAULT,
            Directory_: APP_HOME,
            Attributes: COPIED_TO_LOCAL_DISK,
        }
    );
}

/// Each row of the Upgrade table sets its property if a version in its range is installed.
fn add_upgrade_rules(installer: &mut Installer<'_>, version: &str) {
    const ONLY_DETECT: i32 = 2;
    const MIN_INCLUSIVE: i32 = 256;
    const MAX_INCLUSIVE: i32 = 512;
    let upgrade_code = installer.guid("upgrade");
    let code = upgrade_code.as_str();
    installer.set_property("UpgradeCode", code);
    // Windows decides which files to copy while the old version is still there. Without the `a`,
    // it would skip each whose version has not risen, and the old version's removal would delete it.
    installer.set_property("REINSTALLMODE", "amus");
    installer.set_property("SecureCustomProperties", "OLDER;NEWER;SAMENUMBERS");

    // Naming the one feature removes as much as ALL does. It tells an msi of rpack 0.1.0 under
    // Wine, which does not set UPGRADINGPRODUCTCODE, that this is no real removal.
    row!(
        installer.database,
        Upgrade {
            UpgradeCode: code,
            VersionMax: version,
            Attributes: MAX_INCLUSIVE,
            Remove: FEATURE,
            ActionProperty: "OLDER",
        }
    );
    row!(
        installer.database,
        Upgrade { UpgradeCode: code, VersionMin: version, Attributes: ONLY_DETECT, ActionProperty: "NEWER" }
    );
    // A custom action then compares the app's own versions, and may set NEWER.
    row!(
        installer.database,
        Upgrade {
            UpgradeCode: code,
            VersionMin: version,
            VersionMax: version,
            Attributes: ONLY_DETECT | MIN_INCLUSIVE | MAX_INCLUSIVE,
            ActionProperty: "SAMENUMBERS",
        }
    );
    let refusal = "A newer version of [ProductName] is already installed.";
    row!(installer.database, LaunchCondition { Condition: "NOT NEWER", Description: refusal });
}
