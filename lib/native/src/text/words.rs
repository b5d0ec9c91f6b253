//! Splitting a text into words.

use super::characters::{Class, is_normal, normalise, properties};
use super::{MAX_WORD_CHARS, Token, TokenKind, WordCount};

const LOWER_OR_DIGIT: u8 = 1;
const UPPER: u8 = 2;
const BEYOND_ASCII: u8 = 4;
const BYTE_CLASSES: [u8; 256] = {
    let mut classes = [BEYOND_ASCII; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' => LOWER_OR_DIGIT,
            b'A'..=b'Z' => UPPER,
            _ => 0,
        };
        byte += 1u8;
    }
    classes
};

/// Count the words of a text.
pub fn count_words(text: &str) -> WordCount {
    for_each_word(text, |_| {})
}

/// Call `visit` with each word of a text, in order.
pub fn for_each_word(text: &str, visit: impl FnMut(Token<'_>)) -> WordCount {
    let count = WordCount::default();
    let mut splitter = Splitter { text, visit, count, word: String::new(), open: Open::Nothing, start: 0, end: 0 };
    splitter.split();
    splitter.count
}

/// What has been read of the word in hand.
#[derive(Clone, Copy)]
enum Open {
    Nothing,
    Letters { count: usize },
    Unspaced { last: char, paired: bool },
}

struct Splitter<'t, F> {
    text: &'t str,
    visit: F,
    count: WordCount,
    /// The word in hand, which was read from the bytes `start..end`.
    word: String,
    open: Open,
    start: usize,
    end: usize,
}

impl<F: FnMut(Token<'_>)> Splitter<'_, F> {
    /// Read plain ASCII words here, and leave all others to `read_run`.
    fn split(&mut self) {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut at = 0;
        while at < bytes.len() {
            if BYTE_CLASSES[bytes[at] as usize] == 0 {
                at += 1;
                continue;
            }
            let (start, mut seen, mut next) = (at, 0, 0);
            while at < bytes.len() {
                next = BYTE_CLASSES[bytes[at] as usize];
                if next & (LOWER_OR_DIGIT | UPPER) == 0 {
                    break;
                }
                seen |= next;
                at += 1;
            }
            let has_ending = at - start == 1 && matches!(bytes.get(at), Some(b'+' | b'#'));
            if next == BEYOND_ASCII || has_ending || at - start > MAX_WORD_CHARS {
                at = self.read_run(start);
                continue;
            }
            let mut word = &text[start..at];
            if seen & UPPER != 0 {
                self.word.clear();
                self.word.push_str(word);
                self.word.make_ascii_lowercase();
                word = &self.word;
            }
            (self.visit)(Token { text: word, kind: TokenKind::Word, position: self.count.words, start, end: at });
            self.count.words += 1;
        }
    }

    /// Read up to and including the next separator, and give the place after it.
    ///
    /// Separators are found in the text as written, so that ™ ends a word before NFKC turns it into letters.
    /// Each character is normalised together with those that combine with it, which keeps the words' places exact.
    #[inline(never)]
    fn read_run(&mut self, from: usize) -> usize {
        let text = self.text;
        let mut characters = text[from..].char_indices().map(|(at, c)| (from + at, c, properties(c))).peekable();
        while let Some((start, first, found)) = characters.next() {
            let first_end = start + first.len_utf8();
            if found.class == Class::Separator {
                let ending = self.add_ending(start);
                self.close();
                return ending.unwrap_or(first_end);
            }
            let mut end = first_end;
            while let Some((at, next, _)) = characters.next_if(|(_, _, next)| next.combines) {
                end = at + next.len_utf8();
            }
            match found.normal {
                Some(normal) if end == first_end => self.add(normal, found.class, start, end),
                _ if is_normal(&text[start..end]) => self.add_all(&text[start..end], start, end),
                _ => self.add_all(&normalise(&text[start..end]), start, end),
            }
        }
        self.close();
        text.len()
    }

    fn add_all(&mut self, normal: &str, start: usize, end: usize) {
        normal.chars().for_each(|character| self.add(character, properties(character).class, start, end));
    }

    /// Take a normalised character that comes from the bytes `start..end`.
    fn add(&mut self, character: char, class: Class, start: usize, end: usize) {
        match (class, self.open) {
            (Class::Letter | Class::Mark, Open::Letters { count }) => {
                if count < MAX_WORD_CHARS {
                    self.word.push(character);
                    self.open = Open::Letters { count: count + 1 };
                } else {
                    self.count.cut = true;
                }
                self.end = end;
            }
            (Class::Unspaced, Open::Unspaced { last, .. }) => {
                self.word.clear();
                self.word.push(last);
                self.word.push(character);
                self.end = end;
                self.emit();
                (self.open, self.start) = (Open::Unspaced { last: character, paired: true }, start);
            }
            (Class::Letter, _) => self.begin(character, Open::Letters { count: 1 }, start, end),
            (Class::Unspaced, _) => {
                self.begin(character, Open::Unspaced { last: character, paired: false }, start, end)
            }
            _ => self.close(),
        }
    }

    /// If the word in hand is one letter, and `++` or `#` follows at `at`, add that and give the place after it.
    fn add_ending(&mut self, at: usize) -> Option<usize> {
        if !matches!((self.open, self.word.as_bytes()), (Open::Letters { .. }, [b'a'..=b'z'])) {
            return None;
        }
        let after = &self.text[at..];
        let pluses = after.strip_prefix(['+', '＋']).and_then(|rest| rest.strip_prefix(['+', '＋']));
        let sharp =
            after.strip_prefix(['#', '＃']).filter(|rest| !rest.starts_with(|c| properties(c).class == Class::Letter));
        let (ending, rest) = pluses.map(|rest| ("++", rest)).or(sharp.map(|rest| ("#", rest)))?;
        self.word.push_str(ending);
        self.end = self.text.len() - rest.len();
        Some(self.end)
    }

    fn begin(&mut self, character: char, open: Open, start: usize, end: usize) {
        self.close();
        self.word.clear();
        self.word.push(character);
        (self.open, self.start, self.end) = (open, start, end);
    }

    fn close(&mut self) {
        if matches!(self.open, Open::Letters { .. } | Open::Unspaced { paired: false, .. }) {
            self.emit();
        }
        self.open = Open::Nothing;
    }

    fn emit(&mut self) {
        let (position, start, end) = (self.count.words, self.start, self.end);
        (self.visit)(Token { text: &self.word, kind: TokenKind::Word, position, start, end });
        self.count.words += 1;
    }
}
