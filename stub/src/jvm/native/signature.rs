//! Writes JNI signatures from the types of the values that a call passes.
//!
//! JNI finds a member by its exact signature, but never checks a call against it. Since no caller
//! writes a signature by hand, a call either fits the method that is found, or finds none.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ptr::null_mut;

use jni::sys::jvalue;

use super::references::Local;
use super::types::ReferenceType;

#[derive(Clone, Copy)]
pub enum Type {
    Void,
    Boolean,
    Int,
    Long,
    Reference(&'static CStr),
}

impl Type {
    pub fn of<T: ReferenceType>() -> Self {
        Self::Reference(T::NAME)
    }

    fn append_to(self, signature: &mut Vec<u8>) {
        match self {
            Self::Void => signature.push(b'V'),
            Self::Boolean => signature.push(b'Z'),
            Self::Int => signature.push(b'I'),
            Self::Long => signature.push(b'J'),
            Self::Reference(name) if name.to_bytes().starts_with(b"[") => signature.extend(name.to_bytes()),
            Self::Reference(name) => {
                signature.push(b'L');
                signature.extend(name.to_bytes());
                signature.push(b';');
            }
        }
    }
}

/// An argument of a Java method, with the type of the parameter that it is for.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    declared: Type,
    raw: jvalue,
    /// An object's reference must outlive the value.
    borrow: PhantomData<&'a ()>,
}

impl Value<'_> {
    fn new(declared: Type, raw: jvalue) -> Self {
        Self { declared, raw, borrow: PhantomData }
    }

    pub fn null<T: ReferenceType>() -> Self {
        Self::new(Type::of::<T>(), jvalue { l: null_mut() })
    }
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::new(Type::Boolean, jvalue { z: value })
    }
}

impl From<i32> for Value<'_> {
    fn from(value: i32) -> Self {
        Self::new(Type::Int, jvalue { i: value })
    }
}

impl From<i64> for Value<'_> {
    fn from(value: i64) -> Self {
        Self::new(Type::Long, jvalue { j: value })
    }
}

impl<'a, T: ReferenceType> From<&'a Local<'_, T>> for Value<'a> {
    fn from(object: &'a Local<'_, T>) -> Self {
        Self::new(Type::of::<T>(), jvalue { l: object.raw() })
    }
}

pub fn of_field(field: Type) -> CString {
    let mut signature = Vec::new();
    field.append_to(&mut signature);
    CString::new(signature).unwrap_or_default()
}

pub fn of_method(args: &[Value<'_>], result: Type) -> CString {
    let mut signature = vec![b'('];
    for arg in args {
        arg.declared.append_to(&mut signature);
    }
    signature.push(b')');
    result.append_to(&mut signature);
    CString::new(signature).unwrap_or_default()
}

/// The arguments as JNI takes them.
pub fn raw_values(args: &[Value<'_>]) -> Vec<jvalue> {
    args.iter().map(|arg| arg.raw).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jvm::native::types::{ByteArray, Class, JavaString, StringArray};

    #[test]
    fn a_signature_follows_the_values() {
        let args = [true.into(), 1i32.into(), 2i64.into(), Value::null::<JavaString>(), Value::null::<ByteArray>()];
        assert_eq!(&*of_method(&args, Type::of::<Class>()), c"(ZIJLjava/lang/String;[B)Ljava/lang/Class;");
        assert_eq!(&*of_method(&[], Type::Void), c"()V");
        assert_eq!(&*of_field(Type::of::<StringArray>()), c"[Ljava/lang/String;");
    }
}
