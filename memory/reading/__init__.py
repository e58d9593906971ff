"""Transcript files, folders and zips, read into sessions."""

from yester.reading.files import find_files, read_file
from yester.reading.native import read_messages
from yester.reading.problems import Problem
from yester.reading.times import read_time

__all__ = ["Problem", "find_files", "read_file", "read_messages", "read_time"]
