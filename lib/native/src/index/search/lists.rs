//! The postings of a query's groups in one shard.

use std::sync::Arc;

use super::Member;
use super::budget::Meter;
use super::page_set::PageSet;
use super::query::Group;
use crate::index::Result;
use crate::index::layout::Position;
use crate::index::postings::Postings;

/// The postings of one of a group's terms. They count only in pages that have one of the stemmers.
struct Term<'a> {
    postings: Postings<'a>,
    stemmers: u64,
}

struct List<'a> {
    terms: Vec<Term<'a>>,
    holders: PageSet,
    /// Whether a page may hold several of the terms, as with synonyms.
    overlapping: bool,
}

pub struct Lists<'a> {
    pub member: &'a Member,
    pub meter: &'a Meter<'a>,
    lists: Vec<List<'a>>,
}

impl<'a> Lists<'a> {
    pub fn open(member: &'a Member, shard_number: usize, groups: &[Arc<Group>], meter: &'a Meter) -> Result<Self> {
        let (shard, mut lists) = (&*member.shard, Vec::with_capacity(groups.len()));
        for group in groups {
            meter.charge(shard.pages() / 8)?;
            let mut list = List { terms: Vec::new(), holders: PageSet::new(shard.pages()), overlapping: false };
            for stem in &group.stems[shard_number] {
                meter.charge(Postings::bytes_needed(shard.df(stem.term_row)))?;
                let postings = shard.postings(stem.term_row);
                for &page in postings.pages.iter().filter(|&&page| has_stemmer(member, page, stem.stemmers)) {
                    list.holders.insert(page);
                }
                list.overlapping |= list.terms.iter().any(|other| other.stemmers & stem.stemmers != 0);
                list.terms.push(Term { postings, stemmers: stem.stemmers });
            }
            lists.push(list);
        }
        Ok(Self { member, meter, lists })
    }

    /// The pages that hold a group.
    pub fn holders(&self, group: usize) -> &PageSet {
        &self.lists[group].holders
    }

    /// The postings that a group has: a measure of how common it is.
    pub fn size(&self, group: usize) -> usize {
        self.lists[group].terms.iter().map(|term| term.postings.pages.len()).sum()
    }

    /// Put a group's positions in a page into `out`, ascending and one to a place.
    pub fn positions(&mut self, group: usize, page: u32, out: &mut Vec<Position>) -> Result<()> {
        let list = &mut self.lists[group];
        let capacity = out.capacity();
        out.clear();
        for term in list.terms.iter_mut().filter(|term| has_stemmer(self.member, page, term.stemmers)) {
            if let Ok(row) = term.postings.pages.binary_search(&page) {
                term.postings.positions(row, out);
            }
        }
        if list.overlapping {
            out.sort();
            out.dedup_by_key(|position| position.place());
        }
        self.meter.charge((out.capacity() - capacity) * size_of::<Position>())?;
        self.meter.step(out.len() + 100)
    }

    /// Give by page the sum of `weight(field, page)` over a group's occurrences. The caller refunds its memory.
    ///
    /// A block is left out unless `is_needed(pages, block maximum)`.
    pub fn weighted_counts(
        &self,
        group: usize,
        weight: impl Fn(usize, u32) -> f32,
        is_needed: impl Fn(&[u32], f32) -> bool,
    ) -> Result<Vec<f32>> {
        let list = &self.lists[group];
        self.meter.charge(self.member.shard.pages() * size_of::<f32>())?;
        let mut sums = vec![0.0; self.member.shard.pages()];
        for Term { postings, stemmers } in &list.terms {
            for block in 0..postings.block_count() {
                let pages = postings.block_pages(block);
                if is_needed(pages, if list.overlapping { f32::INFINITY } else { postings.block_maximum(block) }) {
                    postings.for_each_count(block, |row, field, count| {
                        let page = pages[row];
                        let count = count * u32::from(has_stemmer(self.member, page, *stemmers));
                        sums[page as usize] += count as f32 * weight(field, page);
                    });
                }
            }
        }
        Ok(sums)
    }
}

#[inline]
fn has_stemmer(member: &Member, page: u32, stemmers: u64) -> bool {
    stemmers >> member.stemmers[page as usize] & 1 == 1
}
