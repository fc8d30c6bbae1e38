//! Writes code that leaves one of Java's immutable collections on the stack.

use rpack_java_files::class_file::Code;

/// These are types as a method's descriptor spells them.
pub const STRING: &str = "Ljava/lang/String;";
pub const SET: &str = "Ljava/util/Set;";
pub const LIST: &str = "Ljava/util/List;";
const OBJECT: &str = "Ljava/lang/Object;";

/// Up to this many elements are passed to `of` one by one, and more in an array.
const MAX_SINGLE_ARGUMENTS: usize = 2;

pub fn push_set<T>(code: &mut Code<'_>, items: &[T], push_element: impl Fn(&mut Code<'_>, &T)) {
    push_collection(code, "java/util/Set", items, push_element);
}

pub fn push_set_of_strings(code: &mut Code<'_>, texts: &[impl AsRef<str>]) {
    push_set(code, texts, |code, text| code.string(text.as_ref()));
}

pub fn push_list_of_strings(code: &mut Code<'_>, texts: &[String]) {
    push_collection(code, "java/util/List", texts, |code, text| code.string(text));
}

fn push_collection<T>(code: &mut Code<'_>, interface: &str, items: &[T], push_element: impl Fn(&mut Code<'_>, &T)) {
    let parameters = if items.len() <= MAX_SINGLE_ARGUMENTS {
        for item in items {
            push_element(code, item);
        }
        OBJECT.repeat(items.len())
    } else {
        code.array("java/lang/Object", items, push_element);
        format!("[{OBJECT}")
    };
    code.call_static_of_interface(interface, "of", &format!("({parameters})L{interface};"));
}

/// Pushes a `Map<String, Set<String>>`.
pub fn push_map_of_sets(code: &mut Code<'_>, entries: &[(&str, Vec<&str>)]) {
    code.array("java/util/Map$Entry", entries, |code, (key, values)| {
        code.string(key);
        push_set_of_strings(code, values);
        code.call_static_of_interface("java/util/Map", "entry", &format!("({OBJECT}{OBJECT})Ljava/util/Map$Entry;"));
    });
    code.call_static_of_interface("java/util/Map", "ofEntries", "([Ljava/util/Map$Entry;)Ljava/util/Map;");
}
