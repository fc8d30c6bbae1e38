//! Makes sure that a macOS runtime needs no library that a clean Mac lacks. The JDK was checked when it
//! was chosen; this also covers what the user's jmods bring.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::error::fail;
use crate::jdk::binary;
use crate::tree::{self, Tree};

pub fn check(runtime: &Tree) -> Result<()> {
    let own: BTreeSet<&str> = runtime.files.keys().map(|path| tree::file_name(path)).collect();
    for (path, file) in &runtime.files {
        if !file.executable && !tree::has_extension(path, &["dylib", "jnilib"]) {
            continue;
        }
        if let Some(need) = file.content.inspect(|bytes| binary::foreign_need(bytes, |name| own.contains(name)))? {
            fail!("the runtime's {path} needs {need}, which neither the runtime nor a clean Mac has";
                  "choose a JDK and jmods that bring their own libraries");
        }
    }
    Ok(())
}
