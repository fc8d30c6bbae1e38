//! `msi`: an install for one user, in `%LOCALAPPDATA%\Programs`, that needs no administrator.
//! Every build replaces an installed one of the same identifier, unless that is newer.

mod cabinets;
mod database;

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use msi::{CodePage, LanguageId, PackageType, Value};

use cabinets::Member;
use database::{Database, literal, row};

use super::{MARK, date_time, is_compressed, progress, uuid_of, versions};
use crate::error::fail;
use crate::layout::{Package, inventory};
use crate::request::naming::{file_name, one_line};
use crate::sign::command;
use crate::target::Os;
use crate::{tree, ui};

const FEATURE: &str = "App";
const HOME: &str = "INSTALLDIR";
/// Owns all that is not a file.
const SETUP: &str = "Setup";
const ICON: &str = "app.ico";
const US_ENGLISH: u16 = 1033;
const CURRENT_USER: i32 = 1;

const REGISTRY_KEY_PATH: i32 = 4;
const PERMANENT: i32 = 16;
const IS_64_BIT: i32 = 256;
const ON_REMOVAL: i32 = 2;

/// The old version goes first, whole, so that no rule about file versions can keep a stale file.
const ACTIONS: [(&str, i32); 26] = [
    ("FindRelatedProducts", 25),
    ("LaunchConditions", 100),
    ("ValidateProductID", 700),
    ("CostInitialize", 800),
    ("FileCost", 900),
    ("CostFinalize", 1000),
    ("InstallValidate", 1400),
    ("InstallInitialize", 1500),
    ("RemoveExistingProducts", 1501),
    ("ProcessComponents", 1600),
    ("UnpublishFeatures", 1800),
    ("RemoveRegistryValues", 2600),
    ("RemoveShortcuts", 3200),
    ("RemoveEnvironmentStrings", 3300),
    ("RemoveFiles", 3500),
    ("RemoveFolders", 3600),
    ("CreateFolders", 3700),
    ("InstallFiles", 4000),
    ("CreateShortcuts", 4500),
    ("WriteRegistryValues", 5000),
    ("WriteEnvironmentStrings", 5200),
    ("RegisterUser", 6000),
    ("RegisterProduct", 6100),
    ("PublishFeatures", 6300),
    ("PublishProduct", 6400),
    ("InstallFinalize", 6600),
];

struct Installer<'a> {
    package: &'a Package<'a>,
    tables: Database,
    /// Differs whenever the installer does.
    build: String,
}

pub fn write(package: &Package<'_>, path: &Path) -> Result<()> {
    let request = package.request;
    if package.tree.size() >= 2 << 30 {
        fail!("the app has {}, and an msi holds at most 2 GiB", ui::megabytes(package.tree.size()); "ship it as zip");
    }
    let mut files: Vec<_> = package.tree.files.iter().collect();
    files.sort_by_key(|(path, _)| is_compressed(path));
    let members: Vec<_> = files
        .into_iter()
        .enumerate()
        .map(|(index, (path, file))| Member { id: format!("F{index}"), path, file })
        .collect();
    let cabinets = cabinets::write(&members, &path.with_file_name(""), request.timestamp, &progress(package, path))?;

    let associations: Vec<_> = request
        .associations
        .iter()
        .map(|association| (&association.extension, package.describe(association)))
        .collect();
    let contents = package.tree.files[inventory::PATH].content.digest()?;
    let build =
        format!("{contents} {:?} {:?} {associations:?} {:?}", package.about, request.msi_version, request.url_schemes);
    let mut installer = Installer { package, tables: Database::default(), build };
    installer.add_product();
    installer.add_files(&members);
    installer.add_shortcuts();
    installer.add_associations();
    for (disk, (last_file, _)) in (1..).zip(&cabinets) {
        row!(installer.tables, "Media", disk, *last_file as i32, "", format!("#files{disk}.cab"));
    }

    let mut msi = msi::Package::create(PackageType::Installer, tempfile::tempfile_in(path.with_file_name(""))?)?;
    installer.describe(&mut msi);
    installer.tables.write_into(&mut msi)?;
    if let Some(icon) = package.icon {
        msi.write_stream(&format!("Icon.{ICON}"))?.write_all(&icon.ico()?)?;
    }
    for (disk, (_, cabinet)) in (1..).zip(cabinets) {
        io::copy(
            &mut io::BufReader::with_capacity(1 << 20, cabinet),
            &mut msi.write_stream(&format!("files{disk}.cab"))?,
        )?;
    }
    database::save_in_order(msi.into_inner()?, path)?;
    if !request.sign_command.is_empty() {
        command::sign_path(&request.sign_command, path)?;
    }
    Ok(())
}

/// A name as the tables want it, with a made-up one of the old 8.3 kind before it.
fn with_short_name(number: usize, name: &str) -> String {
    format!("R{number:07}|{name}")
}

impl Installer<'_> {
    fn guid(&self, purpose: &str) -> String {
        uuid_of(&[&self.package.about.identifier, purpose]).braced().to_string().to_uppercase()
    }

    fn vendor(&self) -> String {
        Some(one_line(self.package.about.vendor.as_deref().unwrap_or_default()))
            .filter(|vendor| !vendor.is_empty())
            .unwrap_or_else(|| "Unknown".into())
    }

    fn describe(&self, msi: &mut msi::Package<std::fs::File>) {
        const COMPRESSED: i32 = 2;
        const NO_ELEVATION: i32 = 8;
        let about = self.package.about;
        let is_ascii = self.build.is_ascii() && self.package.tree.files.keys().all(|path| path.is_ascii());
        msi.set_database_codepage(if is_ascii { CodePage::Windows1252 } else { CodePage::Utf8 });
        // Windows reads the summary in a legacy code page only.
        let plain = |text: &str| one_line(text).replace(|letter: char| !letter.is_ascii(), "?");
        let summary = msi.summary_info_mut();
        summary.set_codepage(CodePage::Windows1252);
        summary.set_subject(plain(&about.name));
        summary.set_author(plain(&self.vendor()));
        summary.set_creating_application(MARK);
        summary.set_arch("x64");
        summary.set_languages(&[LanguageId::from_id(US_ENGLISH)]);
        summary.set_uuid(uuid_of(&["package", &self.build]));
        summary.set_creation_time(date_time(self.package.request.timestamp).into());
        summary.set_page_count(500); // The least version of Windows Installer.
        summary.set_word_count(COMPRESSED | NO_ELEVATION);
    }

    fn add_product(&mut self) {
        const ONLY_DETECT: i32 = 2;
        const MAX_INCLUSIVE: i32 = 512;
        let (request, about) = (self.package.request, self.package.about);
        let (version, fits) =
            request.msi_version.map_or_else(|| versions::for_msi(&about.version), |given| (given, true));
        let version = version.map(|number| number.to_string()).join(".");
        if !fits {
            ui::warn(format_args!(
                "{} is too large for an msi's version, which will be {version}; --msi-version sets it",
                about.version
            ));
        }
        let upgrade_code = self.guid("upgrade");
        let properties = [
            ("ProductCode", self.guid(&self.build)),
            ("UpgradeCode", upgrade_code.clone()),
            ("ProductName", one_line(&about.name)),
            ("ProductVersion", version.clone()),
            ("ProductLanguage", US_ENGLISH.to_string()),
            ("Manufacturer", self.vendor()),
            ("ARPCOMMENTS", about.summary()),
            ("ARPNOMODIFY", "1".into()),
            ("SecureCustomProperties", "OLDER;NEWER".into()),
        ];
        let tables = &mut self.tables;
        for (name, value) in properties {
            row!(tables, "Property", name, value);
        }
        if self.package.icon.is_some() {
            row!(tables, "Icon", ICON, Value::Binary);
            row!(tables, "Property", "ARPPRODUCTICON", ICON);
        }
        // Naming the one feature removes as much as ALL does, and tells Wine, which does not set
        // UPGRADINGPRODUCTCODE, that this is no real removal.
        row!(tables, "Upgrade", upgrade_code.as_str(), "", version.as_str(), "", MAX_INCLUSIVE, FEATURE, "OLDER");
        row!(tables, "Upgrade", upgrade_code, version, "", "", ONLY_DETECT, "", "NEWER");
        row!(tables, "LaunchCondition", "NOT NEWER", "A newer version of [ProductName] is already installed.");
        row!(tables, "Feature", FEATURE, "", "", "", 1, 1, HOME, 0);
        for (action, sequence) in ACTIONS {
            row!(tables, "InstallExecuteSequence", action, "", sequence);
            if sequence <= 1000 {
                row!(tables, "InstallUISequence", action, "", sequence);
            }
        }
        row!(tables, "InstallUISequence", "ExecuteAction", "", 1300);
    }

    /// A permanent one is installed only the first time, and no upgrade touches it.
    fn add_component(&mut self, id: &str, purpose: &str, folder: &str, attributes: i32) {
        let (guid, condition) =
            if attributes == PERMANENT { (String::new(), "NOT OLDER") } else { (self.guid(purpose), "") };
        row!(self.tables, "Component", id, guid, folder, attributes | IS_64_BIT, condition, id);
        row!(self.tables, "FeatureComponents", FEATURE, id);
    }

    fn add_files(&mut self, members: &[Member<'_>]) {
        const VITAL: i32 = 512;
        let (package, identifier) = (self.package, &self.package.about.identifier);
        self.add_component(SETUP, SETUP, HOME, REGISTRY_KEY_PATH);
        let tables = &mut self.tables;
        row!(
            tables,
            "Registry",
            SETUP,
            CURRENT_USER,
            format!("Software\\{identifier}"),
            "InstallDir",
            format!("[{HOME}]"),
            SETUP
        );
        row!(tables, "Directory", "TARGETDIR", "", "SourceDir");
        row!(tables, "Directory", "LocalAppDataFolder", "TARGETDIR", ".");
        row!(tables, "Directory", "ProgramMenuFolder", "TARGETDIR", ".");
        row!(tables, "Directory", "Programs", "LocalAppDataFolder", "Programs");
        row!(tables, "Directory", HOME, "Programs", with_short_name(0, &package.shape.name));

        let mut folder_ids = HashMap::from([("", HOME.to_owned())]);
        for (number, folder) in (1..).zip(package.tree.folders()) {
            let id = format!("D{number}");
            row!(
                tables,
                "Directory",
                id.as_str(),
                folder_ids[tree::parent(folder)].as_str(),
                with_short_name(number, tree::file_name(folder))
            );
            row!(tables, "CreateFolder", id.as_str(), SETUP);
            row!(tables, "RemoveFile", id.as_str(), SETUP, "", id.as_str(), ON_REMOVAL);
            folder_ids.insert(folder, id);
        }
        row!(tables, "CreateFolder", HOME, SETUP);
        row!(tables, "RemoveFile", HOME, SETUP, "", HOME, ON_REMOVAL);

        // An options file must outlive an upgrade, so it is permanent. A row of its own removes it,
        // from a folder that is only set for a real removal.
        const SET_PROPERTY: i32 = 51;
        row!(tables, "CustomAction", "RemoveOptions", SET_PROPERTY, "OPTIONSDIR", format!("[{HOME}]"));
        row!(tables, "InstallExecuteSequence", "RemoveOptions", "REMOVE=\"ALL\" AND NOT UPGRADINGPRODUCTCODE", 1450);
        for (sequence, Member { id, path, file }) in (1..).zip(members) {
            let name = with_short_name(folder_ids.len() + sequence, tree::file_name(path));
            let is_options_file =
                package.launchers.iter().any(|launcher| launcher.settings.options_file_name() == *path);
            self.add_component(
                id,
                &format!("file {path}"),
                &folder_ids[tree::parent(path)],
                if is_options_file { PERMANENT } else { 0 },
            );
            if is_options_file {
                row!(self.tables, "RemoveFile", id.as_str(), SETUP, name.as_str(), "OPTIONSDIR", ON_REMOVAL);
            }
            row!(
                self.tables,
                "File",
                id.as_str(),
                id.as_str(),
                name,
                file.content.size() as i32,
                "",
                "",
                VITAL,
                sequence as i32
            );
        }
    }

    fn add_shortcuts(&mut self) {
        let package = self.package;
        for (number, launcher) in
            package.launchers.iter().enumerate().filter(|(number, launcher)| *number == 0 || launcher.gui)
        {
            let (id, name) = (format!("S{number}"), with_short_name(number, &file_name(&launcher.title, Os::Windows)));
            // The column for the target is short, and a property has room for any name.
            row!(self.tables, "Property", id.as_str(), launcher.path.as_str());
            let description: String = package.about.summary().chars().take(120).collect();
            row!(
                self.tables,
                "Shortcut",
                id.as_str(),
                "ProgramMenuFolder",
                name,
                SETUP,
                format!("[{HOME}][{id}]"),
                "",
                description
            );
        }
        if package.launchers.iter().any(|launcher| !launcher.gui) {
            // `=` sets it on install and `-` takes it out on removal; `[~]` is what was there.
            row!(self.tables, "Environment", "Path", "=-PATH", format!("[~];[{HOME}]"), SETUP);
        }
    }

    fn add_associations(&mut self) {
        let package = self.package;
        let program = format!("\"[{HOME}]{}\"", literal(&package.launchers[0].path));
        let mut values: Vec<(String, String, String)> = Vec::new();
        let mut add_opener = |class: &str, description: String| {
            // A leading `#` would make the value a number.
            values.push((
                class.to_owned(),
                String::new(),
                if description.starts_with('#') { "#" } else { "" }.to_owned() + &literal(&description),
            ));
            values.push((format!("{class}\\DefaultIcon"), String::new(), format!("{program},0")));
            values.push((format!("{class}\\shell\\open\\command"), String::new(), format!("{program} \"%1\"")));
        };
        let class_of = |extension: &str| format!("{}.{extension}", package.about.identifier);
        for association in &package.request.associations {
            add_opener(&class_of(&association.extension), package.describe(association));
        }
        for scheme in &package.request.url_schemes {
            add_opener(scheme, format!("URL:{scheme}"));
        }
        for extension in package.request.associations.iter().map(|association| &association.extension) {
            values.push((format!(".{extension}"), String::new(), class_of(extension)));
            values.push((format!(".{extension}\\OpenWithProgids"), class_of(extension), String::new()));
        }
        values.extend(
            package.request.url_schemes.iter().map(|scheme| (scheme.clone(), "URL Protocol".to_owned(), String::new())),
        );
        for (number, (key, name, value)) in values.into_iter().enumerate() {
            row!(
                self.tables,
                "Registry",
                format!("R{number}"),
                CURRENT_USER,
                format!("Software\\Classes\\{key}"),
                name,
                value,
                SETUP
            );
        }
    }
}
