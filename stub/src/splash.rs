//! The splash screen, which the JDK shows from C, before any Java code runs.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr::null;

use bstr::ByteSlice;

use crate::home::library_file;
use crate::jvm::Vm;
use crate::os;
use crate::plan::Plan;
use crate::settings::ManifestEffects;

/// macOS shows it only once there is a `vm`. As with `java`, a failure is silent.
pub fn show(plan: &Plan, vm: Option<Vm>) -> Option<()> {
    if plan.options.last("-Djava.awt.headless=") == Some(b"true") {
        return None;
    }
    let (image, name, jar) = match (&plan.options.splash, &plan.app.settings.manifest.splash) {
        (Some(file), _) => (PathBuf::from(os::text_from_bytes(file)), file.as_bytes(), None),
        (None, Some(entry)) => {
            let copy = plan.app.path(ManifestEffects::SPLASH_DIR).join(entry.rsplit('/').next()?);
            (copy, entry.as_bytes(), Some(os::c_text(&os::bytes(plan.class_path.first()?))))
        }
        (None, None) => return None,
    };
    let image = os::c_text(&os::bytes(image));
    let library = os::load_library(&plan.runtime.libraries.join(library_file("splashscreen")), false).ok()?;
    let library = &*Box::leak(Box::new(library));

    type Text = *const c_char;
    // SAFETY: the types are those of the JDK's splashscreen.h, the strings outlive the calls, and
    // the buffer has the length that the library asks for.
    unsafe {
        if let Some(vm) = vm {
            library.get::<unsafe extern "C" fn(*mut c_void)>("OSXAPP_SetJavaVM").ok()?(vm.as_ptr());
        }
        // Before Java 17 this returns nothing.
        if library.get::<unsafe extern "C" fn() -> c_int>("SplashInit").ok()?() == 0 && plan.app.settings.java >= 17 {
            return None;
        }
        let mut scaled = Vec::new();
        if let Ok(name_length) =
            library.get::<unsafe extern "C" fn(Text) -> c_int>("SplashGetScaledImgNameMaxPstfixLen")
        {
            let find = library
                .get::<unsafe extern "C" fn(Text, Text, *mut f32, *mut u8, usize) -> u8>("SplashGetScaledImageName")
                .ok()?;
            let mut scale = 1.0;
            scaled.resize(usize::try_from(name_length(image.as_ptr())).ok()?, 0);
            if find(null(), image.as_ptr(), &mut scale, scaled.as_mut_ptr(), scaled.len()) == 0 {
                scaled.clear();
            } else {
                library.get::<unsafe extern "C" fn(f32)>("SplashSetScaleFactor").ok()?(scale);
            }
        }
        let file = CStr::from_bytes_until_nul(&scaled).unwrap_or(&image);
        library.get::<unsafe extern "C" fn(Text) -> c_int>("SplashLoadFile").ok()?(file.as_ptr());
        let set_names = library.get::<unsafe extern "C" fn(Text, Text)>("SplashSetFileJarName").ok()?;
        set_names(os::c_text(name).as_ptr(), jar.as_ref().map_or(null(), |jar| jar.as_ptr()));
    }
    Some(())
}
