//! Writes code that builds one module's `ModuleDescriptor` with the JDK's internal builder.

use rpack_java_files::class_file::module_info::{
    MANDATED, OPEN, PackageAccess, Provides, REQUIRES_STATIC, REQUIRES_TRANSITIVE, Requires,
};
use rpack_java_files::class_file::{Code, ModuleInfo, SYNTHETIC};

use super::java_values::{LIST, SET, STRING, push_list_of_strings, push_set, push_set_of_strings};

pub const DESCRIPTOR: &str = "java/lang/module/ModuleDescriptor";
const BUILDER: &str = "jdk/internal/module/Builder";

/// Each flag of a module, with the builder's method that sets it.
const MODULE_FLAGS: [(u16, &str); 3] = [(OPEN, "open"), (SYNTHETIC, "synthetic"), (MANDATED, "mandated")];
/// Each flag of a clause, with the name of its constant in the clause's `Modifier` enum.
const CLAUSE_FLAGS: [(u16, &str); 4] = [
    (REQUIRES_TRANSITIVE, "TRANSITIVE"),
    (REQUIRES_STATIC, "STATIC"),
    (SYNTHETIC, "SYNTHETIC"),
    (MANDATED, "MANDATED"),
];
/// With this hash code, a descriptor computes the real one on demand, in each Java version's own way.
const NO_HASH_CODE: i32 = 0;

/// Leaves the module's descriptor on the stack.
pub fn push_descriptor(code: &mut Code<'_>, module: &ModuleInfo) {
    code.construct(BUILDER, &format!("({STRING})V"), |code| code.string(&module.name));
    for (flag, setter) in MODULE_FLAGS {
        if module.flags & flag != 0 {
            code.boolean(true);
            call_setter(code, setter, "Z");
        }
    }

    set_clauses(code, "Requires", &module.requires, push_requires);
    set_clauses(code, "Exports", &module.exports, push_package_access);
    set_clauses(code, "Opens", &module.opens, push_package_access);
    set_clauses(code, "Provides", &module.provides, push_provides);
    push_set_of_strings(code, &module.uses);
    call_setter(code, "uses", SET);
    push_set_of_strings(code, &module.packages);
    call_setter(code, "packages", SET);
    if let Some(version) = &module.version {
        code.string(version);
        call_setter(code, "version", STRING);
    }
    if let Some(main_class) = &module.main_class {
        code.string(main_class);
        call_setter(code, "mainClass", STRING);
    }

    code.int(NO_HASH_CODE);
    code.call_virtual(BUILDER, "build", &format!("(I)L{DESCRIPTOR};"));
}

/// Hands the value on the stack to the builder below it, and leaves the builder there.
fn call_setter(code: &mut Code<'_>, name: &str, parameter_type: &str) {
    code.call_virtual(BUILDER, name, &format!("({parameter_type})L{BUILDER};"));
}

/// Pushes the arguments that make one clause of the named class, and returns their types.
type PushArguments<T> = fn(&mut Code<'_>, &str, &T) -> String;

/// Hands the builder all clauses of one kind, which is named as its class in `ModuleDescriptor` is.
fn set_clauses<T>(code: &mut Code<'_>, kind: &str, clauses: &[T], push_arguments: PushArguments<T>) {
    let class = format!("{DESCRIPTOR}${kind}");
    code.array(&class, clauses, |code, clause| {
        let parameter_types = push_arguments(code, &class, clause);
        code.call_static(BUILDER, &format!("new{kind}"), &format!("({parameter_types})L{class};"));
    });
    call_setter(code, &kind.to_lowercase(), &format!("[L{class};"));
}

fn push_requires(code: &mut Code<'_>, class: &str, requires: &Requires) -> String {
    push_modifiers(code, class, requires.flags);
    code.string(&requires.module);
    let Some(version) = &requires.version else { return [SET, STRING].concat() };
    code.string(version);
    [SET, STRING, STRING].concat()
}

fn push_package_access(code: &mut Code<'_>, class: &str, access: &PackageAccess) -> String {
    push_modifiers(code, class, access.flags);
    code.string(&access.package);
    if access.is_unqualified() {
        return [SET, STRING].concat();
    }
    push_set_of_strings(code, &access.to);
    [SET, STRING, SET].concat()
}

fn push_provides(code: &mut Code<'_>, _class: &str, provides: &Provides) -> String {
    code.string(&provides.service);
    push_list_of_strings(code, &provides.providers);
    [STRING, LIST].concat()
}

fn push_modifiers(code: &mut Code<'_>, class: &str, flags: u16) {
    let present: Vec<_> = CLAUSE_FLAGS.into_iter().filter(|(flag, _)| flags & flag != 0).collect();
    push_set(code, &present, |code, (_, name)| code.enum_constant(&format!("{class}$Modifier"), name));
}
