"""Runs a script's tests, and ends as tests/support/main.cpp does: with status 77 if none failed and some could not run.

The reason for a skip completes "The test needs ...".
"""
import sys
import unittest


def main():
    result = unittest.main(exit=False).result
    for test, need in result.skipped:
        print(f"SKIPPED: {test.id()} needs {need}")
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        sys.exit(1)
    sys.exit(77 if result.skipped else 0)
