"""Transcript files, folders and zips, read into sessions."""

from yester.formats.files import find_files, read_file, read_files, rewinds_among
from yester.formats.labels import project_of
from yester.formats.native import read_messages
from yester.formats.problems import Problem
from yester.formats.repositories import Repositories, projects_at
from yester.formats.times import read_time

__all__ = [
    "Problem",
    "Repositories",
    "find_files",
    "project_of",
    "projects_at",
    "read_file",
    "read_files",
    "read_messages",
    "read_time",
    "rewinds_among",
]
