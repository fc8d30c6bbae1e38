//! Makes sure that a Windows runtime needs no DLL that a clean Windows lacks. Some JDKs leave the
//! Visual C++ runtime to their package manager, which puts it a few folders up.

use std::collections::BTreeSet;

use anyhow::Result;
use object::LittleEndian;
use object::read::pe::PeFile64;

use crate::error::fail;
use crate::jdk::home::Home;
use crate::tree::{self, Content, Tree};

const VISUAL_CPP: [&str; 4] = ["vcruntime", "msvcp", "msvcr1", "concrt"];
/// Part of Windows 10 and later.
const UNIVERSAL_CRT: [&str; 2] = ["api-ms-", "ucrtbase"];

pub fn carry(runtime: &mut Tree, home: &Home) -> Result<()> {
    let mut pending: Vec<_> =
        runtime.files.keys().filter(|path| tree::has_extension(path, &["dll", "exe"])).cloned().collect();
    let mut seen: BTreeSet<String> = pending.iter().map(|path| tree::file_name(path).to_lowercase()).collect();
    let prefix = home.path.ancestors().take(4).find(|folder| folder.join("conda-meta").is_dir());
    let folders: Vec<_> = prefix.iter().flat_map(|prefix| [prefix.to_path_buf(), prefix.join("Library/bin")]).collect();
    while let Some(path) = pending.pop() {
        for name in imports(&runtime.files[&path].content)? {
            let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
            if starts_with_any(&UNIVERSAL_CRT) || !seen.insert(name.clone()) {
                continue;
            }
            let nearby = home.path.ancestors().take(4).filter(|_| starts_with_any(&VISUAL_CPP));
            match folders
                .iter()
                .map(|folder| folder.as_path())
                .chain(nearby)
                .map(|folder| folder.join(&name))
                .find(|file| file.is_file())
            {
                Some(file) => {
                    runtime.put(format!("bin/{name}"), Content::from_disk(&file)?);
                    pending.push(format!("bin/{name}"));
                }
                None if starts_with_any(&VISUAL_CPP) => {
                    fail!("{path} of the JDK in {} needs {name}, which neither that JDK nor a clean Windows has",
                          home.path.display();
                          "copy {name} into the JDK's bin folder, or choose a JDK that has it, such as Temurin")
                }
                None => {}
            }
        }
    }
    Ok(())
}

/// In lower case.
fn imports(binary: &Content) -> Result<Vec<String>> {
    let read = |bytes: &[u8]| {
        let table = PeFile64::parse(bytes).ok()?.import_table().ok()??;
        let names = table
            .descriptors()
            .ok()?
            .map_while(Result::ok)
            .filter_map(|import| table.name(import.name.get(LittleEndian)).ok());
        Some(names.map(|name| String::from_utf8_lossy(name).to_lowercase()).collect())
    };
    Ok(binary.inspect(read)?.unwrap_or_default())
}
