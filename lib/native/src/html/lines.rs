//! Text as it is stored: one line a block, single spaces, and no control or invisible characters.

use std::ops::Range;

/// A line of a page's text. It is never empty.
#[derive(Clone, Debug)]
pub struct Line {
    pub start: u32,
    pub end: u32,
    /// The innermost element that holds all of it.
    pub node: u32,
    /// Preformatted text had a blank line before it.
    pub after_blank: bool,
}

impl Line {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What stands between the text so far and the next character. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Gap {
    #[default]
    None,
    /// One element ends and the next begins. A style sheet may set them apart, so a change of case does.
    Elements,
    /// A link or a subscript begins. A number there is no part of a number before it.
    BeforeNumber,
    /// A superscript has ended, or a link to a footnote begins.
    Word,
    /// A superscript begins, and is marked by `^` if it would join a word.
    Superscript,
    Space,
}

/// A place that the writer can go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    pub length: usize,
    lines: usize,
    line_start: usize,
    node: u32,
}

#[derive(Default)]
pub struct LineWriter {
    /// The lines, each followed by a line feed.
    pub text: Vec<u8>,
    pub lines: Vec<Line>,
    /// The element of the line that is being written.
    pub node: u32,
    line_start: usize,
    gap: Gap,
    after_blank: bool,
}

impl LineWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: Vec::with_capacity(bytes), ..Default::default() }
    }

    pub fn line_is_empty(&self) -> bool {
        self.text.len() == self.line_start
    }

    pub fn separate(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    /// Turn the `^` that a superscript would get into a space, for a footnote's mark.
    pub fn begin_link(&mut self, within_page: bool) {
        match self.gap {
            Gap::Superscript => self.gap = Gap::Word,
            _ => self.separate(if within_page { Gap::BeforeNumber } else { Gap::None }),
        }
    }

    /// End a superscript that began at `start`. An ending, as in 21st, joins its word again.
    pub fn end_superscript(&mut self, start: usize) {
        let after_digit = start > 0 && self.text.get(start - 1).is_some_and(u8::is_ascii_digit);
        let is_ending = match self.text.get(start..).and_then(|written| written.strip_prefix(b"^")) {
            Some(b"st" | b"nd" | b"rd" | b"th" | b"ST" | b"ND" | b"RD" | b"TH" | b"er" | b"re" | b"me" | b"lle") => {
                true
            }
            Some(b"e" | b"es" | b"eme" | b"\xC3\xA8me" | b"\xC3\xA8re") => true,
            Some(b"o" | b"a" | b"os" | b"as" | b"de" | b"ste") => after_digit,
            _ => false,
        };
        if is_ending && start >= self.line_start {
            self.text.remove(start);
        }
        self.gap = if self.gap == Gap::Space { Gap::Space } else { Gap::Word };
    }

    /// Add text whose white space collapses.
    pub fn write(&mut self, mut text: &[u8]) {
        while !text.is_empty() {
            let (class, width) = classify(text);
            let mut end = width;
            match class {
                Class::Visible => {
                    while end < text.len() {
                        match text[end] {
                            byte if ORDINARY[byte as usize] => end += 1,
                            b' ' if text.get(end + 1).is_some_and(|&next| ORDINARY[next as usize]) => end += 2,
                            _ => break,
                        }
                    }
                    self.close_gap(text[0]);
                    self.text.extend_from_slice(&text[..end]);
                }
                Class::Space => self.gap = Gap::Space,
                Class::Invisible => {}
            }
            text = &text[end..];
        }
    }

    /// Add text that keeps its line breaks, spaces and tabs.
    pub fn write_preformatted(&mut self, mut text: &[u8]) {
        while !text.is_empty() {
            let (class, mut end) = classify(text);
            match (class, text[0]) {
                (Class::Visible, first) => {
                    end += text[end..].iter().take_while(|&&byte| ORDINARY[byte as usize] || byte == b' ').count();
                    if self.gap == Gap::Superscript {
                        self.close_gap(first);
                    }
                    self.text.extend_from_slice(&text[..end]);
                }
                (_, b'\n') => self.after_blank = !self.end_line(),
                (_, b'\t') => self.text.push(b'\t'),
                (Class::Space, _) => self.text.push(b' '),
                (Class::Invisible, _) => {}
            }
            self.gap = Gap::None;
            text = &text[end..];
        }
    }

    /// End the line, and say whether it had any text.
    pub fn end_line(&mut self) -> bool {
        let end = self.line_start + self.text[self.line_start..].trim_ascii_end().len();
        self.text.truncate(end);
        if self.line_is_empty() {
            return false;
        }
        let after_blank = std::mem::take(&mut self.after_blank);
        self.lines.push(Line { start: self.line_start as u32, end: end as u32, node: self.node, after_blank });
        self.text.push(b'\n');
        self.line_start = self.text.len();
        true
    }

    pub fn mark(&self) -> Mark {
        Mark { length: self.text.len(), lines: self.lines.len(), line_start: self.line_start, node: self.node }
    }

    /// Forget all that was written since `mark`, and leave a space for it.
    pub fn rewind(&mut self, mark: Mark) {
        self.text.truncate(mark.length);
        self.lines.truncate(mark.lines);
        (self.line_start, self.node, self.gap) = (mark.line_start, mark.node, Gap::Space);
    }

    /// The text since `start`, without white space around it.
    pub fn since(&self, start: usize) -> &[u8] {
        self.text.get(start..).unwrap_or_default().trim_ascii()
    }

    fn close_gap(&mut self, next: u8) {
        let gap = std::mem::take(&mut self.gap);
        let Some(&last) = self.text[self.line_start..].last().filter(|&&last| gap != Gap::None && last > b' ') else {
            return;
        };
        // Outside ASCII, take all for letters but the signs that begin with these bytes, such as ® and ™.
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || (byte >= 0x80 && byte != 0xC2 && byte != 0xE2);
        let separator = match gap {
            Gap::Elements if last.is_ascii_lowercase() && (next.is_ascii_uppercase() || next.is_ascii_digit()) => b' ',
            Gap::Elements if (last.is_ascii_digit() || last == b':') && next.is_ascii_uppercase() => b' ',
            Gap::Elements if last.is_ascii_digit() && next.is_ascii_digit() => b' ',
            Gap::BeforeNumber | Gap::Word if is_word(last) && next.is_ascii_digit() => b' ',
            Gap::Word if is_word(last) && is_word(next) => b' ',
            Gap::Superscript if is_word(last) && (is_word(next) || next == b'-') => b'^',
            Gap::Space => b' ',
            _ => return,
        };
        self.text.push(separator);
    }
}

/// Make one clean line of `text`.
pub fn tidy(text: &[u8]) -> String {
    let mut writer = LineWriter::with_capacity(text.len());
    writer.write(text);
    into_string(writer.text)
}

pub fn into_string(text: Vec<u8>) -> String {
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Cut `line` to `limit` characters, between words if it has any.
pub fn shorten(line: &str, limit: usize) -> &str {
    let Some((end, _)) = (line.len() > limit).then(|| line.char_indices().nth(limit)).flatten() else { return line };
    &line[..memchr::memrchr(b' ', &line.as_bytes()[..=end]).unwrap_or(end)]
}

enum Class {
    Visible,
    Space,
    Invisible,
}

/// The bytes that can only belong to a visible character.
static ORDINARY: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0x21;
    while byte < 256 {
        table[byte] = !matches!(byte, 0x7F | 0xC2 | 0xE2 | 0xE3 | 0xEF);
        byte += 1;
    }
    table
};

/// Give the class of the UTF-8 character that `text` starts with, and how many of its bytes to pass over.
fn classify(text: &[u8]) -> (Class, usize) {
    match *text {
        [b'\t'..=b'\r' | 0x1C..=b' ', ..] => (Class::Space, 1),
        [0..0x20 | 0x7F, ..] => (Class::Invisible, 1),
        [0xC2, 0x85 | 0xA0, ..] => (Class::Space, 2),
        // Control codes and the soft hyphen.
        [0xC2, 0x80..=0x9F | 0xAD, ..] => (Class::Invisible, 2),
        [0xE2, 0x80, 0x80..=0x8A | 0xA8 | 0xA9 | 0xAF, ..] | [0xE2, 0x81, 0x9F, ..] | [0xE3, 0x80, 0x80, ..] => {
            (Class::Space, 3)
        }
        // Zero-width and direction marks, and non-characters.
        [0xE2, 0x80, 0x8B | 0x8E | 0x8F | 0xAA..=0xAE, ..]
        | [0xE2, 0x81, 0xA0 | 0xA6..=0xA9, ..]
        | [0xEF, 0xB7, 0x90..=0xAF, ..]
        | [0xEF, 0xBB, 0xBF, ..]
        | [0xEF, 0xBF, 0xBE | 0xBF, ..] => (Class::Invisible, 3),
        _ => (Class::Visible, 1),
    }
}
