//! Calls the JDK's `splashscreen` library, which shows a splash with no Java code.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr::null;

use jni::sys::JavaVM;
use libloading::{Library, library_filename};

use super::vm::Vm;
use crate::os;

/// Before this release, `SplashInit` returns nothing.
const FIRST_JAVA_WITH_INIT_STATUS: u32 = 17;

type Text = *const c_char;
type SetVm = unsafe extern "C" fn(*mut JavaVM);
type Init = unsafe extern "C" fn() -> c_int;
type InitWithoutStatus = unsafe extern "C" fn();
type ScaledNameLength = unsafe extern "C" fn(file: Text) -> c_int;
type FindScaled = unsafe extern "C" fn(jar: Text, file: Text, scale: *mut f32, name: *mut u8, length: usize) -> u8;
type SetScale = unsafe extern "C" fn(f32);
type LoadFile = unsafe extern "C" fn(file: Text) -> c_int;
type SetNames = unsafe extern "C" fn(file: Text, jar: Text);

/// The library, once it is initialized. Each method returns `None` if the library fails or lacks a function.
pub struct SplashLibrary(&'static Library);

impl SplashLibrary {
    /// `libraries` is the folder of a runtime whose release is `java`. Only macOS needs the `vm`.
    pub fn start(libraries: &Path, java: u32, vm: Option<Vm>) -> Option<Self> {
        let library = os::load_library(&libraries.join(library_filename("splashscreen")), os::Binding::Lazy).ok()?;
        // SAFETY: the types are those of the JDK's functions in this release, and the VM's pointer is valid.
        unsafe {
            if let Some(vm) = vm {
                library.get::<SetVm>("OSXAPP_SetJavaVM").ok()?(vm.raw());
            }
            if java < FIRST_JAVA_WITH_INIT_STATUS {
                library.get::<InitWithoutStatus>("SplashInit").ok()?();
            } else if library.get::<Init>("SplashInit").ok()?() == 0 {
                return None;
            }
        }
        Some(Self(library))
    }

    /// Returns the variant of `file` that suits the screen, such as `splash@2x.png`, and tells the
    /// library its scale. If there is no such variant, this returns `file` itself.
    pub fn choose_scale(&self, file: CString) -> Option<CString> {
        // SAFETY: the types are those of the JDK's splashscreen.h. The name is terminated, and the
        // buffer's length is passed with it.
        unsafe {
            // Java 8 lacks this function, and its `SplashGetScaledImageName` has another type.
            let Ok(name_length) = self.0.get::<ScaledNameLength>("SplashGetScaledImgNameMaxPstfixLen") else {
                return Some(file);
            };
            let find_scaled = self.0.get::<FindScaled>("SplashGetScaledImageName").ok()?;
            let mut scale = 1.0;
            let mut name = vec![0; usize::try_from(name_length(file.as_ptr())).ok()?];
            if find_scaled(null(), file.as_ptr(), &mut scale, name.as_mut_ptr(), name.len()) == 0 {
                return Some(file);
            }
            self.0.get::<SetScale>("SplashSetScaleFactor").ok()?(scale);
            Some(CStr::from_bytes_until_nul(&name).map_or(file, CStr::to_owned))
        }
    }

    pub fn show(&self, file: &CStr) -> Option<()> {
        // SAFETY: the type is that of the JDK's splashscreen.h, and the name is terminated.
        unsafe { self.0.get::<LoadFile>("SplashLoadFile").ok()?(file.as_ptr()) };
        Some(())
    }

    /// Sets what `SplashScreen.getImageURL()` reports: a file, or an entry of `jar`.
    pub fn set_source(&self, name: &CStr, jar: Option<&CStr>) -> Option<()> {
        let jar = jar.map_or(null(), CStr::as_ptr);
        // SAFETY: the type is that of the JDK's splashscreen.h. The library copies both names, and the jar may be null.
        unsafe { self.0.get::<SetNames>("SplashSetFileJarName").ok()?(name.as_ptr(), jar) };
        Some(())
    }
}
