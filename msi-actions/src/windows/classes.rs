//! The keys of file types and URL schemes, which all apps share. Windows Installer deletes each value
//! that it once wrote, even if another app has written its own there since.

use std::io;

use rpack_contract::record::Record;
use windows_sys::Win32::System::Registry::{HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE};

use super::registry::{self, Value};

const CLASSES: &str = "Software\\Classes";
const COMMAND: &str = "\\shell\\open\\command";
/// What an installer writes for a scheme, each as the key below the scheme's and the value's name.
const SCHEME_VALUES: [(&str, &str); 4] = [("", ""), ("", "URL Protocol"), ("\\DefaultIcon", ""), (COMMAND, "")];

/// Whether no app has the scheme, or only the one that is installed in `home`.
pub fn is_free(scheme: &str, home: Option<&str>) -> bool {
    let is_known_in = |root| {
        let is_set = |(key, name): &(&str, &str)| registry::read(root, &format!("{CLASSES}\\{scheme}{key}"), name);
        SCHEME_VALUES.iter().any(|place| is_set(place).is_some())
    };
    if is_known_in(HKEY_LOCAL_MACHINE) {
        return false;
    }
    !is_known_in(HKEY_CURRENT_USER) || home.is_some_and(|home| is_opened_from(scheme, home))
}

fn is_opened_from(scheme: &str, home: &str) -> bool {
    let command = registry::read(HKEY_CURRENT_USER, &format!("{CLASSES}\\{scheme}{COMMAND}"), "");
    command.is_some_and(|command| points_into(&command, home))
}

fn points_into(value: &Value, home: &str) -> bool {
    value.text.to_lowercase().contains(&home.to_lowercase())
}

/// The values of other apps that the removal of the app in `home` may delete.
pub fn values_of_others(identifier: &str, schemes: &[&str], home: &str) -> Record {
    let mut saved = Record::default();
    let mut save = |key: &str, name: &str, value: Value| {
        saved.put("value", format_args!("{key}|{name}|{}|{}", value.kind, value.text));
    };
    // An msi of rpack 0.1.0 made its class, `<identifier>.<extension>`, the default of the extension.
    for class in registry::subkeys(HKEY_CURRENT_USER, CLASSES) {
        let Some(dot_extension) = class.strip_prefix(identifier).filter(|rest| rest.starts_with('.')) else { continue };
        let key = format!("{CLASSES}\\{dot_extension}");
        if let Some(default) = registry::read(HKEY_CURRENT_USER, &key, "")
            && !default.text.eq_ignore_ascii_case(&class)
        {
            save(&key, "", default);
        }
    }
    for scheme in schemes.iter().filter(|scheme| !is_opened_from(scheme, home)) {
        for (key, name) in SCHEME_VALUES {
            let key = format!("{CLASSES}\\{scheme}{key}");
            if let Some(value) = registry::read(HKEY_CURRENT_USER, &key, name)
                && !points_into(&value, home)
            {
                save(&key, name, value);
            }
        }
    }
    saved
}

/// Writes those of the saved values that are gone.
pub fn restore(saved: &Record) -> io::Result<()> {
    for line in saved.all("value") {
        if let [key, name, kind, text] = line.splitn(4, '|').collect::<Vec<_>>()[..]
            && registry::read(HKEY_CURRENT_USER, key, name).is_none()
        {
            let value = Value { kind: kind.parse().map_err(io::Error::other)?, text: text.to_owned() };
            registry::write(HKEY_CURRENT_USER, key, name, &value)?;
        }
    }
    Ok(())
}
