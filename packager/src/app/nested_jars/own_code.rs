//! Looks for signs that the app's own code works only under Spring Boot's loader.
//!
//! Libraries are not searched. Many know of the loader, and all of those work without it too.

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;
use rpack_java_files::class_file::{ClassFile, PRIVATE, PUBLIC, STATIC};
use rpack_java_files::jar::MAX_ENTRY_BYTES;

use super::obstacle::keep_nested;
use crate::app::classes::Classes;
use crate::app::code::Code;
use crate::app::javafx;
use crate::app::main_method::FIRST_JAVA_WITH_FLEXIBLE_MAIN;
use crate::app::spring_boot::CLASSES_FOLDER;
use crate::jar::Jar;
use crate::tree;

const LOADER_PACKAGE: &str = "org/springframework/boot/loader/";
const URL_CLASS_LOADER: &str = "java/net/URLClassLoader";
/// Code that has one of these texts looks into its own jar, or at the loader's classes.
const SIGNS_OF_THE_LOADER: [&str; 2] = ["BOOT-INF", LOADER_PACKAGE];
/// Under the loader, a resource of one of these names is the folder of the app's classes.
const NAMES_OF_THE_ROOT: [&str; 6] = ["", "/", ".", "./", "classpath:", "classpath:/"];
const SPRINGS_FINDERS: [&str; 2] =
    ["org/springframework/core/io/ClassPathResource", "org/springframework/util/ResourceUtils"];
const SETTINGS_EXTENSIONS: [&str; 4] = ["properties", "yml", "yaml", "xml"];
const ENTRIES_PER_TASK: usize = 500;

/// Searches the classes and the settings files of the Spring Boot jar.
pub fn check(jar: &Jar) -> Result<()> {
    let mut to_read = Vec::new();
    for (index, name) in jar.names().map(String::from_utf8_lossy).enumerate() {
        let is_class = name.ends_with(".class") && !name.starts_with(LOADER_PACKAGE);
        let is_settings = name.starts_with(CLASSES_FOLDER) && tree::has_extension(&name, &SETTINGS_EXTENSIONS);
        if (is_class || is_settings) && jar.entry(index)?.size() <= MAX_ENTRY_BYTES {
            to_read.push((index, name));
        }
    }
    let results = to_read.par_chunks(ENTRIES_PER_TASK).map(|entries| {
        let mut reader = jar.reader();
        entries.iter().try_for_each(|(index, name)| check_entry(name, reader.read(*index)?))
    });
    // The first in the jar's order is reported, however the work was shared out.
    results.find_first(Result::is_err).unwrap_or(Ok(()))
}

fn check_entry(name: &str, bytes: &[u8]) -> Result<()> {
    let has = |text: &str| memmem::find(bytes, text.as_bytes()).is_some();
    if let Some(sign) = SIGNS_OF_THE_LOADER.into_iter().find(|sign| has(sign)) {
        keep_nested!("{name} names {sign}");
    }
    if has(URL_CLASS_LOADER) && ClassFile::parse(bytes).is_some_and(|class| expects_url_class_loader(&class)) {
        keep_nested!("{name} may take its class loader for a URLClassLoader, as Spring Boot's is and Java's is not");
    }
    if has("Resource") && ClassFile::parse(bytes).is_some_and(|class| asks_for_the_root(&class)) {
        keep_nested!("{name} asks for the root of its class path, which Java finds in no jar");
    }
    Ok(())
}

/// Whether the class has a call such as `getResource("")`.
fn asks_for_the_root(class: &ClassFile<'_>) -> bool {
    let methods = class.body().map(|body| body.methods).unwrap_or_default();
    let attributes = methods.iter().flat_map(|method| &method.attributes);
    let mut bodies = attributes.filter(|attribute| attribute.name == "Code").map(|attribute| attribute.body);
    // Instructions are not told from their operands, since operands hardly ever spell such a call.
    bodies.any(|code| (0..code.len()).any(|start| begins_by_asking_for_the_root(class, &code[start..])))
}

fn begins_by_asking_for_the_root(class: &ClassFile<'_>, code: &[u8]) -> bool {
    const LDC: u8 = 0x12;
    const LDC_W: u8 = 0x13;
    const FIRST_INVOKE: u8 = 0xb6;
    const LAST_INVOKE: u8 = 0xb9;
    let (constant, rest) = match code {
        [LDC, index, rest @ ..] => (u16::from(*index), rest),
        [LDC_W, high, low, rest @ ..] => (u16::from_be_bytes([*high, *low]), rest),
        _ => return false,
    };
    let [FIRST_INVOKE..=LAST_INVOKE, high, low, ..] = *rest else { return false };
    let Some(method) = class.member_ref(u16::from_be_bytes([high, low])) else { return false };
    let finds_a_resource = method.name.starts_with("getResource") || SPRINGS_FINDERS.contains(&method.class);
    finds_a_resource && class.name(constant).is_some_and(|text| NAMES_OF_THE_ROOT.contains(&text))
}

/// A class that makes such a loader itself is taken to use only that one.
fn expects_url_class_loader(class: &ClassFile<'_>) -> bool {
    let asks_for_a_loader = class.member_refs().any(|used| used.descriptor.ends_with(")Ljava/lang/ClassLoader;"));
    let makes_one = class
        .member_refs()
        .any(|used| used.class == URL_CLASS_LOADER && ["<init>", "newInstance"].contains(&used.name));
    asks_for_a_loader && !makes_one
}

/// The loader calls any static `main` that the class declares. This checks that Java would call the same one.
pub fn check_start_class(code: &[Code], name: &str) -> Result<()> {
    let classes = Classes::unversioned(code);
    let bytes = classes.find(&name.replace('.', "/"))?.map(|found| found.bytes).unwrap_or_default();
    let Some(class) = ClassFile::parse(&bytes) else { keep_nested!("its Start-Class {name} cannot be read") };
    if javafx::extends_application(&classes, &bytes)? {
        keep_nested!("{name} is a JavaFX application, whose main method Java would pass over");
    }

    let mut mains = class.body().map(|body| body.methods).unwrap_or_default();
    mains.retain(|method| method.name == "main");
    let with_arguments = mains.iter().find(|method| method.descriptor == "([Ljava/lang/String;)V");
    let is_flexible = class.java_release >= FIRST_JAVA_WITH_FLEXIBLE_MAIN;
    let java_calls_it = match with_arguments.or(mains.iter().find(|method| method.descriptor == "()V")) {
        Some(main) if is_flexible => main.flags & (STATIC | PRIVATE) == STATIC,
        Some(main) => with_arguments.is_some() && main.flags & (STATIC | PUBLIC) == STATIC | PUBLIC,
        None => false,
    };
    if !java_calls_it {
        keep_nested!("{name} does not declare `public static void main(String[])`");
    }
    Ok(())
}
