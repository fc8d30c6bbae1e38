//! Java's file formats. Bytes go in and values come out.
