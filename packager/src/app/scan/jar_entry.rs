//! Says where in the app's code something was found.

use std::fmt;
use std::sync::Arc;

/// An entry of a jar, or a file in a class folder. It displays as `com.example.Main in app.jar`.
#[derive(Debug, Clone)]
pub struct JarEntry {
    /// The name that the jar or class folder has in messages.
    pub jar: Arc<str>,
    pub name: Arc<str>,
}

impl fmt::Display for JarEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.strip_suffix(".class") {
            Some(class) => write!(formatter, "{} in {}", class.replace('/', "."), self.jar),
            None => write!(formatter, "{} in {}", self.name, self.jar),
        }
    }
}
