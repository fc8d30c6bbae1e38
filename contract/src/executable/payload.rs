//! The app inside a single-file executable: the length of an index, the index, then each file as
//! Zstandard frames. The launcher's stamp says where it begins.

use std::io::{self, Read};

use crate::record::Record;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Index {
    pub identifier: String,
    /// Tells apart two apps whose default identifiers are equal. It is empty if the identifier was given.
    pub main_class: String,
    /// A digest of all the files, which tells one version from another.
    pub key: String,
    /// The name of the app's folder or bundle, which all paths are from.
    pub root: String,
    /// The launcher among the files.
    pub launcher: String,
    pub files: Vec<PackedFile>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct PackedFile {
    /// A folder's ends in `/`.
    pub path: String,
    pub executable: bool,
    /// It is code or part of the runtime, and so each version must have its own.
    pub is_program: bool,
    /// In seconds since 1970, for a file that keeps its date.
    pub modified: Option<u32>,
    /// By [`crate::digest`].
    pub digest: String,
    pub size: u64,
    pub packed_size: u64,
}

impl Index {
    pub fn to_bytes(&self) -> Vec<u8> {
        let line = |file: &PackedFile| {
            let PackedFile { path, executable, is_program, modified, digest, size, packed_size } = file;
            let modified = modified.map(|seconds| seconds.to_string()).unwrap_or_default();
            format!("{executable} {is_program} {modified} {digest} {size} {packed_size} {path}")
        };
        let mut record = Record::default();
        // The packager knows a file as its own by this first key.
        record
            .put("identifier", &self.identifier)
            .put("main-class", &self.main_class)
            .put("key", &self.key)
            .put("root", &self.root)
            .put("launcher", &self.launcher);
        let text = record.put_all("file", self.files.iter().map(line)).to_string();
        [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
    }

    /// Leaves `payload` at the first file.
    pub fn read(payload: &mut impl Read) -> io::Result<Self> {
        let mut length = [0; 8];
        payload.read_exact(&mut length)?;
        let text = io::read_to_string(payload.take(u64::from_le_bytes(length)))?;
        if text.len() as u64 != u64::from_le_bytes(length) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Self::parse(&text).map_err(io::Error::other)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let record = Record::parse(text)?;
        let file = |line: &String| {
            let mut fields = line.splitn(7, ' ');
            Some(PackedFile {
                executable: fields.next()?.parse().ok()?,
                is_program: fields.next()?.parse().ok()?,
                modified: fields.next()?.parse().ok(),
                digest: fields.next()?.to_owned(),
                size: fields.next()?.parse().ok()?,
                packed_size: fields.next()?.parse().ok()?,
                path: fields.next()?.to_owned(),
            })
        };
        Ok(Self {
            identifier: record.required("identifier")?,
            main_class: record.required("main-class")?,
            key: record.required("key")?,
            root: record.required("root")?,
            launcher: record.required("launcher")?,
            files: record.all("file").iter().map(file).collect::<Option<_>>().ok_or("its list of files is damaged")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn an_index_comes_back(files in prop::collection::vec(("(?s).*", any::<(bool, bool, Option<u32>, u64, u64)>()), 0..5)) {
            let file = |(path, (executable, is_program, modified, size, packed_size))| {
                PackedFile { path, executable, is_program, modified, digest: format!("{size:x}"), size, packed_size }
            };
            let index = Index { files: files.into_iter().map(file).collect(), ..Index::default() };
            let bytes = index.to_bytes();
            prop_assert_eq!(Index::read(&mut &bytes[..]).unwrap(), index);
            prop_assert!(Index::read(&mut &bytes[..bytes.len() - 1]).is_err());
        }
    }
}
