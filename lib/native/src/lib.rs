//! crawlrank's native core: the loops that run for each byte, word or posting.
//!
//! Everything is plain Rust except `python`, which holds the bindings.

pub mod duplicates;
pub mod graph;
pub mod html;
pub mod index;
#[cfg(feature = "python")]
mod python;
pub mod text;
pub mod url;
