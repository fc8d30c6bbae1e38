//! The tables of a Windows Installer database that rpack fills, by Microsoft's reference.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use cfb::CompoundFile;
use msi::{Column, Insert, Value};

/// Each column is `name:type`. `s72` is a string of up to 72 characters (0: any), `i2` and `i4` are
/// integers, `b0` is a stream. A capital letter allows null, and `*` marks a key.
const SCHEMA: [(&str, &str); 18] = [
    ("Component", "*Component:s72 ComponentId:S38 Directory_:s72 Attributes:i2 Condition:S255 KeyPath:S72"),
    ("CreateFolder", "*Directory_:s72 *Component_:s72"),
    ("CustomAction", "*Action:s72 Type:i2 Source:S72 Target:S255"),
    ("Directory", "*Directory:s72 Directory_Parent:S72 DefaultDir:s255"),
    ("Environment", "*Environment:s72 Name:s255 Value:S255 Component_:s72"),
    (
        "Feature",
        "*Feature:s38 Feature_Parent:S38 Title:S64 Description:S255 Display:I2 Level:i2 Directory_:S72 Attributes:i2",
    ),
    ("FeatureComponents", "*Feature_:s38 *Component_:s72"),
    ("File", "*File:s72 Component_:s72 FileName:s255 FileSize:i4 Version:S72 Language:S20 Attributes:I2 Sequence:i4"),
    ("Icon", "*Name:s72 Data:b0"),
    ("InstallExecuteSequence", "*Action:s72 Condition:S255 Sequence:I2"),
    ("InstallUISequence", "*Action:s72 Condition:S255 Sequence:I2"),
    ("LaunchCondition", "*Condition:s255 Description:s255"),
    ("Media", "*DiskId:i2 LastSequence:i4 DiskPrompt:S64 Cabinet:S255 VolumeLabel:S32 Source:S72"),
    ("Property", "*Property:s72 Value:s0"),
    ("Registry", "*Registry:s72 Root:i2 Key:s255 Name:S255 Value:S0 Component_:s72"),
    ("RemoveFile", "*FileKey:s72 Component_:s72 FileName:S255 DirProperty:s72 InstallMode:i2"),
    (
        "Shortcut",
        "*Shortcut:s72 Directory_:s72 Name:s128 Component_:s72 Target:s72 Arguments:S255 Description:S255 Hotkey:I2 Icon_:S72 \
         IconIndex:I2 ShowCmd:I2 WkDir:S72",
    ),
    (
        "Upgrade",
        "*UpgradeCode:s38 *VersionMin:S20 *VersionMax:S20 *Language:S255 *Attributes:i4 Remove:S255 ActionProperty:s72",
    ),
];

#[derive(Default)]
pub struct Database(BTreeMap<&'static str, Vec<Vec<Value>>>);

/// `row!(database, "Table", first, second)`. Columns that are left off, and empty texts, are null.
macro_rules! row {
    ($database:expr, $table:literal $(, $value:expr)+) => { $database.add($table, vec![$(msi::Value::from($value)),+]) };
}
pub(super) use row;

impl Database {
    pub fn add(&mut self, table: &'static str, values: Vec<Value>) {
        let or_null = |value: Value| if value.as_str() == Some("") { Value::Null } else { value };
        self.0.entry(table).or_default().push(values.into_iter().map(or_null).collect());
    }

    pub fn write_into<F: Read + Write + Seek>(mut self, package: &mut msi::Package<F>) -> Result<()> {
        for (table, columns) in SCHEMA {
            let columns: Vec<Column> = columns.split_whitespace().filter_map(column).collect();
            let mut rows = self.0.remove(table).unwrap_or_default();
            rows.iter_mut().for_each(|row| row.resize(columns.len(), Value::Null));
            package.create_table(table, columns)?;
            package
                .insert_rows(Insert::into(table).rows(rows))
                .with_context(|| format!("cannot fill the table {table}"))?;
        }
        Ok(())
    }
}

/// Copies the database's streams into a new file. Filling the tables reuses freed sectors, and
/// osslsigncode takes a chain that leads back to the first for damage.
pub fn save_in_order(database: std::fs::File, path: &Path) -> Result<()> {
    let mut source = CompoundFile::open(database)?;
    let file = fs_err::OpenOptions::new().read(true).write(true).create_new(true).open(path)?;
    let mut copy = CompoundFile::create_with_version(source.version(), file)?;
    copy.set_storage_clsid("/", *source.root_entry().clsid())?;
    for stream in source.read_root_storage().collect::<Vec<_>>() {
        io::copy(
            &mut BufReader::with_capacity(1 << 20, source.open_stream(stream.path())?),
            &mut copy.create_stream(stream.path())?,
        )?;
    }
    Ok(copy.flush()?)
}

fn column(text: &str) -> Option<Column> {
    let (name, kind) = text.split_once(':')?;
    let mut column = Column::build(name.trim_start_matches('*'));
    if name.starts_with('*') {
        column = column.primary_key();
    }
    if kind.starts_with(char::is_uppercase) {
        column = column.nullable();
    }
    Some(match kind.to_lowercase().as_str() {
        "i2" => column.int16(),
        "i4" => column.int32(),
        "b0" => column.binary(),
        string => column.string(string[1..].parse().ok()?),
    })
}

/// Keeps text literal in a column where `[NAME]` would be a property.
pub fn literal(text: &str) -> String {
    text.chars().map(|letter| if "[]{}".contains(letter) { format!("[\\{letter}]") } else { letter.into() }).collect()
}
