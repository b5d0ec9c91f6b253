//! Finding the end of an element whose content is not markup. Scripts and styles are most of a modern page, and a
//! search for their end tag is many times faster than tokenising them.

use html5gum::State;
use memchr::memmem;

use super::tags::{Attribute, Tag};
use super::tokens::{TagToken, Tokens};

/// The content of an element, and where markup goes on after it.
pub struct RawText<'a> {
    pub content: &'a [u8],
    pub rest: &'a [u8],
}

pub struct RawTextReader {
    /// A bit for each kind of element whose end tag is known not to follow.
    never_closed: u128,
    end_tags: memmem::Finder<'static>,
    comments: memmem::Finder<'static>,
}

impl RawTextReader {
    pub fn new() -> Self {
        Self { never_closed: 0, end_tags: memmem::Finder::new("</"), comments: memmem::Finder::new("<!--") }
    }

    /// Read the element that `token` starts from `markup`, which follows that tag.
    ///
    /// A browser lets `<iframe/>` or a `<title>` without an end tag swallow the page. Here they are empty.
    pub fn read<'a>(&mut self, token: &TagToken, markup: &'a [u8], is_xml: bool) -> RawText<'a> {
        let empty = RawText { content: &[], rest: markup };
        let next_tag = || memchr::memchr(b'<', markup).unwrap_or(markup.len());
        let holds_code = matches!(token.tag, Tag::Script | Tag::Style) && !token.has(Attribute::Src);
        if token.self_closing && (is_xml || !holds_code) && !is_end_tag(&markup[next_tag()..], &token.name) {
            return empty;
        }
        let Some(end) = self.find_end(token, markup) else {
            let end = match token.tag {
                Tag::Title => next_tag(),
                Tag::Xmp | Tag::Plaintext => markup.len(),
                _ if holds_code && !token.self_closing => markup.len(),
                _ => 0,
            };
            return RawText { content: &markup[..end], rest: &markup[end..] };
        };
        let content = &markup[..end];
        if token.tag == Tag::Script && self.comments.find(content).is_some() {
            // Within a comment, a script may write another script, whose end tag does not count.
            let after = Tokens::new(0).run(markup, State::ScriptData, &mut Vec::new());
            return RawText { content, rest: &markup[after.unwrap_or(markup.len())..] };
        }
        RawText { content, rest: &markup[end..] }
    }

    fn find_end(&mut self, token: &TagToken, markup: &[u8]) -> Option<usize> {
        let bit = 1 << token.tag as u8;
        if self.never_closed & bit != 0 || token.tag == Tag::Plaintext {
            return None;
        }
        let end = self.end_tags.find_iter(markup).find(|&at| is_end_tag(&markup[at..], &token.name));
        self.never_closed |= if end.is_none() { bit } else { 0 };
        end
    }
}

fn is_end_tag(markup: &[u8], name: &[u8]) -> bool {
    let Some((found, after)) = markup.strip_prefix(b"</").and_then(|rest| rest.split_at_checked(name.len())) else {
        return false;
    };
    found.eq_ignore_ascii_case(name)
        && after.first().is_some_and(|&b| b.is_ascii_whitespace() || b == b'/' || b == b'>')
}

/// Replace character references, such as `&amp;`.
pub fn unescape(text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    Tokens::new(0).run(text, State::RcData, &mut plain);
    plain
}
