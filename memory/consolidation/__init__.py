"""From transcripts to stored turns, and from those to rows."""
