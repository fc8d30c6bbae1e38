//! The app inside a single-file executable: the length of an index, the index, then each file as
//! Zstandard frames. The launcher's stamp says where it begins.

use std::io::{self, Read};

use crate::record::Record;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Index {
    pub identifier: String,
    /// A digest of all the files, which names the folder that they are unpacked into.
    pub key: String,
    /// The launcher among the files.
    pub launcher: String,
    pub files: Vec<PackedFile>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct PackedFile {
    /// A folder's ends in `/`.
    pub path: String,
    pub executable: bool,
    pub size: u64,
    pub packed_size: u64,
}

impl Index {
    pub fn to_bytes(&self) -> Vec<u8> {
        let line = |file: &PackedFile| format!("{} {} {} {}", file.executable, file.size, file.packed_size, file.path);
        let mut record = Record::default();
        record.put("identifier", &self.identifier).put("key", &self.key).put("launcher", &self.launcher);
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
            let mut fields = line.splitn(4, ' ');
            Some(PackedFile {
                executable: fields.next()?.parse().ok()?,
                size: fields.next()?.parse().ok()?,
                packed_size: fields.next()?.parse().ok()?,
                path: fields.next()?.to_owned(),
            })
        };
        Ok(Self {
            identifier: record.required("identifier")?,
            key: record.required("key")?,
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
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_index_comes_back(files in prop::collection::vec(("(?s).*", any::<(bool, u64, u64)>()), 0..5)) {
            let file = |(path, (executable, size, packed_size))| PackedFile { path, executable, size, packed_size };
            let index = Index { files: files.into_iter().map(file).collect(), ..Index::default() };
            let bytes = index.to_bytes();
            prop_assert_eq!(Index::read(&mut &bytes[..]).unwrap(), index);
            prop_assert!(Index::read(&mut &bytes[..bytes.len() - 1]).is_err());
        }
    }
}
