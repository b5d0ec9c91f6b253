//! Building a shard. Pages are read once; their words are stemmed by the caller, and then sorted into postings.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray, UInt8Array, UInt32Array, UInt64Array};

use super::bits::PADDING;
use super::encode::Encoder;
use super::layout::{FIELDS, GAP, KIND_BITS, KIND_MASK, Position, field_of, kind};
use super::shard::page_range;
use super::terms::TermWriter;
use super::{Arrays, Error, Result, texts};
use crate::text::{ShortWords, Token, TokenBatch, TokenKind, Vocabulary, for_each_token};

/// A mark stores a word's byte offset about once in this many bytes, so that a snippet need not read the whole page.
const MARK_BYTES: usize = 512;
const MAX_PLACE: u32 = 1 << (u32::BITS - KIND_BITS - 1);

/// What is indexed of a page.
#[derive(Default)]
pub struct Page<'a> {
    /// The number of the page's stemmer.
    pub stemmer: u8,
    pub text: &'a str,
    /// The lines of `text` that are headings, ascending, with their levels.
    pub headings: Vec<(usize, u8)>,
    pub title: &'a str,
    pub keywords: &'a str,
    pub description: &'a str,
    pub anchors: Vec<&'a str>,
    pub side_text: &'a str,
}

/// Collects a shard's pages. It holds their text and 8 bytes for each word, and 8 more while it sorts.
#[derive(Default)]
pub struct Builder {
    /// By stemmer.
    vocabularies: Vec<Vocabulary>,
    stemmers: Vec<u8>,
    /// A word's number in its page's vocabulary, and `position << KIND_BITS | kind`.
    tokens: Vec<(u32, u32)>,
    /// The current page's tokens, which have no numbers yet.
    batch: TokenBatch,
    token_ends: Vec<usize>,
    lengths: Vec<[u32; FIELDS]>,
    limits: Vec<u32>,
    segments: Vec<u32>,
    segment_ends: Vec<u32>,
    marks: Vec<u32>,
    mark_ends: Vec<u32>,
    text: Vec<u8>,
    text_ends: Vec<u64>,
}

/// The state of the page that is being tokenised.
#[derive(Default)]
struct PageState {
    place: u32,
    kind: u8,
    lengths: [u32; FIELDS],
}

impl Builder {
    pub fn add(&mut self, page: &Page) -> Result<()> {
        self.vocabularies.resize_with(self.vocabularies.len().max(usize::from(page.stemmer) + 1), Vocabulary::default);
        self.stemmers.push(page.stemmer);
        let (mut state, first) = (PageState::default(), self.tokens.len());
        self.add_text(page, &mut state);
        let named = [(page.title, kind::TITLE), (page.keywords, kind::KEYWORDS), (page.description, kind::DESCRIPTION)];
        let anchors = page.anchors.iter().map(|&anchor| (anchor, kind::ANCHOR));
        let side_blocks = page.side_text.split('\n').map(|line| (line, kind::SIDE_TEXT));
        for (text, kind) in named.into_iter().chain(anchors).chain(side_blocks) {
            self.add_piece(text, kind, GAP, &mut state);
        }
        let numbers = self.tokens[first..].iter_mut().map(|(number, _)| number);
        self.vocabularies[usize::from(page.stemmer)].number(&mut self.batch, numbers);
        if state.place >= MAX_PLACE || self.tokens.len() > i32::MAX as usize {
            return Err(Error::TooLarge);
        }
        self.text.extend_from_slice(page.text.as_bytes());
        self.text_ends.push(self.text.len() as u64);
        self.token_ends.push(self.tokens.len());
        self.segment_ends.push(self.segments.len() as u32);
        self.mark_ends.push(self.marks.len() as u32);
        self.lengths.push(state.lengths);
        self.limits.push(Position::new(state.place, true).0);
        Ok(())
    }

    /// Read the text line by line, and long lines in pieces that end at a space.
    fn add_text(&mut self, page: &Page, state: &mut PageState) {
        let (mut byte, mut marked_byte) = (0, 0);
        let mut headings = page.headings.iter().peekable();
        for (number, mut rest) in page.text.split_inclusive('\n').enumerate() {
            let kind = headings.next_if(|(line, _)| *line == number).map_or(kind::BODY, |&(_, level)| level.min(6));
            while !rest.is_empty() {
                if byte >= marked_byte + MARK_BYTES {
                    self.marks.extend([state.place, byte as u32]);
                    marked_byte = byte;
                }
                let space = rest.bytes().skip(MARK_BYTES).position(|byte| byte == b' ');
                let (piece, after) = rest.split_at(space.map_or(rest.len(), |space| MARK_BYTES + space));
                self.add_piece(piece, kind, 0, state);
                (byte, rest) = (byte + piece.len(), after);
            }
        }
    }

    fn add_piece(&mut self, text: &str, kind: u8, gap: u32, state: &mut PageState) {
        let first_place = state.place + gap;
        let mut add = |token: Token<'_>| {
            self.batch.push(&token);
            let position = Position::new(first_place + token.position, token.kind == TokenKind::Word);
            self.tokens.push((0, position.0 << KIND_BITS | u32::from(kind)));
        };
        let mut short_words = ShortWords::default();
        let read = for_each_token(text, |token| {
            add(token);
            short_words.push(token, &mut add);
        });
        short_words.finish(&mut add);
        if read.words > 0 {
            if kind != state.kind {
                self.segments.push(first_place << KIND_BITS | u32::from(kind));
            }
            (state.place, state.kind) = (first_place + read.words, kind);
            state.lengths[field_of(kind)] += read.words;
        }
    }

    /// For each stemmer, give the distinct words and their counts. Further forms, such as `wifi` for Wi-Fi, count 0.
    pub fn words(&self) -> Vec<(&Vocabulary, Vec<u32>)> {
        let mut words: Vec<_> = self.vocabularies.iter().map(|words| (words, vec![0; words.len()])).collect();
        for (stemmer, rows) in self.token_rows() {
            for &(number, position) in &self.tokens[rows] {
                words[stemmer].1[number as usize] += u32::from(Position(position >> KIND_BITS).is_word());
            }
        }
        words
    }

    /// Give the shard's arrays. `terms` are sorted, and `term_rows` has the row among those for each of `words`.
    ///
    /// `text_order` lists all pages, in the order in which their texts are stored.
    pub fn finish(mut self, terms: &StringArray, term_rows: &[&[u32]], text_order: &[u32]) -> Result<Arrays> {
        let (mut text_starts, mut next) = (vec![0; self.text_ends.len()], 0);
        let (frames, frame_starts) = texts::compress(
            &self.text,
            text_order.iter().map(|&page| {
                let text = &self.text[page_range(&self.text_ends, page)];
                text_starts[page as usize] = next;
                next += text.len() as u64;
                text
            }),
        );
        self.text = Vec::new();
        let lengths: Vec<u32> =
            (0..FIELDS).flat_map(|field| self.lengths.iter().map(move |page| page[field])).collect();
        let (occurrences, term_ends) = self.by_term(term_rows);

        let mut encoder = Encoder::new(&lengths, &self.limits);
        let (mut writer, mut positions, mut start) = (TermWriter::default(), Vec::new(), 0);
        for (row, end) in term_ends.into_iter().enumerate() {
            let first_byte = encoder.bytes.len();
            let mut pages = 0;
            for in_page in occurrences[start..end as usize].chunk_by(|one, other| one.0 == other.0) {
                let counts = count_by_field(in_page, &mut positions);
                encoder.add(in_page[0].0, counts, &positions);
                pages += 1;
            }
            encoder.end_term();
            writer.add(terms.value(row), pages, first_byte..encoder.bytes.len())?;
            start = end as usize;
        }
        let mut postings = encoder.bytes;
        postings.extend([0; PADDING]);

        let bytes = |values: Vec<u8>| Arc::new(UInt8Array::from(values)) as ArrayRef;
        let numbers = |values: Vec<u32>| Arc::new(UInt32Array::from(values)) as ArrayRef;
        let offsets = |values: Vec<u64>| Arc::new(UInt64Array::from(values)) as ArrayRef;
        let arrays = [
            ("term_letters", bytes(writer.letters)),
            ("term_sizes", bytes(writer.sizes)),
            ("term_groups", numbers(writer.groups)),
            ("postings", bytes(postings)),
            ("lengths", numbers(lengths)),
            ("position_limits", numbers(self.limits)),
            ("segments", numbers(self.segments)),
            ("segment_ends", numbers(self.segment_ends)),
            ("marks", numbers(self.marks)),
            ("mark_ends", numbers(self.mark_ends)),
            ("text_ends", offsets(self.text_ends)),
            ("text_starts", offsets(text_starts)),
            ("frames", bytes(frames)),
            ("frame_starts", offsets(frame_starts)),
        ];
        Ok(arrays.into_iter().map(|(name, array)| (name.to_owned(), array)).collect())
    }

    /// Sort the tokens by term, by counting. Give each one's page and position, and where each term's tokens end.
    fn by_term(&mut self, term_rows: &[&[u32]]) -> (Vec<(u32, u32)>, Vec<u32>) {
        let mut tokens = std::mem::take(&mut self.tokens);
        let mut next = vec![0; term_rows.iter().copied().flatten().max().map_or(0, |&last| last as usize + 1)];
        for (stemmer, rows) in self.token_rows() {
            for (number, _) in &mut tokens[rows] {
                *number = term_rows[stemmer][*number as usize];
                next[*number as usize] += 1;
            }
        }
        let mut total = 0;
        for count in &mut next {
            total += std::mem::replace(count, total);
        }
        let mut sorted = vec![(0, 0); tokens.len()];
        for (page, (_, rows)) in self.token_rows().enumerate() {
            for &(term, position) in &tokens[rows] {
                sorted[next[term as usize] as usize] = (page as u32, position);
                next[term as usize] += 1;
            }
        }
        (sorted, next)
    }

    /// Give each page's stemmer and the rows of its tokens.
    fn token_rows(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let starts = std::iter::once(&0).chain(&self.token_ends);
        let rows = starts.zip(&self.token_ends).map(|(&start, &end)| start..end);
        self.stemmers.iter().map(|&stemmer| usize::from(stemmer)).zip(rows)
    }
}

/// Count one term's occurrences in one page by field, and list them. It counts once at a place, as a word if it is one.
fn count_by_field(occurrences: &[(u32, u32)], positions: &mut Vec<Position>) -> [u32; FIELDS] {
    let mut counts = [0; FIELDS];
    positions.clear();
    for &(_, coded) in occurrences {
        let position = Position(coded >> KIND_BITS);
        match positions.last_mut() {
            Some(last) if last.place() == position.place() => *last = position.min(*last),
            _ => {
                positions.push(position);
                counts[field_of((coded & KIND_MASK) as u8)] += 1;
            }
        }
    }
    counts
}
