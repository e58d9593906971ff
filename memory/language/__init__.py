"""Words and sentences, mostly of English."""
