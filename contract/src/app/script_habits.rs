//! What a generated start script does at each launch, and the launcher that replaces it does too.

use crate::record::Record;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ScriptHabits {
    /// The variables whose words the script passes to the JVM, in its order.
    pub option_variables: Vec<String>,
}

impl ScriptHabits {
    pub fn write(&self, record: &mut Record) {
        record.put_all("option-variable", &self.option_variables);
    }

    pub fn read(record: &Record) -> Self {
        Self { option_variables: record.all("option-variable") }
    }
}
