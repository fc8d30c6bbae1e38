//! Which methods of a JDK may call which.
//!
//! A call of a method is also one of each method that overrides it. For methods that everything overrides, such as
//! `toString` and `run`, that would join all to all. Those count as called by the object's constructor instead.

use std::collections::{HashMap, VecDeque};

use rpack::class_file::{Body, ClassFile, PRIVATE, PUBLIC, STATIC};

use super::bytecode::{self, MemberName, Use};

const PROTECTED: u16 = 0x4;
const SYNTHETIC: u16 = 0x1000;

/// How the names of the types begin whose methods everything overrides.
const GENERAL_TYPES: &[&str] = &[
    "java/io/Closeable",
    "java/io/DataInput",
    "java/io/DataOutput",
    "java/io/Externalizable",
    "java/io/Filter",
    "java/io/Flushable",
    "java/io/InputStream",
    "java/io/ObjectInput",
    "java/io/ObjectOutput",
    "java/io/OutputStream",
    "java/io/Reader",
    "java/io/Writer",
    "java/lang/Appendable",
    "java/lang/AutoCloseable",
    "java/lang/CharSequence",
    "java/lang/ClassLoader",
    "java/lang/ClassValue",
    "java/lang/Comparable",
    "java/lang/Enum",
    "java/lang/Iterable",
    "java/lang/Object",
    "java/lang/Readable",
    "java/lang/Record",
    "java/lang/Runnable",
    "java/lang/ScopedValue",
    "java/lang/Thread",
    "java/lang/Throwable",
    "java/lang/reflect/InvocationHandler",
    "java/security/Permission",
    "java/security/Privileged",
    "java/util/Abstract",
    "java/util/Collection",
    "java/util/Comparator",
    "java/util/Dictionary",
    "java/util/Enumeration",
    "java/util/Hash",
    "java/util/Iterator",
    "java/util/List",
    "java/util/Map",
    "java/util/Set",
    "java/util/Spliterator",
    "java/util/TimerTask",
    "java/util/concurrent/",
    "java/util/function/",
];

pub struct Class<'a> {
    pub module: &'a str,
    pub is_public: bool,
    file: ClassFile<'a>,
    body: Body<'a>,
}

impl<'a> Class<'a> {
    pub fn parse(module: &'a str, bytes: &'a [u8]) -> Self {
        let file = ClassFile::parse(bytes).unwrap();
        let body = file.body().unwrap();
        Self { module, is_public: is_public(bytes), file, body }
    }
}

fn is_public(bytes: &[u8]) -> bool {
    let mut reader = rpack::class_file::Reader(&bytes[8..]);
    let mut slots = usize::from(reader.u16().unwrap()) - 1;
    while slots > 0 {
        let tag = reader.u8().unwrap();
        let (length, taken) =
            rpack::class_file::constant_size(tag).unwrap_or_else(|| (reader.u16().unwrap().into(), 1));
        reader.take(length).unwrap();
        slots -= taken;
    }
    reader.u16().unwrap() & PUBLIC != 0
}

pub struct Method<'a> {
    pub module: &'a str,
    pub name: MemberName<'a>,
    flags: u16,
    pub stretches: Vec<Vec<Use<'a>>>,
    callers: Vec<Caller>,
}

impl Method<'_> {
    pub fn is_visible(&self) -> bool {
        self.flags & (PUBLIC | PROTECTED) != 0 && self.flags & SYNTHETIC == 0
    }
}

struct Caller {
    method: usize,
    /// The stretch of the caller's code and the place in it, if an instruction makes the call.
    place: Option<(usize, usize)>,
}

pub struct CallGraph<'a> {
    pub classes: HashMap<&'a str, Class<'a>>,
    pub methods: Vec<Method<'a>>,
    numbers: HashMap<MemberName<'a>, usize>,
    /// For each class, itself and all its supertypes, the superclasses first.
    pub lineages: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> CallGraph<'a> {
    pub fn new(classes: Vec<Class<'a>>) -> Self {
        let mut methods = Vec::new();
        for Class { module, file, body, .. } in &classes {
            let attribute = body.attributes.iter().find(|attribute| attribute.name == "BootstrapMethods");
            let bootstraps = attribute.map(|attribute| bytecode::bootstraps(attribute.body)).unwrap_or_default();
            for method in &body.methods {
                let name = (body.name, method.name, method.descriptor);
                let stretches = bytecode::stretches(file, method, &bootstraps);
                methods.push(Method { module, name, flags: method.flags, stretches, callers: Vec::new() });
            }
        }
        let numbers = methods.iter().enumerate().map(|(number, method)| (method.name, number)).collect();
        let classes = classes.into_iter().map(|class| (class.body.name, class)).collect();
        let mut graph = Self { classes, methods, numbers, lineages: HashMap::new() };
        graph.lineages = graph.classes.keys().map(|&class| (class, graph.lineage(class))).collect();

        let mut calls = Vec::new();
        for method in 0..graph.methods.len() {
            graph.add_instructions(method, &mut calls);
            graph.add_overriding(method, &mut calls);
        }
        for (callee, caller) in calls {
            graph.methods[callee].callers.push(caller);
        }
        graph
    }

    fn lineage(&self, class: &'a str) -> Vec<&'a str> {
        let superclass = |class: &&str| self.classes.get(class)?.body.super_class;
        let mut lineage: Vec<&str> = std::iter::successors(Some(class), superclass).collect();
        let mut next = 0;
        while let Some(class) = lineage.get(next) {
            next += 1;
            for interface in self.classes.get(class).into_iter().flat_map(|class| &class.body.interfaces) {
                if !lineage.contains(interface) {
                    lineage.push(interface);
                }
            }
        }
        lineage
    }

    fn resolve(&self, (class, name, descriptor): MemberName<'a>) -> Option<usize> {
        self.lineages.get(class)?.iter().find_map(|&class| self.numbers.get(&(class, name, descriptor)).copied())
    }

    fn add_instructions(&self, method: usize, calls: &mut Vec<(usize, Caller)>) {
        for (stretch, uses) in self.methods[method].stretches.iter().enumerate() {
            for (place, used) in uses.iter().enumerate() {
                let callee = match *used {
                    Use::Call(name) => self.resolve(name),
                    Use::StaticField((class, ..)) => self.numbers.get(&(class, "<clinit>", "()V")).copied(),
                    Use::ClassLiteral(_) | Use::Text(_) => None,
                };
                calls.extend(callee.map(|callee| (callee, Caller { method, place: Some((stretch, place)) })));
            }
        }
    }

    fn add_overriding(&self, method: usize, calls: &mut Vec<(usize, Caller)>) {
        let Method { name: (class, name, descriptor), flags, .. } = self.methods[method];
        if flags & (STATIC | PRIVATE) != 0 || name == "<init>" {
            return;
        }
        let supertypes = self.lineages[class][1..].iter();
        let overridden: Vec<usize> =
            supertypes.filter_map(|&class| self.numbers.get(&(class, name, descriptor)).copied()).collect();
        let is_general =
            |&other: &usize| GENERAL_TYPES.iter().any(|start| self.methods[other].name.0.starts_with(start));
        // An object of another module's class can only be there if that module is.
        let is_in_same_module = |&other: &usize| self.methods[other].module == self.methods[method].module;
        let mut callers: Vec<usize> = overridden.iter().copied().filter(is_in_same_module).collect();
        if overridden.iter().any(is_general) {
            let constructors = self.classes[class].body.methods.iter().filter(|method| method.name == "<init>");
            callers = constructors.map(|method| self.numbers[&(class, method.name, method.descriptor)]).collect();
        }
        calls.extend(callers.into_iter().map(|caller| (method, Caller { method: caller, place: None })));
    }

    /// Each method that leads to one of `ends`, with the next method on its shortest way there.
    ///
    /// `counts` gets a caller, a callee, and what the caller uses just before the call.
    pub fn ways_to(
        &self,
        ends: &[usize],
        counts: impl Fn(&Method<'a>, MemberName<'a>, &[Use<'a>]) -> bool,
    ) -> HashMap<usize, Option<usize>> {
        let mut ways: HashMap<usize, Option<usize>> = ends.iter().map(|&end| (end, None)).collect();
        let mut pending: VecDeque<usize> = ends.iter().copied().collect();
        while let Some(callee) = pending.pop_front() {
            for Caller { method, place } in &self.methods[callee].callers {
                let caller = &self.methods[*method];
                let before = place.map_or(&[][..], |(stretch, place)| &caller.stretches[stretch][..place]);
                if !ways.contains_key(method) && counts(caller, self.methods[callee].name, before) {
                    ways.insert(*method, Some(callee));
                    pending.push_back(*method);
                }
            }
        }
        ways
    }
}
