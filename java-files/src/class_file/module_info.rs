//! Reads a module's descriptor, `module-info.class`. All names in it have dots between their parts.

use super::reader::{Attribute, ClassFile};
use crate::byte_reader::Reader;

/// The descriptor's name in a jar, a class folder or a jimage.
pub const FILE_NAME: &str = "module-info.class";

/// This flag of a module opens all of its packages.
pub const OPEN: u16 = 0x20;
pub const REQUIRES_TRANSITIVE: u16 = 0x20;
pub const REQUIRES_STATIC: u16 = 0x40;
/// This flag of a module or a clause says that the language implies it, as it does `requires java.base`.
pub const MANDATED: u16 = 0x8000;

/// This is a flag of [`ModuleInfo::resolution`].
pub const NOT_RESOLVED_BY_DEFAULT: u16 = 0x1;
/// This is a flag of [`ModuleInfo::resolution`].
pub const INCUBATING: u16 = 0x8;

/// The texts that are copied out of a file may add up to this many times its size. Without a limit, a small file
/// could fill the memory, since an index takes two bytes and all of them may name one long text.
const MAX_EXPANSION: usize = 64;

#[derive(Debug, Default, Clone)]
pub struct ModuleInfo {
    pub name: String,
    pub flags: u16,
    pub version: Option<String>,
    pub requires: Vec<Requires>,
    pub exports: Vec<PackageAccess>,
    pub opens: Vec<PackageAccess>,
    pub uses: Vec<String>,
    pub provides: Vec<Provides>,
    /// This is empty if the file does not list the packages.
    pub packages: Vec<String>,
    pub main_class: Option<String>,
    /// The platform that the module is for, such as `linux-amd64`.
    pub platform: Option<String>,
    /// Flags with which the JDK's own modules say when they are resolved.
    pub resolution: u16,
    pub hashes: Option<Hashes>,
}

#[derive(Debug, Clone)]
pub struct Requires {
    pub module: String,
    pub flags: u16,
    pub version: Option<String>,
}

/// An `exports` or `opens` clause.
#[derive(Debug, Clone)]
pub struct PackageAccess {
    pub package: String,
    pub flags: u16,
    /// The modules that get access. If there are none, all do.
    pub to: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Provides {
    pub service: String,
    pub providers: Vec<String>,
}

/// The hashes of the modules that belong with this one, and so cannot be upgraded.
#[derive(Debug, Clone)]
pub struct Hashes {
    pub algorithm: String,
    pub modules: Vec<ModuleHash>,
}

#[derive(Debug, Clone)]
pub struct ModuleHash {
    pub module: String,
    pub hash: Vec<u8>,
}

impl ModuleInfo {
    /// Returns `None` if the file is malformed or describes no module.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let class = ClassFile::parse(bytes)?;
        let mut info = Self::default();
        let mut parser = Parser { class: &class, text_bytes_left: MAX_EXPANSION * bytes.len() };
        for attribute in class.body()?.attributes {
            parser.read_attribute(&attribute, &mut info)?;
        }
        if info.name.is_empty() { None } else { Some(info) }
    }

    /// Returns the modules that must be there at run time.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        let at_run_time = self.requires.iter().filter(|requires| requires.flags & REQUIRES_STATIC == 0);
        at_run_time.map(|requires| requires.module.as_str())
    }
}

impl PackageAccess {
    /// Whether the clause has no `to`, and so is for all modules.
    pub fn is_unqualified(&self) -> bool {
        self.to.is_empty()
    }
}

/// Each of its methods reads one item from a reader, and returns `None` if that is malformed.
struct Parser<'a> {
    class: &'a ClassFile<'a>,
    text_bytes_left: usize,
}

impl Parser<'_> {
    fn read_attribute(&mut self, attribute: &Attribute<'_>, info: &mut ModuleInfo) -> Option<()> {
        let reader = &mut Reader(attribute.body);
        match attribute.name {
            "Module" => {
                info.name = self.name(reader)?;
                info.flags = reader.u16()?;
                info.version = self.optional_text(reader)?;
                info.requires = reader.list(|reader| self.requires(reader))?;
                info.exports = reader.list(|reader| self.package_access(reader))?;
                info.opens = reader.list(|reader| self.package_access(reader))?;
                info.uses = self.names(reader)?;
                info.provides = reader.list(|reader| self.provides(reader))?;
            }
            "ModulePackages" => info.packages = self.names(reader)?,
            "ModuleMainClass" => info.main_class = Some(self.name(reader)?),
            "ModuleTarget" => info.platform = self.optional_text(reader)?,
            "ModuleResolution" => info.resolution = reader.u16()?,
            "ModuleHashes" => info.hashes = Some(self.hashes(reader)?),
            _ => {}
        }
        Some(())
    }

    fn requires(&mut self, reader: &mut Reader<'_>) -> Option<Requires> {
        Some(Requires { module: self.name(reader)?, flags: reader.u16()?, version: self.optional_text(reader)? })
    }

    fn package_access(&mut self, reader: &mut Reader<'_>) -> Option<PackageAccess> {
        Some(PackageAccess { package: self.name(reader)?, flags: reader.u16()?, to: self.names(reader)? })
    }

    fn provides(&mut self, reader: &mut Reader<'_>) -> Option<Provides> {
        Some(Provides { service: self.name(reader)?, providers: self.names(reader)? })
    }

    fn hashes(&mut self, reader: &mut Reader<'_>) -> Option<Hashes> {
        let algorithm = self.optional_text(reader).flatten()?;
        let modules = reader.list(|reader| self.module_hash(reader))?;
        Some(Hashes { algorithm, modules })
    }

    fn module_hash(&mut self, reader: &mut Reader<'_>) -> Option<ModuleHash> {
        Some(ModuleHash { module: self.name(reader)?, hash: reader.counted_bytes()?.to_vec() })
    }

    fn names(&mut self, reader: &mut Reader<'_>) -> Option<Vec<String>> {
        reader.list(|reader| self.name(reader))
    }

    fn name(&mut self, reader: &mut Reader<'_>) -> Option<String> {
        let name = self.class.name(reader.u16()?)?;
        self.count_against_limit(name)?;
        Some(name.replace('/', "."))
    }

    /// The inner `None` means that the file leaves the text out.
    fn optional_text(&mut self, reader: &mut Reader<'_>) -> Option<Option<String>> {
        let Some(text) = self.class.text(reader.u16()?) else { return Some(None) };
        self.count_against_limit(text)?;
        Some(Some(text.to_owned()))
    }

    fn count_against_limit(&mut self, text: &str) -> Option<()> {
        self.text_bytes_left = self.text_bytes_left.checked_sub(text.len())?;
        Some(())
    }
}
