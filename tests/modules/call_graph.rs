//! Finds which methods of a JDK may call which.
//!
//! A call of a method is also one of each method that overrides it. For methods that everything overrides, such as
//! `toString` and `run`, that would join all to all. Those count as called by the object's constructor instead.

use std::collections::{HashMap, VecDeque};

use rpack_java_files::class_file::{Body, ClassFile, MemberRef, PRIVATE, PROTECTED, PUBLIC, STATIC, SYNTHETIC};

use super::bytecode::{self, Use};

/// Everything overrides the methods of the types whose names begin with one of these.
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
    file: ClassFile<'a>,
    body: Body<'a>,
}

impl<'a> Class<'a> {
    pub fn parse(module: &'a str, bytes: &'a [u8]) -> Self {
        let file = ClassFile::parse(bytes).unwrap();
        let body = file.body().unwrap();
        Self { module, file, body }
    }

    pub fn is_public(&self) -> bool {
        self.body.flags & PUBLIC != 0
    }

    fn methods(&self) -> Vec<Method<'a>> {
        let attribute = self.body.attributes.iter().find(|attribute| attribute.name == "BootstrapMethods");
        let bootstrap_arguments =
            attribute.map(|attribute| bytecode::bootstrap_arguments(attribute.body)).unwrap_or_default();
        let mut methods = Vec::new();
        for method in &self.body.methods {
            methods.push(Method {
                module: self.module,
                member: MemberRef { class: self.body.name, name: method.name, descriptor: method.descriptor },
                flags: method.flags,
                blocks: bytecode::blocks(&self.file, method, &bootstrap_arguments),
            });
        }
        methods
    }
}

/// This is a method's place in [`CallGraph::methods`].
pub type MethodId = usize;

pub struct Method<'a> {
    pub module: &'a str,
    pub member: MemberRef<'a>,
    flags: u16,
    pub blocks: Vec<Vec<Use<'a>>>,
}

impl Method<'_> {
    pub fn is_visible(&self) -> bool {
        self.flags & (PUBLIC | PROTECTED) != 0 && self.flags & SYNTHETIC == 0
    }
}

struct Call {
    caller: MethodId,
    callee: MethodId,
    /// A call that only stands for overriding has no instruction.
    instruction: Option<Place>,
}

/// This is an entry of [`Method::blocks`].
#[derive(Clone, Copy)]
struct Place {
    block: usize,
    index: usize,
}

/// For each method that leads to a goal, this has the next method on its shortest way there. A goal has none.
pub type Ways = HashMap<MethodId, Option<MethodId>>;

#[derive(Default)]
pub struct CallGraph<'a> {
    pub classes: HashMap<&'a str, Class<'a>>,
    pub methods: Vec<Method<'a>>,
    /// For each class, this has the class itself and then all its supertypes, the superclasses first.
    pub lineages: HashMap<&'a str, Vec<&'a str>>,
    ids: HashMap<MemberRef<'a>, MethodId>,
    /// For each method, this has the calls of it.
    calls_of: Vec<Vec<Call>>,
}

impl<'a> CallGraph<'a> {
    pub fn new(classes: Vec<Class<'a>>) -> Self {
        let mut graph = Self::default();
        for class in classes {
            for method in class.methods() {
                graph.ids.insert(method.member, graph.methods.len());
                graph.methods.push(method);
                graph.calls_of.push(Vec::new());
            }
            graph.classes.insert(class.body.name, class);
        }
        graph.lineages = graph.classes.keys().map(|&class| (class, graph.lineage(class))).collect();

        for method in 0..graph.methods.len() {
            let mut calls = graph.calls_by_instructions(method);
            for caller in graph.callers_by_overriding(method) {
                calls.push(Call { caller, callee: method, instruction: None });
            }
            for call in calls {
                graph.calls_of[call.callee].push(call);
            }
        }
        graph
    }

    fn lineage(&self, class: &'a str) -> Vec<&'a str> {
        let superclass = |class: &&str| self.classes.get(class)?.body.super_class;
        let mut lineage: Vec<&str> = std::iter::successors(Some(class), superclass).collect();
        let mut next = 0;
        while let Some(name) = lineage.get(next) {
            next += 1;
            let Some(class) = self.classes.get(name) else { continue };
            for interface in &class.body.interfaces {
                if !lineage.contains(interface) {
                    lineage.push(interface);
                }
            }
        }
        lineage
    }

    /// Returns the method of this name and descriptor in the member's class and in each of its supertypes.
    fn declarations(&self, member: MemberRef<'a>) -> impl Iterator<Item = MethodId> {
        let lineage = self.lineages.get(member.class).into_iter().flatten();
        lineage.filter_map(move |&class| self.ids.get(&MemberRef { class, ..member }).copied())
    }

    fn calls_by_instructions(&self, caller: MethodId) -> Vec<Call> {
        let mut calls = Vec::new();
        for (block, uses) in self.methods[caller].blocks.iter().enumerate() {
            for (index, used) in uses.iter().enumerate() {
                let callee = match *used {
                    Use::Call(member) => self.declarations(member).next(),
                    Use::StaticField(field) => {
                        self.ids.get(&MemberRef { class: field.class, name: "<clinit>", descriptor: "()V" }).copied()
                    }
                    Use::ClassLiteral(_) | Use::Text(_) => None,
                };
                if let Some(callee) = callee {
                    calls.push(Call { caller, callee, instruction: Some(Place { block, index }) });
                }
            }
        }
        calls
    }

    fn callers_by_overriding(&self, method: MethodId) -> Vec<MethodId> {
        let Method { module, member, flags, .. } = self.methods[method];
        if flags & (STATIC | PRIVATE) != 0 || member.name == "<init>" {
            return Vec::new();
        }
        let mut overridden: Vec<MethodId> = self.declarations(member).skip(1).collect();
        let is_general = |class: &str| GENERAL_TYPES.iter().any(|start| class.starts_with(start));
        if overridden.iter().any(|&other| is_general(self.methods[other].member.class)) {
            return self.constructors(member.class);
        }
        // An object of another module's class can only be there if that module is.
        overridden.retain(|&other| self.methods[other].module == module);
        overridden
    }

    fn constructors(&self, class: &'a str) -> Vec<MethodId> {
        let constructors = self.classes[class].body.methods.iter().filter(|method| method.name == "<init>");
        constructors
            .map(|method| self.ids[&MemberRef { class, name: method.name, descriptor: method.descriptor }])
            .collect()
    }

    /// Follows the calls backwards from `goals`, as far as `counts` lets it.
    ///
    /// `counts` gets a caller, a callee, and what the caller uses just before the call.
    pub fn ways_to(&self, goals: &[MethodId], counts: impl Fn(&Method<'a>, MemberRef<'a>, &[Use<'a>]) -> bool) -> Ways {
        let mut ways: Ways = goals.iter().map(|&goal| (goal, None)).collect();
        let mut pending: VecDeque<MethodId> = goals.iter().copied().collect();
        while let Some(callee) = pending.pop_front() {
            for call in &self.calls_of[callee] {
                let caller = &self.methods[call.caller];
                let before = match call.instruction {
                    Some(Place { block, index }) => &caller.blocks[block][..index],
                    None => &[],
                };
                if !ways.contains_key(&call.caller) && counts(caller, self.methods[callee].member, before) {
                    ways.insert(call.caller, Some(callee));
                    pending.push_back(call.caller);
                }
            }
        }
        ways
    }
}
