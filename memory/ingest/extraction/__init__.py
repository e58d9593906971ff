"""Extractors: from turns to rows that copy their source."""
