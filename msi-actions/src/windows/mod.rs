//! The DLL's entry points, one for each custom action.
//!
//! An immediate action looks at the system, and hands what is to be done to a deferred one through
//! the property of that action's name. Nothing else in the DLL has one of these names, which is all
//! that `no_mangle` asks for.
#![allow(non_snake_case, reason = "an entry point has its action's name")]

mod classes;
mod registry;
mod session;

use std::path::Path;
use std::{fs, io};

use rpack_contract::app::layout;
use rpack_contract::record::Record;
use rpack_contract::version;
use windows_sys::Win32::System::ApplicationInstallationAndServicing::MSIHANDLE;

use crate::edits;
use registry::Root;
use session::Session;

/// Sets `NEWER`, which a launch condition refuses, if the installed app's version is after this one.
#[unsafe(no_mangle)]
extern "system" fn CompareVersions(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let Some(app_home) = installed_app_home(session) else { return Ok(()) };
        let text = fs::read_to_string(Path::new(&app_home).join(layout::settings_path(0))).unwrap_or_default();
        if let Some(installed) = Record::parse(&text).unwrap_or_default().optional::<String>("version")
            && version::is_newer(&installed, &session.get("AppVersion"))
        {
            session.set("NEWER", &installed)?;
        }
        Ok(())
    })
}

/// Sets `FreeSchemes` to those of `UrlSchemes` that no other app opens, with `|` around each.
#[unsafe(no_mangle)]
extern "system" fn FindFreeSchemes(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let app_home = installed_app_home(session);
        let schemes = session.get("UrlSchemes");
        let mut free = split_list(&schemes);
        free.retain(|scheme| classes::is_free(scheme, app_home.as_deref()));
        session.set("FreeSchemes", &format!("|{}|", free.join("|")))
    })
}

/// Copies aside the configuration files that the user has edited, before the old version is removed.
#[unsafe(no_mangle)]
extern "system" fn SaveEdits(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let Some(old_app_home) = installed_app_home(session) else { return Ok(()) };
        let mut saved = edits::save(Path::new(&old_app_home), &split_list(&session.get("ConfigFiles")))?;
        saved.put("home", session.get("INSTALLDIR"));
        session.set("RestoreEdits", &saved.to_string())
    })
}

/// Puts those files back, once the new version's are installed.
#[unsafe(no_mangle)]
extern "system" fn RestoreEdits(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let saved = handed_over(session)?;
        match saved.optional::<String>("home") {
            Some(app_home) => edits::restore(&saved, Path::new(&app_home)),
            None => Ok(()),
        }
    })
}

/// Notes the registry values of other apps that this app's removal may delete.
#[unsafe(no_mangle)]
extern "system" fn SaveOthersValues(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let identifier = session.get("AppIdentifier");
        let schemes = session.get("UrlSchemes");
        let Some(app_home) = installed_app_home(session) else { return Ok(()) };
        let saved = classes::values_of_others(&identifier, &split_list(&schemes), &app_home);
        session.set("RestoreOthersValues", &saved.to_string())
    })
}

/// Writes those values again where they are gone.
#[unsafe(no_mangle)]
extern "system" fn RestoreOthersValues(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| classes::restore(&handed_over(session)?))
}

/// The result differs from `INSTALLDIR` if the app was renamed, or installed in a folder of the user's choice.
fn installed_app_home(session: &Session) -> Option<String> {
    let key = format!("Software\\{}", session.get("AppIdentifier"));
    Some(registry::read(Root::User, &key, "InstallDir")?.text)
}

/// What an immediate action has left for this deferred one.
fn handed_over(session: &Session) -> io::Result<Record> {
    Record::parse(&session.get("CustomActionData")).map_err(io::Error::other)
}

/// The items are separated by `|`, which no file's name and no scheme has.
fn split_list(text: &str) -> Vec<&str> {
    text.split('|').filter(|item| !item.is_empty()).collect()
}
