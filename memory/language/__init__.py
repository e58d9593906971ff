"""English words, sentences and clauses."""
