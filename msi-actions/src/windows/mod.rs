//! The entry points. An immediate action looks at the system, and hands what is to be done to a
//! deferred one through the property of that action's name.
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
use windows_sys::Win32::System::Registry::HKEY_CURRENT_USER;

use crate::edits;
use session::Session;

/// Sets `NEWER`, which a launch condition refuses, if the installed app's version is after this one.
#[unsafe(no_mangle)]
extern "system" fn CompareVersions(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let Some(home) = installed_home(session) else { return Ok(()) };
        let text = fs::read_to_string(Path::new(&home).join(layout::settings_path(0))).unwrap_or_default();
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
        let (home, schemes) = (installed_home(session), session.get("UrlSchemes"));
        let mut free = list(&schemes);
        free.retain(|scheme| classes::is_free(scheme, home.as_deref()));
        session.set("FreeSchemes", &format!("|{}|", free.join("|")))
    })
}

#[unsafe(no_mangle)]
extern "system" fn SaveEdits(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let Some(old_home) = installed_home(session) else { return Ok(()) };
        let mut saved = edits::save(Path::new(&old_home), &list(&session.get("ConfigFiles")))?;
        saved.put("home", session.get("INSTALLDIR"));
        session.set("RestoreEdits", &saved.to_string())
    })
}

#[unsafe(no_mangle)]
extern "system" fn RestoreEdits(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let saved = handed_over(session)?;
        match saved.optional::<String>("home") {
            Some(home) => edits::restore(&saved, Path::new(&home)),
            None => Ok(()),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn SaveOthersValues(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| {
        let (identifier, schemes) = (session.get("AppIdentifier"), session.get("UrlSchemes"));
        let Some(home) = installed_home(session) else { return Ok(()) };
        let saved = classes::values_of_others(&identifier, &list(&schemes), &home);
        session.set("RestoreOthersValues", &saved.to_string())
    })
}

#[unsafe(no_mangle)]
extern "system" fn RestoreOthersValues(handle: MSIHANDLE) -> u32 {
    Session::run(handle, |session| classes::restore(&handed_over(session)?))
}

/// It differs from `INSTALLDIR` if the app was renamed, or installed in a folder of the user's choice.
fn installed_home(session: &Session) -> Option<String> {
    let key = format!("Software\\{}", session.get("AppIdentifier"));
    Some(registry::read(HKEY_CURRENT_USER, &key, "InstallDir")?.text)
}

fn handed_over(session: &Session) -> io::Result<Record> {
    Record::parse(&session.get("CustomActionData")).map_err(io::Error::other)
}

/// No file's name and no scheme has a `|`.
fn list(text: &str) -> Vec<&str> {
    text.split('|').filter(|item| !item.is_empty()).collect()
}

/// With a NUL at its end, as Windows takes text.
fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
