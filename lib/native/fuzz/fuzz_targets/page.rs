//! Read any bytes as a page. `make fuzz` runs this.

#![no_main]

#[path = "../../tests/checks/mod.rs"]
mod checks;

use crawlrank_native::html::Syntax;
use encoding_rs::{ISO_2022_JP, UTF_8, WINDOWS_1251};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (encoding, syntax) = match bytes.first() {
        Some(0) => (UTF_8, Syntax::PlainText),
        Some(1) => (UTF_8, Syntax::Xhtml),
        Some(2) => (WINDOWS_1251, Syntax::Html),
        Some(3) => (ISO_2022_JP, Syntax::Html),
        _ => (UTF_8, Syntax::Html),
    };
    checks::read_and_check(bytes, encoding, syntax);
});
