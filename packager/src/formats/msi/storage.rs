//! Writes a database to its file: a compound file with a stream for each table, and a pool of all
//! texts. The `msi` crate can write that too, but in quadratic time and with at most 65,535 texts.
//!
//! Each stream is written once, from start to end. osslsigncode takes a chain of sectors that leads
//! back to the first for damage.

use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::Path;

use anyhow::Result;
use cfb::CompoundFile;
use msi::{PackageType, SummaryInfo, Value};
use rustc_hash::FxHashMap;

use super::database::Table;
use super::schema::Kind;

const SUMMARY_STREAM: &str = "\u{5}SummaryInformation";
/// The name of each table's stream begins with this.
const TABLE_PREFIX: char = '\u{4840}';
const COPY_BUFFER_SIZE: usize = 1 << 20;

pub struct Storage {
    file: CompoundFile<fs_err::File>,
}

impl Storage {
    /// Makes the new file `path`, with the summary that `describe` fills in.
    pub fn create(path: &Path, describe: impl FnOnce(&mut SummaryInfo)) -> Result<Self> {
        // The summary and the class of the file are taken from an empty installer.
        let mut empty = msi::Package::create(PackageType::Installer, Cursor::new(Vec::new()))?;
        describe(empty.summary_info_mut());
        let mut empty = CompoundFile::open(empty.into_inner()?)?;

        let file = fs_err::OpenOptions::new().read(true).write(true).create_new(true).open(path)?;
        let mut storage = Self { file: CompoundFile::create_with_version(empty.version(), file)? };
        storage.file.set_storage_clsid("/", *empty.root_entry().clsid())?;
        storage.write_stream(SUMMARY_STREAM, empty.open_stream(SUMMARY_STREAM)?)?;
        Ok(storage)
    }

    pub fn add_tables(&mut self, tables: &[Table]) -> Result<()> {
        // The size of a reference is known only once the pool has all texts.
        let mut pool = TextPool::default();
        let cells: Vec<_> = tables.iter().map(|table| to_cells(table, &mut pool)).collect();
        for (table, rows) in tables.iter().zip(cells) {
            if !rows.is_empty() {
                self.write_table(table.name, &column_by_column(table, &rows, pool.reference_size()))?;
            }
        }
        self.write_table("_StringPool", &pool.index())?;
        let texts: String = pool.entries.iter().map(|entry| entry.text).collect();
        self.write_table("_StringData", texts.as_bytes())
    }

    /// Adds a cabinet, or the bytes of a cell in a stream column. Such a cell's name is `<table>.<key>`.
    pub fn add_stream(&mut self, name: &str, bytes: impl Read) -> Result<()> {
        self.write_stream(&packed_name(name), bytes)
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.file.flush()?)
    }

    fn write_table(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.write_stream(&format!("{TABLE_PREFIX}{}", packed_name(name)), bytes)
    }

    fn write_stream(&mut self, stored_name: &str, bytes: impl Read) -> Result<()> {
        let mut stream = self.file.create_stream(stored_name)?;
        io::copy(&mut BufReader::with_capacity(COPY_BUFFER_SIZE, bytes), &mut stream)?;
        Ok(stream.flush()?)
    }
}

/// Turns each value into the number that is stored for it. Windows searches rows by their keys, so they are sorted.
fn to_cells<'a>(table: &'a Table, pool: &mut TextPool<'a>) -> Vec<Vec<u32>> {
    let mut rows: Vec<Vec<u32>> = Vec::with_capacity(table.rows.len());
    for values in &table.rows {
        rows.push(values.iter().zip(table.columns).map(|(value, column)| to_cell(value, column.kind, pool)).collect());
    }
    rows.sort_unstable();
    rows
}

fn to_cell<'a>(value: &'a Value, kind: Kind, pool: &mut TextPool<'a>) -> u32 {
    const NULL: u32 = 0;
    const HAS_STREAM: u32 = 1;
    // A number is stored with its sign bit flipped, so that 0 differs from null.
    const SHORT_SIGN_BIT: u16 = 1 << 15;
    const LONG_SIGN_BIT: u32 = 1 << 31;
    match (value, kind) {
        (Value::Null, _) => NULL,
        (Value::Binary, _) => HAS_STREAM,
        (Value::Str(text), _) => pool.reference_to(text),
        (Value::Int(number), Kind::Short) => u32::from(*number as u16 ^ SHORT_SIGN_BIT),
        (Value::Int(number), _) => *number as u32 ^ LONG_SIGN_BIT,
    }
}

/// A table's stream has all cells of its first column, then all of its second, and so on.
fn column_by_column(table: &Table, rows: &[Vec<u32>], reference_size: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        let cell_size = match column.kind {
            Kind::Short | Kind::Stream => size_of::<u16>(),
            Kind::Long => size_of::<u32>(),
            Kind::Text { .. } => reference_size,
        };
        for row in rows {
            bytes.extend(&row[index].to_le_bytes()[..cell_size]);
        }
    }
    bytes
}

/// Each text of the database is stored once, and cells refer to it by its number.
#[derive(Default)]
struct TextPool<'a> {
    entries: Vec<PoolEntry<'a>>,
    indices: FxHashMap<&'a str, usize>,
}

struct PoolEntry<'a> {
    text: &'a str,
    uses: u16,
}

impl<'a> TextPool<'a> {
    /// Adds the text if it is new. References count from 1.
    fn reference_to(&mut self, text: &'a str) -> u32 {
        let index = *self.indices.entry(text).or_insert(self.entries.len());
        if index == self.entries.len() {
            self.entries.push(PoolEntry { text, uses: 0 });
        }
        self.entries[index].uses = self.entries[index].uses.saturating_add(1);
        index as u32 + 1
    }

    fn needs_long_references(&self) -> bool {
        self.entries.len() > u16::MAX.into()
    }

    /// Returns the number of bytes in a cell that refers to a text.
    fn reference_size(&self) -> usize {
        if self.needs_long_references() { 3 } else { 2 }
    }

    /// The index has the code page, and then each text's length and number of uses.
    fn index(&self) -> Vec<u8> {
        const WINDOWS_1252: u32 = 1252;
        const UTF_8: u32 = 65001;
        const LONG_REFERENCES: u32 = 1 << 31;
        let mut header = if self.entries.iter().all(|entry| entry.text.is_ascii()) { WINDOWS_1252 } else { UTF_8 };
        if self.needs_long_references() {
            header |= LONG_REFERENCES;
        }
        let mut bytes = header.to_le_bytes().to_vec();
        for entry in &self.entries {
            // A length that does not fit is written as 0, and follows in four bytes.
            let short_length = u16::try_from(entry.text.len()).unwrap_or(0);
            bytes.extend(short_length.to_le_bytes());
            bytes.extend(entry.uses.to_le_bytes());
            if short_length == 0 {
                bytes.extend((entry.text.len() as u32).to_le_bytes());
            }
        }
        bytes
    }
}

/// A stream's stored name holds two letters in each UTF-16 unit. All names here are made of these 64 letters.
fn packed_name(name: &str) -> String {
    const LETTERS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz._";
    const BITS_PER_LETTER: u32 = 6;
    const FIRST_PAIR: u32 = 0x3800;
    const FIRST_SINGLE: u32 = 0x4800;
    let codes: Vec<u32> = name.chars().filter_map(|letter| LETTERS.find(letter)).map(|code| code as u32).collect();
    let units = codes.chunks(2).map(|pair| match pair.get(1) {
        Some(second) => FIRST_PAIR + pair[0] + (second << BITS_PER_LETTER),
        None => FIRST_SINGLE + pair[0],
    });
    units.filter_map(char::from_u32).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::super::database::{Database, row};
    use super::*;

    /// Writes properties with this module, and reads them with the `msi` crate.
    fn read_back(properties: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.msi");
        let mut database = Database::default();
        for (name, value) in properties {
            row!(database, Property { Property: name.as_str(), Value: value.as_str() });
        }
        let mut storage = Storage::create(&path, |_| {}).unwrap();
        storage.add_tables(&database.into_tables().unwrap()).unwrap();
        storage.finish().unwrap();

        let mut package = msi::open(&path).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let rows = package.select_rows(msi::Select::table("Property")).unwrap();
        rows.map(|row| (text(&row["Property"]), text(&row["Value"]))).collect()
    }

    #[test]
    fn many_texts_and_long_texts_read_back() {
        let mut properties: BTreeMap<_, _> =
            (0..40_000).map(|number| (format!("P{number}"), number.to_string())).collect();
        properties.insert("Long".into(), "é".repeat(40_000));
        assert!(read_back(&properties) == properties);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

        #[test]
        fn any_table_reads_back(properties in prop::collection::btree_map("[A-Za-z]{1,9}", "[ -~é中]{1,40}", 0..30)) {
            prop_assert_eq!(read_back(&properties), properties);
        }
    }
}
