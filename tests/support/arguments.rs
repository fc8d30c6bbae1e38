//! Puts texts, paths and lists of them together as one list of a command's arguments.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// `args![jar, "--jdk", jdk.dir, more_options]` is one flat list.
macro_rules! args {
    ($($item:expr),+ $(,)?) => {
        [$($crate::support::Arguments::to_arguments(&$item)),+].concat()
    };
}
pub(crate) use args;

pub trait Arguments {
    fn to_arguments(&self) -> Vec<OsString>;
}

macro_rules! is_one_argument {
    ($($type:ty),+) => {$(
        impl Arguments for $type {
            fn to_arguments(&self) -> Vec<OsString> {
                vec![self.into()]
            }
        }
    )+};
}
is_one_argument!(str, String, Path, PathBuf, OsString);

impl<T: Arguments + ?Sized> Arguments for &T {
    fn to_arguments(&self) -> Vec<OsString> {
        T::to_arguments(self)
    }
}

impl<T: Arguments> Arguments for [T] {
    fn to_arguments(&self) -> Vec<OsString> {
        self.iter().flat_map(T::to_arguments).collect()
    }
}

impl<T: Arguments, const LENGTH: usize> Arguments for [T; LENGTH] {
    fn to_arguments(&self) -> Vec<OsString> {
        self.as_slice().to_arguments()
    }
}

impl<T: Arguments> Arguments for Vec<T> {
    fn to_arguments(&self) -> Vec<OsString> {
        self.as_slice().to_arguments()
    }
}
