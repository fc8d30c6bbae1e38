//! An installer while its tables are filled, with the kinds of row that several of its parts add.

use super::database::{Database, row};
use crate::formats::common::reproducible::uuid_of;
use crate::layout::Layout;

/// The app has this one feature, and all components belong to it.
pub const FEATURE: &str = "App";
/// The key of the app home in the Directory table. In a formatted text, `[INSTALLDIR]` stands for its path.
pub const APP_HOME: &str = "INSTALLDIR";
/// This component owns the folders, the shortcuts and the app's own registry values.
pub const SETUP_COMPONENT: &str = "Setup";
/// A component with this condition is always installed.
const NO_CONDITION: &str = "";

/// These are flags of the Component table.
const KEY_PATH_IS_IN_REGISTRY: i32 = 4;
const IS_64_BIT: i32 = 256;
/// This stands for `HKEY_CURRENT_USER` in the Registry table.
const CURRENT_USER: i32 = 1;

pub struct Installer<'a> {
    pub layout: &'a Layout<'a>,
    pub database: Database,
}

/// Windows installs and removes a component as a whole, and tells by its key path whether it is there.
struct Component<'a> {
    /// This is also the key of its key path, in the File or the Registry table.
    id: &'a str,
    /// Its GUID follows from this text.
    identity: &'a str,
    folder_id: &'a str,
    attributes: i32,
    condition: &'a str,
}

/// A value in the current user's registry.
pub struct RegistryValue<'a> {
    pub key: &'a str,
    /// An empty name stands for the key's default value.
    pub name: &'a str,
    pub value: &'a str,
}

impl<'a> Installer<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        Self { layout, database: Database::default() }
    }

    /// Returns a GUID that is the same for the same `identity` in all versions of the app, and in no other app.
    pub fn guid(&self, identity: &str) -> String {
        uuid_of(&[&self.layout.about.identifier, identity]).braced().to_string().to_uppercase()
    }

    /// A property cannot be empty, and one that is not set reads as empty.
    pub fn set_property(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            row!(self.database, Property { Property: name, Value: value });
        }
    }

    /// The custom actions find an installed version by the value that this component writes.
    pub fn add_setup_component(&mut self) {
        let key = format!("Software\\{}", self.layout.about.identifier);
        let key_path = RegistryValue { key: &key, name: "InstallDir", value: &format!("[{APP_HOME}]") };
        self.add_registry_component(SETUP_COMPONENT, SETUP_COMPONENT, NO_CONDITION, key_path);
    }

    /// The component's key path is the row of the File table that has the same `id`.
    pub fn add_file_component(&mut self, id: &str, identity: &str, folder_id: &str) {
        self.add_component(Component { id, identity, folder_id, attributes: IS_64_BIT, condition: NO_CONDITION });
    }

    pub fn add_registry_component(&mut self, id: &str, identity: &str, condition: &str, key_path: RegistryValue<'_>) {
        let attributes = IS_64_BIT | KEY_PATH_IS_IN_REGISTRY;
        self.add_component(Component { id, identity, folder_id: APP_HOME, attributes, condition });
        self.add_registry_row(id, id, key_path);
    }

    pub fn add_registry_value(&mut self, component_id: &str, value: RegistryValue<'_>) {
        let row_id = format!("R{}", self.database.row_count("Registry"));
        self.add_registry_row(&row_id, component_id, value);
    }

    fn add_registry_row(&mut self, row_id: &str, component_id: &str, value: RegistryValue<'_>) {
        row!(
            self.database,
            Registry {
                Registry: row_id,
                Root: CURRENT_USER,
                Key: value.key,
                Name: value.name,
                Value: value.value,
                Component_: component_id,
            }
        );
    }

    fn add_component(&mut self, component: Component<'_>) {
        let guid = self.guid(component.identity);
        row!(
            self.database,
            Component {
                Component: component.id,
                ComponentId: guid,
                Directory_: component.folder_id,
                Attributes: component.attributes,
                Condition: component.condition,
                KeyPath: component.id,
            }
        );
        row!(self.database, FeatureComponents { Feature_: FEATURE, Component_: component.id });
    }
}

/// The tables want a name of the old 8.3 kind before each file's name. It is made up from `number`.
pub fn with_short_name(number: usize, name: &str) -> String {
    format!("R{number:07}|{name}")
}
