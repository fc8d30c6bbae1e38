//! What the installer does, in which order. The custom actions are in `msi-actions/`.

use msi::Value;

use super::Installer;
use super::database::row;

pub const LIBRARY: &[u8] = include_bytes!("../../../launchers/msi-actions.dll");
/// Its key in the Binary table.
pub const LIBRARY_KEY: &str = "Actions";

/// The old version goes first, whole, so that none of its files stays.
const STANDARD_ACTIONS: [(&str, i32); 26] = [
    ("FindRelatedProducts", 25),
    ("LaunchConditions", 100),
    ("ValidateProductID", 700),
    ("CostInitialize", 800),
    ("FileCost", 900),
    ("CostFinalize", LAST_WITH_UI),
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
/// The actions up to here run in the user's own process too.
const LAST_WITH_UI: i32 = 1000;

const IN_LIBRARY: i32 = 1;
const MAY_FAIL: i32 = 64;
/// It runs in its turn among the changes to the system, and not while they are being planned.
const DEFERRED: i32 = 1024;

/// A repair overwrites files as an upgrade does.
const OVERWRITES_FILES: &str = "(OLDER OR Installed) AND NOT REMOVE";
const REMOVES_SHARED_VALUES: &str = "OLDER OR (REMOVE AND UrlSchemes)";

struct CustomAction {
    /// Also that of its entry point.
    name: &'static str,
    flags: i32,
    condition: &'static str,
    sequence: i32,
}

const CUSTOM_ACTIONS: [CustomAction; 6] = [
    CustomAction { name: "CompareVersions", flags: 0, condition: "SAMENUMBERS", sequence: 50 },
    CustomAction { name: "FindFreeSchemes", flags: MAY_FAIL, condition: "UrlSchemes", sequence: 750 },
    CustomAction { name: "SaveEdits", flags: 0, condition: OVERWRITES_FILES, sequence: 1410 },
    CustomAction { name: "SaveOthersValues", flags: MAY_FAIL, condition: REMOVES_SHARED_VALUES, sequence: 1420 },
    CustomAction { name: "RestoreEdits", flags: DEFERRED, condition: OVERWRITES_FILES, sequence: 4010 },
    CustomAction {
        name: "RestoreOthersValues",
        flags: DEFERRED | MAY_FAIL,
        condition: REMOVES_SHARED_VALUES,
        sequence: 5010,
    },
];

impl Installer<'_> {
    pub(super) fn add_actions(&mut self) {
        for (action, sequence) in STANDARD_ACTIONS {
            row!(self.tables, InstallExecuteSequence { Action: action, Sequence: sequence });
            if sequence <= LAST_WITH_UI {
                row!(self.tables, InstallUISequence { Action: action, Sequence: sequence });
            }
        }
        row!(self.tables, InstallUISequence { Action: "ExecuteAction", Sequence: 1300 });

        row!(self.tables, Binary { Name: LIBRARY_KEY, Data: Value::Binary });
        for CustomAction { name, flags, condition, sequence } in CUSTOM_ACTIONS {
            let kind = IN_LIBRARY | flags;
            row!(self.tables, CustomAction { Action: name, Type: kind, Source: LIBRARY_KEY, Target: name });
            row!(self.tables, InstallExecuteSequence { Action: name, Condition: condition, Sequence: sequence });
        }
        let config_files: Vec<&str> = self.config_files.iter().map(String::as_str).collect();
        self.set_property("ConfigFiles", &config_files.join("|"));
        self.set_property("UrlSchemes", &self.layout.request.url_schemes.join("|"));
        self.set_property("AppIdentifier", &self.layout.about.identifier);
        self.set_property("AppVersion", &self.layout.about.version);
    }
}
