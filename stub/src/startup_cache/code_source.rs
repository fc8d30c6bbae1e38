//! Decides whether the app's own classes may be archived.
//!
//! A class from an archive gets its code source from the JVM, which makes a URL from the jar's path.
//! The class loader spells some paths differently, and apps compare and parse these URLs. So the
//! app's own classes are archived only where both spellings are known to agree.

use crate::os;
use crate::plan::App;

/// From this release on, the JVM escapes fewer characters than the class loader does.
const FIRST_JAVA_THAT_DIFFERS: u32 = 18;

/// Whether the code source of each of the app's classes is the same with and without an archive.
pub fn survives_archiving(app: &App) -> bool {
    let settings = &app.settings;
    if settings.has_unusual_urls {
        return false;
    }
    if settings.java < FIRST_JAVA_THAT_DIFFERS {
        return true;
    }
    let app_home = os::bytes(&app.home);
    // The two disagree on the number of slashes before a Windows share.
    let is_on_share = app_home.starts_with(br"\\");
    let is_plain = |path: &[u8]| path.iter().all(|&byte| is_spelled_alike(byte));
    !is_on_share && is_plain(&app_home) && settings.code.iter().all(|jar| is_plain(jar.as_bytes()))
}

fn is_spelled_alike(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || b" -_.!~*'(),:$&+@/".contains(&byte)
        || char::from(byte) == std::path::MAIN_SEPARATOR
}
