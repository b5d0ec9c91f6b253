//! From HTML to a `Document`, in one pass.
//!
//! Elements open and close as in the HTML Standard wherever that decides which block a text is in. What the
//! Standard does only to keep formatting, by copying and moving elements, is left out.

mod attributes;
mod raw_text;
mod stack;
pub mod tags;
mod tokens;
mod tree;

use html5gum::State;

use super::Limits;
use super::document::{Document, Excess};
use super::lines::{LineWriter, into_string};
use raw_text::RawTextReader;
use tokens::Tokens;
use tree::TreeBuilder;

pub fn parse_html(source: &str, is_xml: bool, limits: &Limits) -> Document {
    let mut markup = source.as_bytes();
    let mut builder = TreeBuilder::new(limits, markup.len(), is_xml || markup.trim_ascii_start().starts_with(b"<?xml"));
    let (mut tokens, mut raw_text) = (Tokens::new(limits.attributes), RawTextReader::new());
    while let Some(position) = tokens.run(markup, State::Data, &mut builder).filter(|_| !builder.is_full()) {
        let element = raw_text.read(&tokens.token, &markup[position..], builder.is_xml);
        builder.raw_text(&tokens.token, element.content);
        markup = element.rest;
    }
    builder.finish()
}

/// Give the tidied lines of plain text.
pub fn plain_lines(source: &str) -> String {
    let mut writer = LineWriter::default();
    for line in source.split(['\r', '\n']) {
        writer.write(line.as_bytes());
        writer.end_line();
    }
    writer.text.pop();
    into_string(writer.text)
}

/// Cut `source` after its first `limit` lines.
pub fn first_lines(source: &str, limit: usize) -> (&str, Option<Excess>) {
    let bytes = source.as_bytes();
    if bytes.len() <= limit {
        return (source, None);
    }
    let mut ends = memchr::memchr2_iter(b'\r', b'\n', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    match ends.nth(limit.saturating_sub(1)) {
        Some(end) if end + 1 < bytes.len() => (&source[..end], Some(Excess::Lines)),
        _ => (source, None),
    }
}
