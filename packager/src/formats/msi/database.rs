//! The tables of a Windows Installer database that rpack fills, by Microsoft's reference.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use msi::Value;

use crate::error::fail;

/// Each column is `name:type`. `s72` is a string of up to 72 characters (0: any), `i2` and `i4` are
/// integers, `b0` is a stream. A capital letter allows null, and `*` marks a key.
const SCHEMA: [(&str, &str); 20] = [
    ("Binary", "*Name:s72 Data:b0"),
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
    // With `i2` for the sequence, here and in Media, there could be only 32,767 files.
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
        "*Shortcut:s72 Directory_:s72 Name:s128 Component_:s72 Target:s72 Arguments:S255 Description:S255 Hotkey:I2 \
         Icon_:S72 IconIndex:I2 ShowCmd:I2 WkDir:S72",
    ),
    (
        "Upgrade",
        "*UpgradeCode:s38 *VersionMin:S20 *VersionMax:S20 *Language:S255 *Attributes:i4 Remove:S255 ActionProperty:s72",
    ),
    (
        "_Validation",
        "*Table:s32 *Column:s32 Nullable:s4 MinValue:I4 MaxValue:I4 KeyTable:S255 KeyColumn:I2 Category:S32 Set:S255 \
         Description:S255",
    ),
];
/// These two describe the others, and not themselves.
const CATALOG: [(&str, &str); 2] = [("_Tables", "*Name:s64"), ("_Columns", "*Table:s64 *Number:i2 Name:s64 Type:i2")];

type NamedValues = Vec<(&'static str, Value)>;

#[derive(Default)]
pub struct Database(BTreeMap<&'static str, Vec<NamedValues>>);

/// `row!(database, Table { Column: value })`. Columns that are left out, and empty texts, are null.
macro_rules! row {
    ($database:expr, $table:ident { $($column:ident: $value:expr),+ $(,)? }) => {
        $database.add(stringify!($table), vec![$((stringify!($column), msi::Value::from($value))),+])
    };
}
pub(super) use row;

pub struct Table {
    pub name: &'static str,
    pub columns: Vec<Column>,
    /// Each has a value for every column.
    pub rows: Vec<Vec<Value>>,
}

pub struct Column {
    name: &'static str,
    pub kind: Kind,
    is_key: bool,
    is_nullable: bool,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Short,
    Long,
    /// With its most characters, or 0 for any number.
    Text(u8),
    Stream,
}

impl Database {
    pub fn add(&mut self, table: &'static str, values: NamedValues) {
        self.0.entry(table).or_default().push(values);
    }

    pub fn count(&self, table: &str) -> usize {
        self.0.get(table).map_or(0, Vec::len)
    }

    /// All tables, with those that describe them.
    pub fn into_tables(mut self) -> Result<Vec<Table>> {
        for (table, columns) in SCHEMA {
            row!(self, _Tables { Name: table });
            for (number, column) in (1..).zip(parse_columns(columns)) {
                row!(self, _Columns { Table: table, Number: number, Name: column.name, Type: column.type_bits() });
                let nullable = if column.is_nullable { "Y" } else { "N" };
                row!(self, _Validation { Table: table, Column: column.name, Nullable: nullable });
            }
        }
        let mut tables = Vec::new();
        for (name, columns) in CATALOG.into_iter().chain(SCHEMA) {
            let mut table = Table { name, columns: parse_columns(columns), rows: Vec::new() };
            for values in self.0.remove(name).unwrap_or_default() {
                table.add(values)?;
            }
            tables.push(table);
        }
        ensure!(self.0.is_empty(), "the schema lacks {:?}", self.0.keys());
        Ok(tables)
    }
}

impl Table {
    fn add(&mut self, mut values: NamedValues) -> Result<()> {
        let mut row = Vec::with_capacity(self.columns.len());
        for column in &self.columns {
            let value = match values.iter().position(|(name, _)| *name == column.name) {
                Some(index) => values.swap_remove(index).1,
                None => Value::Null,
            };
            let value = if value.as_str() == Some("") { Value::Null } else { value };
            ensure!(column.is_nullable || !value.is_null(), "{}.{} is empty", self.name, column.name);
            if let (Kind::Text(limit @ 1..), Some(text)) = (column.kind, value.as_str())
                && text.chars().count() > limit.into()
            {
                fail!("{text} is too long for an msi, whose {}.{} holds {limit} characters", self.name, column.name;
                      "choose a shorter name");
            }
            row.push(value);
        }
        ensure!(values.is_empty(), "the table {} has no place for {values:?}", self.name);
        self.rows.push(row);
        Ok(())
    }
}

fn parse_columns(text: &'static str) -> Vec<Column> {
    let mut columns = Vec::new();
    for (name, kind) in text.split_whitespace().filter_map(|column| column.split_once(':')) {
        columns.push(Column {
            name: name.trim_start_matches('*'),
            is_key: name.starts_with('*'),
            is_nullable: kind.starts_with(char::is_uppercase),
            kind: match kind.to_lowercase().as_str() {
                "i2" => Kind::Short,
                "i4" => Kind::Long,
                "b0" => Kind::Stream,
                string => Kind::Text(string[1..].parse().unwrap_or(0)),
            },
        });
    }
    columns
}

impl Column {
    /// As `_Columns` states a type. The low byte is the size.
    fn type_bits(&self) -> i32 {
        const PERSISTENT: i32 = 0x100;
        const SHORT: i32 = 0x400;
        const STREAM: i32 = 0x800;
        const TEXT: i32 = 0xc00;
        const NULLABLE: i32 = 0x1000;
        const KEY: i32 = 0x2000;
        let kind = match self.kind {
            Kind::Short => SHORT | 2,
            Kind::Long => 4,
            Kind::Text(limit) => TEXT | i32::from(limit),
            Kind::Stream => STREAM,
        };
        kind | PERSISTENT | if self.is_nullable { NULLABLE } else { 0 } | if self.is_key { KEY } else { 0 }
    }
}

/// Keeps text literal in a column where `[NAME]` would be a property.
pub fn literal(text: &str) -> String {
    text.chars().map(|letter| if "[]{}".contains(letter) { format!("[\\{letter}]") } else { letter.into() }).collect()
}
