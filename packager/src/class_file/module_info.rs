//! `module-info.class`. Names are dotted.

use super::{ClassFile, Reader};

pub const REQUIRES_TRANSITIVE: u16 = 0x20;
pub const REQUIRES_STATIC: u16 = 0x40;
pub const NOT_RESOLVED_BY_DEFAULT: u16 = 0x1;
pub const INCUBATING: u16 = 0x8;

#[derive(Debug, Default, Clone)]
pub struct ModuleInfo {
    pub name: String,
    pub flags: u16,
    pub version: Option<String>,
    pub requires: Vec<Requires>,
    pub exports: Vec<Access>,
    pub opens: Vec<Access>,
    pub uses: Vec<String>,
    pub provides: Vec<Provides>,
    /// Empty if the file does not list them.
    pub packages: Vec<String>,
    pub main_class: Option<String>,
    pub platform: Option<String>,
    pub resolution: u16,
    pub hashes: Option<Hashes>,
}

/// Of the modules that belong with this one, and cannot be upgraded.
#[derive(Debug, Clone)]
pub struct Hashes {
    pub algorithm: String,
    pub by_module: Vec<(String, Vec<u8>)>,
}

#[derive(Debug, Clone)]
pub struct Requires {
    pub module: String,
    pub flags: u16,
    pub version: Option<String>,
}

/// An `exports` or `opens` clause.
#[derive(Debug, Clone)]
pub struct Access {
    pub package: String,
    pub flags: u16,
    /// Empty means everyone.
    pub to: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Provides {
    pub service: String,
    pub providers: Vec<String>,
}

impl ModuleInfo {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let class = ClassFile::parse(bytes)?;
        // Indexes are two bytes each and may all name one long text.
        let budget = std::cell::Cell::new(64 * bytes.len());
        let spend = |text: &str| {
            budget.get().checked_sub(text.len()).map(|left| budget.set(left)).map(|()| text.replace('/', "."))
        };
        let name = |reader: &mut Reader<'_>| spend(class.name(reader.u16()?)?);
        let optional_text = |reader: &mut Reader<'_>| match class.text(reader.u16()?) {
            Some(text) => spend(text).map(|_| Some(text.to_owned())),
            None => Some(None),
        };
        let access = |reader: &mut Reader<'_>| {
            Some(Access { package: name(reader)?, flags: reader.u16()?, to: reader.list(name)? })
        };

        let mut info = Self::default();
        for attribute in class.body()?.attributes {
            let reader = &mut Reader(attribute.body);
            match attribute.name {
                "Module" => {
                    (info.name, info.flags, info.version) = (name(reader)?, reader.u16()?, optional_text(reader)?);
                    info.requires = reader.list(|reader| {
                        Some(Requires { module: name(reader)?, flags: reader.u16()?, version: optional_text(reader)? })
                    })?;
                    (info.exports, info.opens, info.uses) =
                        (reader.list(access)?, reader.list(access)?, reader.list(name)?);
                    info.provides = reader
                        .list(|reader| Some(Provides { service: name(reader)?, providers: reader.list(name)? }))?;
                }
                "ModulePackages" => info.packages = reader.list(name)?,
                "ModuleMainClass" => info.main_class = Some(name(reader)?),
                "ModuleTarget" => info.platform = optional_text(reader)?,
                "ModuleResolution" => info.resolution = reader.u16()?,
                "ModuleHashes" => {
                    let hash = |reader: &mut Reader<'_>| Some((name(reader)?, reader.list(Reader::u8)?));
                    info.hashes = Some(Hashes { algorithm: optional_text(reader)??, by_module: reader.list(hash)? });
                }
                _ => {}
            }
        }
        Some(info).filter(|info| !info.name.is_empty())
    }

    /// The modules that must be there at run time.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        self.requires
            .iter()
            .filter(|requires| requires.flags & REQUIRES_STATIC == 0)
            .map(|requires| requires.module.as_str())
    }
}
