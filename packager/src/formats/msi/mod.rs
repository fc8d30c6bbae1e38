//! `msi`: an install for one user, in `%LOCALAPPDATA%\Programs`, that needs no administrator.
//! Every build replaces an installed one of the same identifier, unless that is newer.

mod actions;
mod associations;
mod cabinets;
mod database;
mod file_version;
mod files;
mod storage;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use msi::{CodePage, LanguageId, SummaryInfo, Value};
use rpack_contract::app::layout::INVENTORY;
use rpack_contract::digest::Digest;

use cabinets::Member;
use database::{Database, row};
use storage::Storage;

use super::common::compression::is_compressed;
use super::common::mark::{ExistingFile, MARK};
use super::common::reproducible::{date_time, uuid_of};
use super::common::vendor::vendor_or_unknown;
use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use crate::error::fail;
use crate::layout::Layout;
use crate::names::{file_name, one_line};
use crate::request::FormatRequest;
use crate::sign::command;
use crate::target::Os;
use crate::ui;
use crate::versions::MsiVersion;

const FEATURE: &str = "App";
const HOME: &str = "INSTALLDIR";
/// The component that owns the folders, the shortcuts and the app's own registry values.
const SETUP: &str = "Setup";
const ICON: &str = "app.ico";
const US_ENGLISH: u16 = 1033;
const CURRENT_USER: i32 = 1;
const IS_64_BIT: i32 = 256;

struct Installer<'a> {
    layout: &'a Layout<'a>,
    request: &'a FormatRequest,
    config_files: BTreeSet<String>,
    tables: Database,
    /// Differs whenever the installer does.
    build: String,
}

pub const FORMAT: Format = Format {
    name: "msi",
    systems: &[Os::Windows],
    is_solid: false,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.msi", file_stem(about, target)),
        is_program: false,
        write,
        is_made_by_rpack,
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let request = input.request;
    if layout.tree.size() >= 2 << 30 {
        fail!("the app has {}, and an msi holds at most 2 GiB", ui::megabytes(layout.tree.size()); "ship it as zip");
    }
    let mut files: Vec<_> = layout.tree.files.iter().collect();
    files.sort_by_key(|(path, _)| is_compressed(path));
    let members: Vec<_> = files
        .into_iter()
        .enumerate()
        .map(|(index, (path, file))| Member { id: format!("F{index}"), path, file })
        .collect();

    let mut installer = Installer::new(input)?;
    installer.add_product();
    installer.add_actions();
    installer.add_setup_component();
    installer.add_shortcuts();
    installer.add_associations();
    installer.add_files(&members)?;
    let cabinets = cabinets::write(&members, &path.with_file_name(""), request.timestamp, &input.progress_bar(path))?;
    for (disk, (last_file, _)) in (1..).zip(&cabinets) {
        let stream = format!("#files{disk}.cab");
        row!(installer.tables, Media { DiskId: disk, LastSequence: *last_file as i32, Cabinet: stream });
    }

    let mut storage = Storage::create(path, |summary| installer.describe(summary))?;
    storage.add_tables(&installer.tables.into_tables()?)?;
    storage.add_stream(&format!("Binary.{}", actions::LIBRARY_KEY), actions_library(input)?.as_slice())?;
    if let Some(icon) = layout.icon {
        storage.add_stream(&format!("Icon.{ICON}"), icon.ico()?.as_slice())?;
    }
    for (disk, (_, cabinet)) in (1..).zip(cabinets) {
        storage.add_stream(&format!("files{disk}.cab"), cabinet)?;
    }
    storage.finish()?;
    if !input.signing.command.is_empty() {
        command::sign_path(&input.signing.command, path)?;
    }
    Ok(())
}

/// The mark is the name of the application that made the installer.
fn is_made_by_rpack(file: &mut ExistingFile) -> Result<bool> {
    const MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";
    if !file.head().starts_with(MAGIC) {
        return Ok(false);
    }
    Ok(msi::Package::open(file.reader()?)?.summary_info().creating_application() == Some(MARK))
}

/// A policy that allows only signed code holds for an installer's DLL too.
fn actions_library(input: &Input<'_>) -> Result<Vec<u8>> {
    let signer = &input.signing.command;
    if signer.is_empty() {
        return Ok(actions::LIBRARY.to_vec());
    }
    command::sign_content(signer, "msi-actions.dll", &actions::LIBRARY.into())
}

/// A name as the tables want it, with a made-up one of the old 8.3 kind before it.
fn with_short_name(number: usize, name: &str) -> String {
    format!("R{number:07}|{name}")
}

impl<'a> Installer<'a> {
    fn new(input: &Input<'a>) -> Result<Self> {
        let layout = input.layout;
        let request = input.request;
        let config_files = layout.config_files.clone();
        let mut build = Digest::default();
        build.add(env!("CARGO_PKG_VERSION")).add(actions::LIBRARY);
        build.add(layout.tree.files[INVENTORY].content.digest()?);
        build.add(format!(
            "{:?} {:?} {:?} {config_files:?}",
            layout.about, request.msi_version, layout.request.url_schemes
        ));
        for association in &layout.request.associations {
            build.add(&association.extension).add(layout.describe(association));
        }
        for file in layout.tree.files.values() {
            build.add(file.modified.unwrap_or(request.timestamp).to_le_bytes());
        }
        Ok(Self { layout, request, config_files, tables: Database::default(), build: build.hex() })
    }

    fn guid(&self, purpose: &str) -> String {
        uuid_of(&[&self.layout.about.identifier, purpose]).braced().to_string().to_uppercase()
    }

    fn describe(&self, summary: &mut SummaryInfo) {
        const COMPRESSED: i32 = 2;
        const NO_ELEVATION: i32 = 8;
        // Windows reads the summary in a legacy code page only.
        let plain = |text: &str| one_line(text).replace(|letter: char| !letter.is_ascii(), "?");
        summary.set_codepage(CodePage::Windows1252);
        summary.set_subject(plain(&self.layout.about.name));
        summary.set_author(plain(&vendor_or_unknown(self.layout.about)));
        summary.set_creating_application(MARK);
        summary.set_arch("x64");
        summary.set_languages(&[LanguageId::from_id(US_ENGLISH)]);
        summary.set_uuid(uuid_of(&["package", &self.build]));
        summary.set_creation_time(date_time(self.request.timestamp).into());
        summary.set_page_count(500); // The least version of Windows Installer.
        summary.set_word_count(COMPRESSED | NO_ELEVATION);
    }

    /// A property cannot be empty, and one that is not set reads as empty.
    fn set_property(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            row!(self.tables, Property { Property: name, Value: value });
        }
    }

    fn product_version(&self) -> String {
        let app_version = &self.layout.about.version;
        if let Some(version) = self.request.msi_version.or_else(|| MsiVersion::exactly(app_version)) {
            return version.to_string();
        }
        let version = MsiVersion::nearest(app_version);
        ui::warn(format_args!(
            "{app_version} is too large for an msi's version, which will be {version}; --msi-version sets it"
        ));
        version.to_string()
    }

    fn add_product(&mut self) {
        let (about, version) = (self.layout.about, self.product_version());
        self.set_property("ProductCode", &self.guid(&self.build));
        self.set_property("ProductName", &one_line(&about.name));
        self.set_property("ProductVersion", &version);
        self.set_property("ProductLanguage", &US_ENGLISH.to_string());
        self.set_property("Manufacturer", &vendor_or_unknown(self.layout.about));
        self.set_property("ARPCOMMENTS", &about.summary());
        self.set_property("ARPNOMODIFY", "1");
        if self.layout.icon.is_some() {
            row!(self.tables, Icon { Name: ICON, Data: Value::Binary });
            self.set_property("ARPPRODUCTICON", ICON);
        }
        row!(self.tables, Feature { Feature: FEATURE, Display: 1, Level: 1, Directory_: HOME, Attributes: 0 });
        self.add_upgrade_rules(&version);
    }

    fn add_upgrade_rules(&mut self, version: &str) {
        const ONLY_DETECT: i32 = 2;
        const MIN_INCLUSIVE: i32 = 256;
        const MAX_INCLUSIVE: i32 = 512;
        let code = &self.guid("upgrade")[..];
        self.set_property("UpgradeCode", code);
        // Windows decides which files to copy while the old version is still there. Without the `a`,
        // it would skip each whose version has not risen, and the old version's removal would delete it.
        self.set_property("REINSTALLMODE", "amus");
        self.set_property("SecureCustomProperties", "OLDER;NEWER;SAMENUMBERS");

        // Naming the one feature removes as much as ALL does. It tells an msi of rpack 0.1.0 under
        // Wine, which does not set UPGRADINGPRODUCTCODE, that this is no real removal.
        row!(
            self.tables,
            Upgrade {
                UpgradeCode: code,
                VersionMax: version,
                Attributes: MAX_INCLUSIVE,
                Remove: FEATURE,
                ActionProperty: "OLDER",
            }
        );
        row!(
            self.tables,
            Upgrade { UpgradeCode: code, VersionMin: version, Attributes: ONLY_DETECT, ActionProperty: "NEWER" }
        );
        // A custom action then compares the app's own versions, and may set NEWER.
        row!(
            self.tables,
            Upgrade {
                UpgradeCode: code,
                VersionMin: version,
                VersionMax: version,
                Attributes: ONLY_DETECT | MIN_INCLUSIVE | MAX_INCLUSIVE,
                ActionProperty: "SAMENUMBERS",
            }
        );
        let refusal = "A newer version of [ProductName] is already installed.";
        row!(self.tables, LaunchCondition { Condition: "NOT NEWER", Description: refusal });
    }

    /// Its key path is the row of the File table that has the same id.
    fn add_file_component(&mut self, id: &str, purpose: &str, folder: &str) {
        self.add_component(id, purpose, folder, IS_64_BIT, "");
    }

    /// Its key path is the row of the Registry table that has the same id.
    fn add_registry_component(&mut self, id: &str, purpose: &str, condition: &str) {
        const REGISTRY_KEY_PATH: i32 = 4;
        self.add_component(id, purpose, HOME, IS_64_BIT | REGISTRY_KEY_PATH, condition);
    }

    fn add_component(&mut self, id: &str, purpose: &str, folder: &str, attributes: i32, condition: &str) {
        let guid = self.guid(purpose);
        row!(
            self.tables,
            Component {
                Component: id,
                ComponentId: guid,
                Directory_: folder,
                Attributes: attributes,
                Condition: condition,
                KeyPath: id,
            }
        );
        row!(self.tables, FeatureComponents { Feature_: FEATURE, Component_: id });
    }

    fn add_shortcuts(&mut self) {
        let layout = self.layout;
        let description: String = layout.about.summary().chars().take(120).collect();
        for (number, launcher) in layout.launchers.iter().enumerate() {
            if number > 0 && !launcher.gui {
                continue;
            }
            // The column for the target is short, and a property has room for any name.
            let id = format!("S{number}");
            self.set_property(&id, &launcher.path);
            row!(
                self.tables,
                Shortcut {
                    Shortcut: id.as_str(),
                    Directory_: "ProgramMenuFolder",
                    Name: with_short_name(number, &file_name(&launcher.title, Os::Windows)),
                    Component_: SETUP,
                    Target: format!("[{HOME}][{id}]"),
                    Description: description.as_str(),
                    WkDir: HOME,
                }
            );
        }
        if layout.launchers.iter().any(|launcher| !launcher.gui) {
            // `=` sets it on install and `-` takes it out on removal; `[~]` is what was there.
            let value = format!("[~];[{HOME}]");
            row!(self.tables, Environment { Environment: "Path", Name: "=-PATH", Value: value, Component_: SETUP });
        }
    }
}
