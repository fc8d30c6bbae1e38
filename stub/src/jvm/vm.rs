//! The JNI invocation interface.

use std::error::Error;
use std::ffi::{CStr, CString, c_void};
use std::path::Path;
use std::ptr::null_mut;

use jni::sys::{self, JNI_OK, JNI_VERSION_1_1, JNI_VERSION_1_2, jint};

use super::env::Env;
use super::hotspot::HotSpot;
use crate::failure::Failure;
use crate::os;

type CreateVm = unsafe extern "system" fn(*mut *mut sys::JavaVM, *mut *mut c_void, *mut c_void) -> jint;
type GetDefaults = unsafe extern "system" fn(*mut c_void) -> jint;

pub struct Libjvm {
    create: CreateVm,
    defaults: GetDefaults,
    /// `None` for another JVM, such as OpenJ9.
    pub hotspot: Option<HotSpot>,
}

impl Libjvm {
    pub fn load(path: &Path) -> Result<Self, Failure> {
        let load = || {
            let library = &*Box::leak(Box::new(os::load_library(path, true)?));
            // SAFETY: the types are those of jni.h, and the library is never unloaded.
            unsafe {
                Ok(Self {
                    create: *library.get("JNI_CreateJavaVM")?,
                    defaults: *library.get("JNI_GetDefaultJavaVMInitArgs")?,
                    hotspot: HotSpot::detect(library),
                })
            }
        };
        load().map_err(|error: libloading::Error| {
            let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            Failure::with_status(
                Failure::VM_NOT_LOADABLE,
                format!("failed to load {}, because {cause}", path.display()),
            )
        })
    }

    /// In bytes; 0 leaves it to the OS.
    pub fn default_stack_size(&self) -> usize {
        #[repr(C, align(8))]
        struct Jdk1InitArgs([jint; 24]);
        const JAVA_STACK_SIZE: usize = 6;
        let mut args = Jdk1InitArgs([0; 24]);
        args.0[0] = JNI_VERSION_1_1;
        // SAFETY: asked for JNI 1.1, the VM reports an error but fills in this field of the old struct.
        unsafe { (self.defaults)((&raw mut args).cast()) };
        args.0[JAVA_STACK_SIZE].try_into().unwrap_or(0)
    }

    /// The calling thread becomes Java's `main`. On failure the VM has printed why.
    /// The app is not shown those of the options that are `hidden`.
    pub fn create(&self, options: &[CString], hidden: &[CString]) -> Option<(Vm, Env)> {
        let entry =
            |text: &CString| sys::JavaVMOption { optionString: text.as_ptr().cast_mut(), extraInfo: null_mut() };
        let mut options: Vec<_> = options.iter().map(entry).collect();
        let mut args = sys::JavaVMInitArgs {
            version: JNI_VERSION_1_2,
            nOptions: options.len().try_into().ok()?,
            options: options.as_mut_ptr(),
            ignoreUnrecognized: false,
        };
        let (mut vm, mut env) = (null_mut(), null_mut());
        // SAFETY: the options outlive the call, and on success `env` is this thread's. Options are
        // hidden only for the start-up cache, which is off whenever there is an agent.
        unsafe {
            if (self.create)(&mut vm, &mut env, (&raw mut args).cast()) != JNI_OK {
                return None;
            }
            if let Some(hotspot) = self.hotspot {
                hotspot.hide_options(hidden);
            }
            Some((Vm(vm), Env::new(env.cast())))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Vm(*mut sys::JavaVM);

// SAFETY: JNI lets any thread use the VM's pointer.
unsafe impl Send for Vm {}

impl Vm {
    pub fn as_ptr(self) -> *mut c_void {
        self.0.cast()
    }

    pub(super) fn attach_daemon(self, name: &CStr) -> Option<Env> {
        let mut args =
            sys::JavaVMAttachArgs { version: JNI_VERSION_1_2, name: name.as_ptr().cast_mut(), group: null_mut() };
        let mut env = null_mut();
        // SAFETY: the arguments outlive the call, and on success `env` is this thread's.
        unsafe {
            let status = ((**self.0).v1_4.AttachCurrentThreadAsDaemon)(self.0, &mut env, (&raw mut args).cast());
            (status == JNI_OK).then(|| Env::new(env.cast()))
        }
    }

    /// Ends the calling Java thread, which hands a pending exception to the uncaught-exception handler.
    pub fn detach(self, _ended: Env) {
        // SAFETY: the thread is attached, and its `Env` is given up here.
        unsafe { ((**self.0).v1_1.DetachCurrentThread)(self.0) };
    }

    /// Waits for the threads that are not daemons, and runs the shutdown hooks.
    pub fn destroy(self) {
        // SAFETY: any thread may call this; daemon threads that call in afterwards just block.
        unsafe { ((**self.0).v1_1.DestroyJavaVM)(self.0) };
    }
}
