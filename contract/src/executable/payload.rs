//! The format of the app inside a single-file executable.
//!
//! It begins where the launcher's stamp says, with the length of an index. The index follows, and then
//! each file as Zstandard frames. Those of a runtime's classes hold [`super::class_streams`].

use std::io::{self, Read};

use crate::record::Record;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Index {
    pub identifier: String,
    /// This tells apart two apps whose default identifiers are equal. It is empty if the identifier was given.
    pub main_class: String,
    /// A digest of all the files, which tells one version from another.
    pub key: String,
    /// The name of the app's folder or bundle, at which all paths start.
    pub root: String,
    /// The path of the launcher among the files.
    pub launcher: String,
    pub files: Vec<PackedFile>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct PackedFile {
    /// The path of a folder ends in `/`.
    pub path: String,
    pub executable: bool,
    /// It is code or part of the runtime, and so each version must have its own.
    pub is_program: bool,
    /// The date of a file that keeps its own, in seconds since 1970.
    pub modified: Option<u32>,
    /// What [`crate::digest::of_file`] gives for the unpacked file.
    pub digest: String,
    pub size: u64,
    pub packed_size: u64,
}

impl PackedFile {
    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    /// The path comes last, since it may hold spaces.
    fn to_line(&self) -> String {
        let Self { path, executable, is_program, modified, digest, size, packed_size } = self;
        let modified = modified.map(|seconds| seconds.to_string()).unwrap_or_default();
        format!("{executable} {is_program} {modified} {digest} {size} {packed_size} {path}")
    }

    fn parse(line: &str) -> Option<Self> {
        const FIELDS: usize = 7;

        let mut fields = line.splitn(FIELDS, ' ');
        Some(Self {
            executable: fields.next()?.parse().ok()?,
            is_program: fields.next()?.parse().ok()?,
            modified: fields.next()?.parse().ok(),
            digest: fields.next()?.to_owned(),
            size: fields.next()?.parse().ok()?,
            packed_size: fields.next()?.parse().ok()?,
            path: fields.next()?.to_owned(),
        })
    }
}

impl Index {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut record = Record::default();
        // `Index::begins` relies on this first key.
        record
            .put("identifier", &self.identifier)
            .put("main-class", &self.main_class)
            .put("key", &self.key)
            .put("root", &self.root)
            .put("launcher", &self.launcher)
            .put_all("file", self.files.iter().map(PackedFile::to_line));
        let text = record.to_string();
        [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
    }

    /// Whether an index of any version of rpack begins here. Only its length and its first key are read.
    pub fn begins(payload: &mut impl Read) -> bool {
        const FIRST_KEY: &[u8] = b"identifier=";

        let mut start = [0; size_of::<u64>() + FIRST_KEY.len()];
        payload.read_exact(&mut start).is_ok() && start.ends_with(FIRST_KEY)
    }

    /// Leaves `payload` at the first file.
    pub fn read(payload: &mut impl Read) -> io::Result<Self> {
        let mut length = [0; size_of::<u64>()];
        payload.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let text = io::read_to_string(payload.take(length))?;
        if text.len() as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Self::parse(&text).map_err(io::Error::other)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let record = Record::parse(text)?;
        let files: Option<Vec<PackedFile>> = record.all("file").iter().map(|line| PackedFile::parse(line)).collect();
        Ok(Self {
            identifier: record.required("identifier")?,
            main_class: record.required("main-class")?,
            key: record.required("key")?,
            root: record.required("root")?,
            launcher: record.required("launcher")?,
            files: files.ok_or("its list of files is damaged")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    prop_compose! {
        fn packed_file()(
            path in "(?s).*",
            executable in any::<bool>(),
            is_program in any::<bool>(),
            modified in any::<Option<u32>>(),
            size in any::<u64>(),
            packed_size in any::<u64>(),
        ) -> PackedFile {
            PackedFile { path, executable, is_program, modified, digest: format!("{size:x}"), size, packed_size }
        }
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn an_index_comes_back(files in prop::collection::vec(packed_file(), 0..5)) {
            let index = Index { files, ..Index::default() };
            let bytes = index.to_bytes();
            prop_assert!(Index::begins(&mut &bytes[..]));
            prop_assert_eq!(Index::read(&mut &bytes[..]).unwrap(), index);
            prop_assert!(Index::read(&mut &bytes[..bytes.len() - 1]).is_err());
        }
    }
}
