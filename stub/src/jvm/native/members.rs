//! Calls Java methods and constructors, and reads and writes fields.
//!
//! Each function finds its member by the types of its arguments and of its result. So the member
//! takes exactly those arguments, and the JNI function is the right one for what it returns.

use std::ffi::CStr;

use jni::sys::{jfieldID, jmethodID};

use super::env::{Env, call_jni};
use super::references::{Local, Outcome};
use super::signature::{self, Type, Value, raw_values};
use super::types::{Class, Object, ReferenceType};

impl Env {
    /// Calls a static method that returns a `T`.
    pub fn call_static<T: ReferenceType>(
        &self,
        class: &Local<'_, Class>,
        name: &CStr,
        args: &[Value<'_>],
    ) -> Outcome<Local<'_, T>> {
        let method = self.static_method(class, name, args, Type::of::<T>())?;
        let args = raw_values(args);
        // SAFETY: the method was found in this class, takes these arguments and returns a `T`.
        unsafe { Ok(self.own(call_jni!(self, CallStaticObjectMethodA, class.raw(), method, args.as_ptr())?)) }
    }

    pub fn call_static_void(&self, class: &Local<'_, Class>, name: &CStr, args: &[Value<'_>]) -> Outcome<()> {
        let method = self.static_method(class, name, args, Type::Void)?;
        let args = raw_values(args);
        // SAFETY: the method was found in this class, takes these arguments and returns nothing.
        unsafe { call_jni!(self, CallStaticVoidMethodA, class.raw(), method, args.as_ptr()) }
    }

    pub fn call_static_int(&self, class: &Local<'_, Class>, name: &CStr, args: &[Value<'_>]) -> Outcome<i32> {
        let method = self.static_method(class, name, args, Type::Int)?;
        let args = raw_values(args);
        // SAFETY: the method was found in this class, takes these arguments and returns an `int`.
        unsafe { call_jni!(self, CallStaticIntMethodA, class.raw(), method, args.as_ptr()) }
    }

    /// Whether [`Env::call_static_void`] would find its method. This leaves no exception pending.
    pub fn has_static_void(&self, class: &Local<'_, Class>, name: &CStr, args: &[Value<'_>]) -> bool {
        self.ignore_exception(self.static_method(class, name, args, Type::Void)).is_some()
    }

    /// Calls a method of `object` that returns a `T`.
    pub fn call<T: ReferenceType>(
        &self,
        object: &Local<'_, impl ReferenceType>,
        name: &CStr,
        args: &[Value<'_>],
    ) -> Outcome<Local<'_, T>> {
        let method = self.method(&self.class_of(object)?, name, args, Type::of::<T>())?;
        let args = raw_values(args);
        // SAFETY: the method was found in the object's class, takes these arguments and returns a `T`.
        unsafe { Ok(self.own(call_jni!(self, CallObjectMethodA, object.raw(), method, args.as_ptr())?)) }
    }

    pub fn call_void<T>(&self, object: &Local<'_, T>, name: &CStr, args: &[Value<'_>]) -> Outcome<()> {
        let method = self.method(&self.class_of(object)?, name, args, Type::Void)?;
        let args = raw_values(args);
        // SAFETY: the method was found in the object's class, takes these arguments and returns nothing.
        unsafe { call_jni!(self, CallVoidMethodA, object.raw(), method, args.as_ptr()) }
    }

    pub fn call_bool<T>(&self, object: &Local<'_, T>, name: &CStr, args: &[Value<'_>]) -> Outcome<bool> {
        let method = self.method(&self.class_of(object)?, name, args, Type::Boolean)?;
        let args = raw_values(args);
        // SAFETY: the method was found in the object's class, takes these arguments and returns a `boolean`.
        unsafe { call_jni!(self, CallBooleanMethodA, object.raw(), method, args.as_ptr()) }
    }

    pub fn construct(&self, class: &Local<'_, Class>, args: &[Value<'_>]) -> Outcome<Local<'_, Object>> {
        let constructor = self.method(class, c"<init>", args, Type::Void)?;
        let args = raw_values(args);
        // SAFETY: the constructor was found in this class, and takes these arguments.
        unsafe { Ok(self.own(call_jni!(self, NewObjectA, class.raw(), constructor, args.as_ptr())?)) }
    }

    pub fn field<T: ReferenceType>(
        &self,
        object: &Local<'_, impl ReferenceType>,
        name: &CStr,
    ) -> Outcome<Local<'_, T>> {
        let class = self.class_of(object)?;
        let signature = signature::of_field(Type::of::<T>());
        // SAFETY: both texts are terminated. The field is found in the object's class, and holds a `T`.
        unsafe {
            let field = call_jni!(self, GetFieldID, class.raw(), name.as_ptr(), signature.as_ptr())?;
            Ok(self.own(call_jni!(self, GetObjectField, object.raw(), field)?))
        }
    }

    pub fn static_field<T: ReferenceType>(&self, class: &Local<'_, Class>, name: &CStr) -> Outcome<Local<'_, T>> {
        let field = self.static_field_id(class, name, Type::of::<T>())?;
        // SAFETY: the field was found in this class, and holds a `T`.
        unsafe { Ok(self.own(call_jni!(self, GetStaticObjectField, class.raw(), field)?)) }
    }

    pub fn static_bool_field(&self, class: &Local<'_, Class>, name: &CStr) -> Outcome<bool> {
        let field = self.static_field_id(class, name, Type::Boolean)?;
        // SAFETY: the field was found in this class, and holds a `boolean`.
        unsafe { call_jni!(self, GetStaticBooleanField, class.raw(), field) }
    }

    pub fn set_static_field<T: ReferenceType>(
        &self,
        class: &Local<'_, Class>,
        name: &CStr,
        value: &Local<'_, T>,
    ) -> Outcome<()> {
        let field = self.static_field_id(class, name, Type::of::<T>())?;
        // SAFETY: the field was found in this class, and holds a `T`.
        unsafe { call_jni!(self, SetStaticObjectField, class.raw(), field, value.raw()) }
    }

    fn static_method(
        &self,
        class: &Local<'_, Class>,
        name: &CStr,
        args: &[Value<'_>],
        result: Type,
    ) -> Outcome<jmethodID> {
        let class = self.not_null(class)?;
        let signature = signature::of_method(args, result);
        // SAFETY: the class is not null, and both texts are terminated. A missing method throws.
        unsafe { call_jni!(self, GetStaticMethodID, class, name.as_ptr(), signature.as_ptr()) }
    }

    fn method(&self, class: &Local<'_, Class>, name: &CStr, args: &[Value<'_>], result: Type) -> Outcome<jmethodID> {
        let class = self.not_null(class)?;
        let signature = signature::of_method(args, result);
        // SAFETY: the class is not null, and both texts are terminated. A missing method throws.
        unsafe { call_jni!(self, GetMethodID, class, name.as_ptr(), signature.as_ptr()) }
    }

    fn static_field_id(&self, class: &Local<'_, Class>, name: &CStr, field: Type) -> Outcome<jfieldID> {
        let class = self.not_null(class)?;
        let signature = signature::of_field(field);
        // SAFETY: the class is not null, and both texts are terminated. A missing field throws.
        unsafe { call_jni!(self, GetStaticFieldID, class, name.as_ptr(), signature.as_ptr()) }
    }
}
