//! References to Java objects, and the result of a call that may throw.

use std::marker::PhantomData;

use jni::sys::{JNIEnv, jobject};

/// Says that a Java exception is pending on this thread.
///
/// The exception stays pending, because the one that `main` throws must reach the thread's end untouched.
pub struct Thrown;

pub type Outcome<T> = Result<T, Thrown>;

/// A JNI local reference, which is null or refers to a `T`. It is deleted when it is dropped.
///
/// It is not `Send`, and `'env` ends before its thread leaves the VM. So it is valid as long as it exists.
pub struct Local<'env, T> {
    env: *mut JNIEnv,
    raw: jobject,
    marker: PhantomData<&'env T>,
}

impl<T> Local<'_, T> {
    /// # Safety
    /// `env` is this thread's, and the thread stays attached for the lifetime of the result. `raw` is
    /// null, or a local reference to a `T` that nothing else deletes.
    pub(super) unsafe fn new(env: *mut JNIEnv, raw: jobject) -> Self {
        Self { env, raw, marker: PhantomData }
    }

    pub fn is_null(&self) -> bool {
        self.raw.is_null()
    }

    pub(super) fn raw(&self) -> jobject {
        self.raw
    }
}

impl<T> Drop for Local<'_, T> {
    fn drop(&mut self) {
        if self.raw.is_null() {
            return;
        }
        // SAFETY: the reference is valid and is not used again. JNI allows this call while an exception is pending.
        unsafe { ((**self.env).v1_2.DeleteLocalRef)(self.env, self.raw) };
    }
}
