//! The few JNI calls that the launcher makes. An exception stays pending, as `Thrown`, because the
//! one that `main` throws must reach the thread's end untouched.
//!
//! Callers, all in `jvm`, pass arguments that fit the signature that they name beside them.

use std::ffi::CStr;
use std::ptr::null_mut;

use jni::sys::{self, jobject, jvalue};

pub struct Env(*mut sys::JNIEnv);

/// A local reference, or null.
#[derive(Clone, Copy)]
pub(super) struct Object(jobject);

pub(super) struct Thrown;
pub(super) type Outcome<T> = Result<T, Thrown>;

#[derive(Clone, Copy)]
pub(super) enum Value {
    Bool(bool),
    Int(i32),
    Long(i64),
    Object(Object),
}

impl Object {
    pub const NULL: Self = Self(null_mut());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(object)
    }
}

fn raw(values: &[Value]) -> Vec<jvalue> {
    let convert = |value: &Value| match *value {
        Value::Bool(z) => jvalue { z },
        Value::Int(i) => jvalue { i },
        Value::Long(j) => jvalue { j },
        Value::Object(object) => jvalue { l: object.0 },
    };
    values.iter().map(convert).collect()
}

/// Calls a JNI function, then checks for an exception.
macro_rules! jni {
    ($env:expr, $function:ident $(, $arg:expr)*) => {
        // SAFETY: `Env` is not `Send`, so it is used on its own thread, where its references are
        // valid. Pointers are to values that outlive the call.
        unsafe {
            let result = ((**$env.0).v1_2.$function)($env.0 $(, $arg)*);
            if ((**$env.0).v1_2.ExceptionCheck)($env.0) { Err(Thrown) } else { Ok(result) }
        }
    };
}

impl Env {
    /// # Safety
    /// `raw` is the JNI environment of the calling thread.
    pub(super) unsafe fn new(raw: *mut sys::JNIEnv) -> Self {
        Self(raw)
    }

    pub(super) fn class(&self, name: &CStr) -> Outcome<Object> {
        jni!(self, FindClass, name.as_ptr()).map(Object)
    }

    /// A `void` method gives null.
    pub(super) fn call_static(&self, class: Object, name: &CStr, signature: &CStr, args: &[Value]) -> Outcome<Object> {
        let method = self.static_method(class, name, signature)?;
        if signature.to_bytes().ends_with(b")V") {
            return jni!(self, CallStaticVoidMethodA, class.0, method, raw(args).as_ptr()).map(|()| Object::NULL);
        }
        jni!(self, CallStaticObjectMethodA, class.0, method, raw(args).as_ptr()).map(Object)
    }

    /// A `void` or `boolean` method gives null.
    pub(super) fn call(&self, object: Object, name: &CStr, signature: &CStr, args: &[Value]) -> Outcome<Object> {
        let class = jni!(self, GetObjectClass, object.0)?;
        let method = jni!(self, GetMethodID, class, name.as_ptr(), signature.as_ptr())?;
        if signature.to_bytes().ends_with(b")V") {
            return jni!(self, CallVoidMethodA, object.0, method, raw(args).as_ptr()).map(|()| Object::NULL);
        }
        if signature.to_bytes().ends_with(b")Z") {
            return jni!(self, CallBooleanMethodA, object.0, method, raw(args).as_ptr()).map(|_| Object::NULL);
        }
        jni!(self, CallObjectMethodA, object.0, method, raw(args).as_ptr()).map(Object)
    }

    pub(super) fn static_method(&self, class: Object, name: &CStr, signature: &CStr) -> Outcome<sys::jmethodID> {
        jni!(self, GetStaticMethodID, class.0, name.as_ptr(), signature.as_ptr())
    }

    pub(super) fn call_static_int(&self, class: Object, name: &CStr) -> Outcome<i32> {
        let method = self.static_method(class, name, c"()I")?;
        jni!(self, CallStaticIntMethodA, class.0, method, raw(&[]).as_ptr())
    }

    pub(super) fn static_bool(&self, class: Object, name: &CStr) -> Outcome<bool> {
        let field = jni!(self, GetStaticFieldID, class.0, name.as_ptr(), c"Z".as_ptr())?;
        jni!(self, GetStaticBooleanField, class.0, field)
    }

    pub(super) fn static_object(&self, class: Object, name: &CStr, signature: &CStr) -> Outcome<Object> {
        let field = jni!(self, GetStaticFieldID, class.0, name.as_ptr(), signature.as_ptr())?;
        jni!(self, GetStaticObjectField, class.0, field).map(Object)
    }

    pub(super) fn set_static_string(&self, class: Object, name: &CStr, string: Object) -> Outcome<()> {
        let field = jni!(self, GetStaticFieldID, class.0, name.as_ptr(), c"Ljava/lang/String;".as_ptr())?;
        jni!(self, SetStaticObjectField, class.0, field, string.0)
    }

    pub(super) fn is_instance(&self, object: Object, class: &CStr) -> Outcome<bool> {
        let class = self.class(class)?;
        jni!(self, IsInstanceOf, object.0, class.0)
    }

    pub(super) fn field(&self, object: Object, name: &CStr, signature: &CStr) -> Outcome<Object> {
        let class = jni!(self, GetObjectClass, object.0)?;
        let field = jni!(self, GetFieldID, class, name.as_ptr(), signature.as_ptr())?;
        jni!(self, GetObjectField, object.0, field).map(Object)
    }

    pub(super) fn for_each_element(&self, array: Object, visit: impl Fn(Object) -> Outcome<()>) -> Outcome<()> {
        let length = jni!(self, GetArrayLength, array.0)?;
        (0..length)
            .try_for_each(|index| self.in_frame(|| visit(Object(jni!(self, GetObjectArrayElement, array.0, index)?))))
    }

    pub(super) fn construct(&self, class: Object, signature: &CStr, args: &[Value]) -> Outcome<Object> {
        let constructor = jni!(self, GetMethodID, class.0, c"<init>".as_ptr(), signature.as_ptr())?;
        jni!(self, NewObjectA, class.0, constructor, raw(args).as_ptr()).map(Object)
    }

    pub(super) fn string(&self, text: &[u16]) -> Outcome<Object> {
        jni!(self, NewString, text.as_ptr(), text.len() as sys::jsize).map(Object)
    }

    pub(super) fn string_value(&self, string: Object) -> Outcome<String> {
        let length = jni!(self, GetStringLength, string.0)?;
        let mut units = vec![0; length as usize];
        jni!(self, GetStringRegion, string.0, 0, length, units.as_mut_ptr())?;
        Ok(String::from_utf16_lossy(&units))
    }

    pub(super) fn byte_array(&self, bytes: &[u8]) -> Outcome<Object> {
        let array = jni!(self, NewByteArray, bytes.len() as sys::jsize)?;
        jni!(self, SetByteArrayRegion, array, 0, bytes.len() as sys::jsize, bytes.as_ptr().cast())?;
        Ok(Object(array))
    }

    pub(super) fn string_array<T>(&self, items: &[T], string: impl Fn(&T) -> Outcome<Object>) -> Outcome<Object> {
        let class = self.class(c"java/lang/String")?;
        let array = jni!(self, NewObjectArray, items.len() as sys::jsize, class.0, null_mut())?;
        for (index, item) in items.iter().enumerate() {
            self.in_frame(|| {
                let element = string(item)?;
                jni!(self, SetObjectArrayElement, array, index as sys::jsize, element.0)
            })?;
        }
        Ok(Object(array))
    }

    /// Frees the local references that `work` makes.
    pub(super) fn in_frame(&self, work: impl FnOnce() -> Outcome<()>) -> Outcome<()> {
        jni!(self, PushLocalFrame, 32)?;
        let outcome = work();
        jni!(self, PopLocalFrame, null_mut()).and(outcome)
    }

    /// Clears the pending exception, and returns it.
    pub(super) fn catch(&self, _: Thrown) -> Object {
        // SAFETY: both calls are allowed while an exception is pending.
        unsafe {
            let exception = ((**self.0).v1_2.ExceptionOccurred)(self.0);
            ((**self.0).v1_2.ExceptionClear)(self.0);
            Object(exception)
        }
    }

    /// For asking whether a member exists: a failure leaves nothing pending.
    pub(super) fn probe<T>(&self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|thrown| self.catch(thrown)).ok()
    }

    pub(super) fn throw(&self, exception: Object) {
        let _ = jni!(self, Throw, exception.0);
    }

    /// Prints the pending exception on stderr, and clears it.
    pub(super) fn describe(&self, _: Thrown) {
        let _ = jni!(self, ExceptionDescribe);
    }
}
