"""Words, stems and stop words: how pages and queries alike are analysed."""
