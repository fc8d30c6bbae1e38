//! Loads the JVM's library, and creates and destroys the VM through JNI's invocation interface.

use std::error::Error;
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::null_mut;
use std::thread;

use bstr::BString;
use jni::sys::{self, JNI_OK, JNI_VERSION_1_1, JNI_VERSION_1_2, jint};

use super::env::Env;
use super::hotspot::HotSpot;
use crate::os;
use crate::support::failure::Failure;

type CreateVm = unsafe extern "system" fn(*mut *mut sys::JavaVM, *mut *mut c_void, *mut c_void) -> jint;
type GetDefaults = unsafe extern "system" fn(*mut c_void) -> jint;

/// JNI 1.1's `JDK1_1InitArgs`, by which `java` still asks a VM for its default stack size.
#[repr(C)]
struct OldInitArgs {
    version: jint,
    properties: *mut *mut c_char,
    check_source: jint,
    native_stack_size: jint,
    java_stack_size: jint,
    /// This stands for the remaining fields, and gives the struct its size of 96 bytes.
    unused: [jint; 17],
}

pub struct Libjvm {
    create_vm: CreateVm,
    get_defaults: GetDefaults,
    /// This is `None` for another JVM, such as OpenJ9.
    hotspot: Option<HotSpot>,
}

impl Libjvm {
    pub fn load(path: &Path) -> Result<Self, Failure> {
        Self::find_functions(path).map_err(|error| {
            // The error's source has the system's own words.
            let cause = error.source().unwrap_or(&error);
            let message = format!("failed to load {}, because {cause}", path.display());
            Failure::with_status(Failure::VM_NOT_LOADABLE, message)
        })
    }

    fn find_functions(path: &Path) -> Result<Self, libloading::Error> {
        let library = os::load_library(path, os::Binding::Now)?;
        // SAFETY: the types are those of jni.h, and the library is never unloaded.
        unsafe {
            Ok(Self {
                create_vm: *library.get("JNI_CreateJavaVM")?,
                get_defaults: *library.get("JNI_GetDefaultJavaVMInitArgs")?,
                hotspot: HotSpot::detect(library),
            })
        }
    }

    pub fn is_hotspot(&self) -> bool {
        self.hotspot.is_some()
    }

    /// Returns the size in bytes, or `None` if the VM leaves it to the OS.
    pub fn default_stack_size(&self) -> Option<usize> {
        let mut args = OldInitArgs {
            version: JNI_VERSION_1_1,
            properties: null_mut(),
            check_source: 0,
            native_stack_size: 0,
            java_stack_size: 0,
            unused: [0; _],
        };
        // SAFETY: the struct is the one for the version that it states. The VM reports that version
        // as unsupported, but fills in the stack size.
        unsafe { (self.get_defaults)((&raw mut args).cast()) };
        if args.java_stack_size > 0 { Some(args.java_stack_size as usize) } else { None }
    }

    /// The calling thread becomes Java's main thread. On failure the VM has printed why.
    ///
    /// The VM gets `hidden_options` and then `options`, but does not report the former to the app.
    pub fn create_vm(&self, hidden_options: &[BString], options: &[BString]) -> Option<CreatedVm> {
        let texts: Vec<CString> = hidden_options.iter().chain(options).map(|option| os::c_text(option)).collect();
        let mut entries = Vec::with_capacity(texts.len());
        for text in &texts {
            entries.push(sys::JavaVMOption { optionString: text.as_ptr().cast_mut(), extraInfo: null_mut() });
        }
        let mut args = sys::JavaVMInitArgs {
            version: JNI_VERSION_1_2,
            nOptions: entries.len().try_into().ok()?,
            options: entries.as_mut_ptr(),
            ignoreUnrecognized: false,
        };
        let mut vm = null_mut();
        let mut env = null_mut();
        // SAFETY: the arguments are as jni.h describes them, and outlive the call.
        let mut create = || unsafe { (self.create_vm)(&mut vm, &mut env, (&raw mut args).cast()) };
        let status = match self.hotspot {
            // SAFETY: HotSpot is created only once in a process.
            Some(hotspot) => unsafe { hotspot.hiding_options(&texts[..hidden_options.len()], create) },
            None => create(),
        };
        if status != JNI_OK {
            return None;
        }
        // `java` never frees these texts either, so a VM may keep pointers to them.
        std::mem::forget(texts);
        // SAFETY: `env` is this thread's. Only `end_main_thread` detaches the thread, and that takes the `Env`.
        let env = unsafe { Env::new(env.cast()) };
        Some(CreatedVm { vm: Vm(vm), env })
    }
}

/// A new VM, as its main thread holds it.
pub struct CreatedVm {
    vm: Vm,
    env: Env,
}

impl CreatedVm {
    pub fn vm(&self) -> Vm {
        self.vm
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    /// Ends Java's main thread, which hands a pending exception to the uncaught-exception handler.
    pub fn end_main_thread(self) -> EndingVm {
        let vm = self.vm.0;
        // SAFETY: this thread is attached and is in no Java method. Its `Env` ends here, and so no reference is left.
        unsafe { ((**vm).v1_1.DetachCurrentThread)(vm) };
        EndingVm(vm)
    }
}

/// A VM whose main thread has ended.
pub struct EndingVm(*mut sys::JavaVM);

impl EndingVm {
    /// Waits for the threads that are not daemons, and runs the shutdown hooks.
    pub fn destroy_vm(self) {
        // SAFETY: a thread that is not attached may call this, and there is only one `EndingVm`. A daemon
        // thread that calls into the VM afterwards is blocked there until the process ends.
        unsafe { ((**self.0).v1_1.DestroyJavaVM)(self.0) };
    }
}

/// The VM, as any thread may hold it.
#[derive(Clone, Copy)]
pub struct Vm(*mut sys::JavaVM);

// SAFETY: JNI lets any thread use the VM's pointer.
unsafe impl Send for Vm {}

impl Vm {
    pub(super) fn raw(self) -> *mut sys::JavaVM {
        self.0
    }

    /// Runs `work` on a new Java daemon thread. If no such thread can be made, `work` is not run.
    pub fn spawn_daemon(self, name: &'static CStr, work: impl FnOnce(&Env) + Send + 'static) {
        let _ = thread::Builder::new().spawn(move || {
            if let Some(env) = self.attach_as_daemon(name) {
                work(&env);
            }
        });
    }

    fn attach_as_daemon(self, name: &CStr) -> Option<Env> {
        let name = name.as_ptr().cast_mut();
        let mut args = sys::JavaVMAttachArgs { version: JNI_VERSION_1_2, name, group: null_mut() };
        let mut env = null_mut();
        // SAFETY: the arguments outlive the call. If the VM has ended meanwhile, the call fails or blocks.
        let status = unsafe { ((**self.0).v1_4.AttachCurrentThreadAsDaemon)(self.0, &mut env, (&raw mut args).cast()) };
        if status != JNI_OK {
            return None;
        }
        // SAFETY: `env` is this thread's. That is a new thread of `spawn_daemon`, which nothing detaches.
        Some(unsafe { Env::new(env.cast()) })
    }
}
