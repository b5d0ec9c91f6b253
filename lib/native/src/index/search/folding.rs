//! The pages that match a query, with each group of near-duplicates counted as one result.

use std::sync::Arc;

use foldhash::HashSet;

const ALONE: u32 = u32::MAX;

/// The groups of near-duplicates. Most pages are in none.
pub struct Folding {
    groups: Vec<u32>,
    members: Vec<Vec<u32>>,
}

impl Folding {
    pub fn new(canonical_ids: &[i64]) -> Self {
        let mut pages: Vec<u32> = (0..canonical_ids.len() as u32).collect();
        pages.sort_by_key(|&page| canonical_ids[page as usize]);
        let alike = pages.chunk_by(|&one, &other| canonical_ids[one as usize] == canonical_ids[other as usize]);
        let members: Vec<Vec<u32>> = alike.filter(|pages| pages.len() > 1).map(<[u32]>::to_vec).collect();
        let mut groups = vec![ALONE; canonical_ids.len()];
        for (group, pages) in members.iter().enumerate() {
            pages.iter().for_each(|&page| groups[page as usize] = group as u32);
        }
        Self { groups, members }
    }

    #[inline]
    pub fn group_of(&self, page: u32) -> Option<u32> {
        Some(self.groups[page as usize]).filter(|&group| group != ALONE)
    }
}

pub struct Matches {
    /// Ascending.
    pages: Vec<u32>,
    folding: Option<Arc<Folding>>,
    pub total: usize,
}

impl Matches {
    pub(super) fn new(pages: Vec<u32>, folding: Option<Arc<Folding>>) -> Self {
        let mut total = pages.len();
        if let Some(folding) = &folding {
            let mut seen = vec![false; folding.members.len()];
            for group in pages.iter().filter_map(|&page| folding.group_of(page)) {
                total -= usize::from(std::mem::replace(&mut seen[group as usize], true));
            }
        }
        Self { pages, folding, total }
    }

    /// The other matching pages of a page's group.
    pub fn folded_under(&self, page: u32) -> Vec<u32> {
        let members =
            self.folding.as_ref().and_then(|folding| Some(&folding.members[folding.group_of(page)? as usize]));
        let others = members.into_iter().flatten().copied().filter(|&other| other != page);
        others.filter(|other| self.pages.binary_search(other).is_ok()).collect()
    }

    /// Count by a code of each page, and give the `limit` commonest codes with their counts.
    ///
    /// A group counts once for each code that one of its matching pages has.
    pub fn count_by(&self, codes: &[u32], limit: usize) -> Vec<(u32, u32)> {
        let mut counts: Vec<u32> = Vec::new();
        let mut seen = HashSet::default();
        for &page in &self.pages {
            let code = codes[page as usize];
            let group = self.folding.as_ref().and_then(|folding| folding.group_of(page));
            if group.is_none_or(|group| seen.insert((group, code))) {
                counts.resize(counts.len().max(code as usize + 1), 0);
                counts[code as usize] += 1;
            }
        }
        let mut found: Vec<(u32, u32)> = (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        found.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        found.truncate(limit);
        found
    }
}
