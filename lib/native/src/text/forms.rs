//! The words of a text together with the further forms under which they are found.

use super::characters::is_unspaced;
use super::compounds::Compound;
use super::{Token, TokenKind, WordCount, for_each_word};

/// Call `visit` with each word of a text, and after each word with the forms at its position. Positions never fall.
pub fn for_each_token(text: &str, mut visit: impl FnMut(Token<'_>)) -> WordCount {
    let mut compound = Compound::new(text);
    let mut previous_end = 0;
    let count = for_each_word(text, |word| {
        let unspaced = is_unspaced(word.text);
        if !compound.is_empty() {
            if !unspaced && compound.extend(word) {
                return;
            }
            compound.flush(&mut visit);
        }
        if unspaced {
            visit(word);
            visit_characters(word, word.start >= previous_end, &mut visit);
            previous_end = word.end;
        } else if !compound.begin(word) {
            visit(word);
        }
    });
    compound.flush(&mut visit);
    count
}

/// Give each character of a run once: the first pair brings both of its own, and every later pair its second.
fn visit_characters(pair: Token<'_>, is_first: bool, visit: &mut impl FnMut(Token<'_>)) {
    if let Some((middle, _)) = pair.text.char_indices().nth(1) {
        let (first, second) = pair.text.split_at(middle);
        if is_first {
            visit(Token::new(first, TokenKind::Character, pair.position, pair.start, pair.end));
        }
        visit(Token::new(second, TokenKind::Character, pair.position, pair.start, pair.end));
    }
}
