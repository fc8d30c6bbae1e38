//! A thread's connection to the VM, with the JNI calls for classes and exceptions.
//!
//! JNI checks nothing, so its rules are kept by construction: an `Env` stays on its thread, a
//! [`Local`] is valid and has its declared type, signatures come from the arguments, a null receiver
//! throws, and no call is made while an exception is pending.

use std::ffi::CStr;

use jni::sys::{JNIEnv, jobject};

use super::references::{Local, Outcome, Thrown};
use super::types::{Class, ReferenceType, Throwable};

/// The raw pointer keeps this from being `Send` or `Sync`.
pub struct Env(*mut JNIEnv);

/// Calls a JNI function unless an exception is pending, and gives `Err(Thrown)` if one is pending afterwards.
/// The caller vouches for the arguments.
macro_rules! call_jni {
    ($env:expr, $function:ident $(, $arg:expr)*) => {
        match $env.check() {
            Ok(()) => {
                let result = ((**$env.raw()).v1_2.$function)($env.raw() $(, $arg)*);
                $env.check().map(|()| result)
            }
            Err(thrown) => Err(thrown),
        }
    };
}
pub(super) use call_jni;

impl Env {
    /// # Safety
    /// `raw` is the JNI environment of the calling thread, which stays attached as long as the result exists.
    pub(super) unsafe fn new(raw: *mut JNIEnv) -> Self {
        Self(raw)
    }

    pub(super) fn raw(&self) -> *mut JNIEnv {
        self.0
    }

    /// Takes over a reference that a JNI function has just returned.
    ///
    /// # Safety
    /// `raw` is null, or a new local reference of this thread to a `T`.
    pub(super) unsafe fn own<T>(&self, raw: jobject) -> Local<'_, T> {
        // SAFETY: the thread stays attached while `self` is borrowed, and the caller vouches for `raw`.
        unsafe { Local::new(self.0, raw) }
    }

    /// Fails if an exception is pending.
    pub(super) fn check(&self) -> Outcome<()> {
        // SAFETY: the environment is this thread's, and JNI allows this call at any time.
        let is_pending = unsafe { ((**self.0).v1_2.ExceptionCheck)(self.0) };
        if is_pending { Err(Thrown) } else { Ok(()) }
    }

    /// Returns the raw reference. For null it throws, as Java does, where JNI would crash.
    pub(super) fn not_null<T>(&self, object: &Local<'_, T>) -> Outcome<jobject> {
        if object.is_null() {
            return Err(self.throw_new(c"java/lang/NullPointerException"));
        }
        Ok(object.raw())
    }

    /// Loads and initializes a class, whose name has `/` between its parts.
    pub fn class(&self, name: &CStr) -> Outcome<Local<'_, Class>> {
        // SAFETY: the name is terminated, and the result is a new reference to a class.
        unsafe { Ok(self.own(call_jni!(self, FindClass, name.as_ptr())?)) }
    }

    pub(super) fn class_of<T>(&self, object: &Local<'_, T>) -> Outcome<Local<'_, Class>> {
        let object = self.not_null(object)?;
        // SAFETY: the object is not null, and the result is a new reference to a class.
        unsafe { Ok(self.own(call_jni!(self, GetObjectClass, object)?)) }
    }

    /// Whether the object may be cast to `Target`. Null may.
    pub fn is_instance<Target: ReferenceType>(&self, object: &Local<'_, impl ReferenceType>) -> Outcome<bool> {
        let class = self.class(Target::NAME)?;
        // SAFETY: a class that was found is not null, and the object may be.
        unsafe { call_jni!(self, IsInstanceOf, object.raw(), class.raw()) }
    }

    /// Casts as Java does, and so throws if the object is no `Target`.
    pub fn cast<Target: ReferenceType>(&self, object: &Local<'_, impl ReferenceType>) -> Outcome<Local<'_, Target>> {
        if !self.is_instance::<Target>(object)? {
            return Err(self.throw_new(c"java/lang/ClassCastException"));
        }
        // SAFETY: the result is a new reference to an object whose type has just been checked.
        unsafe { Ok(self.own(call_jni!(self, NewLocalRef, object.raw())?)) }
    }

    /// Clears the pending exception, and returns it.
    pub fn catch(&self, _: Thrown) -> Local<'_, Throwable> {
        // SAFETY: JNI allows both calls while an exception is pending. The first gives a new reference to it, or null.
        unsafe {
            let exception = ((**self.0).v1_2.ExceptionOccurred)(self.0);
            ((**self.0).v1_2.ExceptionClear)(self.0);
            self.own(exception)
        }
    }

    /// Turns an exception into `None`, and leaves nothing pending.
    pub fn ignore_exception<T>(&self, outcome: Outcome<T>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(thrown) => {
                self.catch(thrown);
                None
            }
        }
    }

    /// Prints the pending exception on stderr, and clears it.
    pub fn print_exception(&self, _: Thrown) {
        // SAFETY: JNI allows this call while an exception is pending, and it does nothing if none is.
        unsafe { ((**self.0).v1_2.ExceptionDescribe)(self.0) };
    }

    pub fn throw(&self, exception: &Local<'_, Throwable>) -> Thrown {
        if let Ok(exception) = self.not_null(exception) {
            // SAFETY: the object is a `Throwable`, and is not null.
            let _ = unsafe { call_jni!(self, Throw, exception) };
        }
        Thrown
    }

    /// Its only callers, in this file, name subclasses of `Throwable`.
    fn throw_new(&self, class: &CStr) -> Thrown {
        if let Ok(class) = self.class(class) {
            // SAFETY: the class is a subclass of `Throwable`, and the message is terminated.
            let _ = unsafe { call_jni!(self, ThrowNew, class.raw(), c"in the launcher".as_ptr()) };
        }
        Thrown
    }
}
