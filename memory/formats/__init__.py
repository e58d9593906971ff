"""Transcript files, folders and zips, read into sessions."""

from yester.formats.files import Reader, find_files, read_files, reader_of
from yester.formats.labels import project_of
from yester.formats.native import read_messages
from yester.formats.problems import Problem
from yester.formats.repositories import projects_at
from yester.formats.times import read_time

__all__ = [
    "Problem",
    "Reader",
    "find_files",
    "project_of",
    "projects_at",
    "read_files",
    "read_messages",
    "read_time",
    "reader_of",
]
