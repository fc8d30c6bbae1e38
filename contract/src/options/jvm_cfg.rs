//! Reads a runtime's `jvm.cfg`, which tells which VMs it has and what their names stand for.

const BYTE_ORDER_MARK: char = '\u{feff}';

/// What a launcher is to do when it is asked for a VM's name.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Rule {
    Known,
    AliasedTo(String),
    /// The VM exists, but a large machine gets this other one by default.
    IfServerClass(String),
    /// The default VM is used, with a warning.
    Warn,
    /// The default VM is used.
    Ignore,
    Error,
}

#[derive(Debug)]
struct Line {
    name: String,
    rule: Rule,
}

/// It has at least one line, and the first names the default VM.
#[derive(Debug)]
pub struct JvmCfg(Vec<Line>);

#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    /// The name of the folder that holds the VM's library.
    pub name: String,
    pub warning: Option<String>,
}

impl Line {
    fn parse(words: &[&str]) -> Option<Self> {
        let vm_name = |word: &str| word.strip_prefix('-').map(str::to_owned);
        let (name, rest) = words.split_first()?;
        let rule = match rest {
            ["KNOWN", ..] => Rule::Known,
            ["WARN", ..] => Rule::Warn,
            ["IGNORE", ..] => Rule::Ignore,
            ["ERROR", ..] => Rule::Error,
            ["ALIASED_TO", other, ..] => Rule::AliasedTo(vm_name(other)?),
            ["IF_SERVER_CLASS", other, ..] => Rule::IfServerClass(vm_name(other)?),
            _ => return None,
        };
        Some(Self { name: vm_name(name)?, rule })
    }
}

impl JvmCfg {
    pub fn parse(text: &str) -> Result<Self, String> {
        const EXPECTED: &str = "`-name KNOWN`, `IGNORE`, `WARN`, `ERROR` or `ALIASED_TO -other`";

        let mut lines = Vec::new();
        for (index, line) in text.trim_start_matches(BYTE_ORDER_MARK).lines().enumerate() {
            let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            if !words.is_empty() {
                lines.push(Line::parse(&words).ok_or_else(|| format!("line {} is not {EXPECTED}", index + 1))?);
            }
        }
        if lines.is_empty() {
            return Err("it names no VM".into());
        }
        Ok(Self(lines))
    }

    /// Whether the file has a line for this name, which has no `-` before it.
    pub fn names(&self, vm: &str) -> bool {
        self.rule(vm).is_some()
    }

    fn rule(&self, vm: &str) -> Option<&Rule> {
        self.0.iter().find(|line| line.name == vm).map(|line| &line.rule)
    }

    /// Follows the rules from the name that the user `asked` for, or from the default.
    pub fn choose(&self, asked: Option<&str>, is_server_class: impl FnOnce() -> bool) -> Result<Choice, String> {
        let first = &self.0[0];
        let default = match &first.rule {
            Rule::IfServerClass(other) if is_server_class() => other,
            _ => &first.name,
        };
        let mut name = asked.unwrap_or(default);
        let mut warning = None;
        // A chain with more steps than the file has lines goes round in a circle.
        for _ in 0..=self.0.len() {
            let rule = self.rule(name).ok_or_else(|| format!("unable to resolve the VM alias -{name}"))?;
            match rule {
                Rule::AliasedTo(other) => name = other,
                Rule::Error => return Err(format!("{name} VM not supported")),
                Rule::Warn if name != default => {
                    warning = Some(format!("{name} VM not supported; {default} VM will be used"));
                    name = default;
                }
                Rule::Ignore if name != default => name = default,
                _ => return Ok(Choice { name: name.to_owned(), warning }),
            }
        }
        Err("cycle in the alias list".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const CFG: &str = "\u{feff}# comment\r\n-server KNOWN\r\n\r\n-client IGNORE\n-old WARN\n-gone ERROR\n\
                       -fast ALIASED_TO -zero\n-zero KNOWN\n-a ALIASED_TO -b\n-b ALIASED_TO -a\n-lost ALIASED_TO -x";

    fn choose(asked: &str) -> Result<Choice, String> {
        JvmCfg::parse(CFG).unwrap().choose(Some(asked), || true)
    }

    #[test]
    fn each_rule_picks_its_vm() {
        assert_eq!(choose("client"), Ok(Choice { name: "server".into(), warning: None }));
        assert_eq!(choose("fast").unwrap().name, "zero");
        assert_eq!(choose("old").unwrap().warning.unwrap(), "old VM not supported; server VM will be used");
        assert_eq!(choose("gone"), Err("gone VM not supported".into()));
        assert_eq!(choose("a"), Err("cycle in the alias list".into()));
        assert_eq!(choose("lost"), Err("unable to resolve the VM alias -x".into()));
    }

    #[test]
    fn the_default_may_depend_on_the_machine() {
        let cfg = JvmCfg::parse("-client IF_SERVER_CLASS -server\n-server KNOWN\n").unwrap();
        assert_eq!(cfg.choose(None, || true).unwrap().name, "server");
        assert_eq!(cfg.choose(None, || false).unwrap().name, "client");
        assert_eq!(cfg.choose(Some("client"), || true).unwrap().name, "client");
    }

    #[test]
    fn a_bad_line_is_named() {
        assert!(JvmCfg::parse("-server KNOWN\nclient KNOWN").unwrap_err().starts_with("line 2"));
        assert_eq!(JvmCfg::parse("# nothing").unwrap_err(), "it names no VM");
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn a_chosen_vm_is_one_of_the_file(text in "(-[abc] (KNOWN|WARN|IGNORE|ERROR|ALIASED_TO -[abcd])\n){1,5}") {
            let cfg = JvmCfg::parse(&text).unwrap();
            if let Ok(choice) = cfg.choose(Some("b"), || true) {
                prop_assert!(cfg.names(&choice.name));
            }
        }
    }
}
