//! Says what the installer does, and in which order. The custom actions are in `msi-actions/`.

use msi::Value;

use super::database::row;
use super::installer::Installer;

/// The DLL that holds the custom actions.
pub const LIBRARY: &[u8] = include_bytes!("../../../launchers/msi-actions.dll");
/// The DLL's key in the Binary table.
pub const LIBRARY_KEY: &str = "Actions";

/// Each action has its sequence number, by which Windows orders them.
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
/// At this point the user's process hands over to the one that changes the system.
const EXECUTE_ACTION: i32 = 1300;

/// These are the flags in the type of a custom action.
const IN_LIBRARY: i32 = 1;
const NO_FLAGS: i32 = 0;
const MAY_FAIL: i32 = 64;
/// Such an action runs in its turn among the changes to the system, and not while they are being planned.
const DEFERRED: i32 = 1024;

/// A repair overwrites files as an upgrade does.
const OVERWRITES_FILES: &str = "(OLDER OR Installed) AND NOT REMOVE";
const REMOVES_SHARED_VALUES: &str = "OLDER OR (REMOVE AND UrlSchemes)";

struct CustomAction {
    /// This is also the name of its function in the DLL.
    name: &'static str,
    flags: i32,
    condition: &'static str,
    sequence: i32,
}

const CUSTOM_ACTIONS: [CustomAction; 6] = [
    CustomAction { name: "CompareVersions", flags: NO_FLAGS, condition: "SAMENUMBERS", sequence: 50 },
    CustomAction { name: "FindFreeSchemes", flags: MAY_FAIL, condition: "UrlSchemes", sequence: 750 },
    CustomAction { name: "SaveEdits", flags: NO_FLAGS, condition: OVERWRITES_FILES, sequence: 1410 },
    CustomAction { name: "SaveOthersValues", flags: MAY_FAIL, condition: REMOVES_SHARED_VALUES, sequence: 1420 },
    CustomAction { name: "RestoreEdits", flags: DEFERRED, condition: OVERWRITES_FILES, sequence: 4010 },
    CustomAction {
        name: "RestoreOthersValues",
        flags: DEFERRED | MAY_FAIL,
        condition: REMOVES_SHARED_VALUES,
        sequence: 5010,
    },
];

pub fn add(installer: &mut Installer<'_>) {
    let database = &mut installer.database;
    for (action, sequence) in STANDARD_ACTIONS {
        row!(database, InstallExecuteSequence { Action: action, Sequence: sequence });
        if sequence <= LAST_WITH_UI {
            row!(database, InstallUISequence { Action: action, Sequence: sequence });
        }
    }
    row!(database, InstallUISequence { Action: "ExecuteAction", Sequence: EXECUTE_ACTION });

    row!(database, Binary { Name: LIBRARY_KEY, Data: Value::Binary });
    for CustomAction { name, flags, condition, sequence } in CUSTOM_ACTIONS {
        row!(database, CustomAction { Action: name, Type: IN_LIBRARY | flags, Source: LIBRARY_KEY, Target: name });
        row!(database, InstallExecuteSequence { Action: name, Condition: condition, Sequence: sequence });
    }
    set_inputs_of_custom_actions(installer);
}

/// The items of a list have `|` between them, which no Windows path can hold.
fn set_inputs_of_custom_actions(installer: &mut Installer<'_>) {
    let layout = installer.layout;
    let config_files: Vec<&str> = layout.config_files.iter().map(String::as_str).collect();
    installer.set_property("ConfigFiles", &config_files.join("|"));
    installer.set_property("UrlSchemes", &layout.request.url_schemes.join("|"));
    installer.set_property("AppIdentifier", &layout.about.identifier);
    installer.set_property("AppVersion", &layout.about.version);
}
