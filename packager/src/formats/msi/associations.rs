//! Offers the app for its file types and links, under "Open with" and in Windows's "Default apps".
//! The choice of a default is the user's.

use super::database::{literal, row};
use super::{CURRENT_USER, HOME, Installer, SETUP};
use crate::names::one_line;

/// These belong to the browser, the mail program and their like, even where none is installed yet.
const COMMON_SCHEMES: [&str; 12] =
    ["callto", "file", "ftp", "ftps", "http", "https", "ldap", "mailto", "news", "sms", "tel", "webcal"];
const CLASSES: &str = "Software\\Classes";

impl Installer<'_> {
    pub(super) fn add_associations(&mut self) {
        let (layout, identifier) = (self.layout, &self.layout.about.identifier);
        let (associations, schemes) = (&layout.request.associations, &layout.request.url_schemes);
        if associations.is_empty() && schemes.is_empty() {
            return;
        }
        let capabilities = format!("Software\\{identifier}\\Capabilities");
        self.add_value(SETUP, "Software\\RegisteredApplications", identifier, &capabilities);
        self.add_value(SETUP, &capabilities, "ApplicationName", &text(&one_line(&layout.about.name)));
        self.add_value(SETUP, &capabilities, "ApplicationDescription", &text(&layout.about.summary()));

        for association in associations {
            let extension = format!(".{}", association.extension);
            let class = format!("{identifier}{extension}");
            self.add_class(SETUP, &class, &layout.describe(association));
            self.add_value(SETUP, &format!("{CLASSES}\\{extension}\\OpenWithProgids"), &class, "");
            self.add_value(SETUP, &format!("{capabilities}\\FileAssociations"), &extension, &class);
        }
        for (number, scheme) in schemes.iter().enumerate() {
            let class = format!("{identifier}.url.{scheme}");
            self.add_class(SETUP, &class, &format!("URL:{scheme}"));
            self.add_value(SETUP, &format!("{capabilities}\\URLAssociations"), scheme, &class);
            if !COMMON_SCHEMES.contains(&scheme.as_str()) && !schemes[..number].contains(scheme) {
                self.define_scheme(&format!("Scheme{number}"), scheme);
            }
        }
    }

    /// Links work only once their scheme has a key of its own. It is written if no other app has done so.
    fn define_scheme(&mut self, component: &str, scheme: &str) {
        self.add_registry_component(component, &format!("scheme {scheme}"), &format!("FreeSchemes >< \"|{scheme}|\""));
        let key = format!("{CLASSES}\\{scheme}");
        row!(
            self.tables,
            Registry { Registry: component, Root: CURRENT_USER, Key: key, Name: "URL Protocol", Component_: component }
        );
        self.add_class(component, scheme, &format!("URL:{scheme}"));
    }

    /// A class says how to open something.
    fn add_class(&mut self, component: &str, class: &str, description: &str) {
        let key = format!("{CLASSES}\\{class}");
        let program = format!("\"[{HOME}]{}\"", literal(&self.layout.launchers[0].path));
        self.add_value(component, &key, "", &text(description));
        self.add_value(component, &format!("{key}\\DefaultIcon"), "", &format!("{program},0"));
        self.add_value(component, &format!("{key}\\shell\\open\\command"), "", &format!("{program} \"%1\""));
    }

    fn add_value(&mut self, component: &str, key: &str, name: &str, value: &str) {
        let id = format!("R{}", self.tables.count("Registry"));
        row!(
            self.tables,
            Registry { Registry: id, Root: CURRENT_USER, Key: key, Name: name, Value: value, Component_: component }
        );
    }
}

/// As a registry value, where a leading `#` would make a number.
fn text(text: &str) -> String {
    if text.starts_with('#') { format!("#{}", literal(text)) } else { literal(text) }
}
