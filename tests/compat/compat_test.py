"""Today's programs offer all that each release did, and read all that it wrote. live_test.py adds the daemon."""
import unittest

import programs
import stored
import suite
from offer import Offer


class Releases(unittest.TestCase):
    maxDiff = None

    def test_flags_settings_and_the_fields_of_sjpsim_remain(self):
        today = programs.survey()
        for release in stored.releases():
            self.assertEqual(today.lacks((release / "programs.json").read_text()), [], release.name)

    def test_a_journal_a_site_a_result_store_and_settings_open_whole(self):
        for release in stored.releases():
            self.assertEqual(stored.survey(release).lacks((release / "stored.json").read_text()), [], release.name)


def offer_of(document=None, table="a|b\n1|x\n", values=None):
    offer = Offer()
    offer.add_json("json", {"n": 1, "share": 0.5, "rows": [{"name": "x", "at": None}]} | (document or {}))
    offer.add_table("table", table)
    offer.values["v"] = {"default": 1, "rows": [1, 2]} if values is None else values
    return offer


class Comparing(unittest.TestCase):
    def lacks(self, **changes):
        return offer_of(**changes).lacks(offer_of().text())

    def test_additions_pass(self):
        self.assertEqual(self.lacks(document={"new": 1, "share": 1, "rows": [{"name": "y", "at": 5, "new": 1}]},
                                    table="a|b|c\n2|y|3\n", values={"default": 1, "rows": [1, 2], "new": 0}), [])

    def test_a_field_may_not_go_or_change_its_type(self):
        self.assertEqual(self.lacks(document={"rows": [{"label": "x", "at": None}]}), ["json: .rows[].name is gone"])
        for value, name in (("1", "string"), (1.0, "number"), (None, "null"), (True, "boolean")):
            self.assertEqual(self.lacks(document={"n": value}), [f"json: .n was integer, and is {name}"])

    def test_a_column_may_not_move_or_change_its_type(self):
        self.assertEqual(self.lacks(table="a|c|b\n1|2|x\n"), ["columns of table: b was 2, and is 3"])
        self.assertEqual(self.lacks(table="a|b\n1 s|x\n"), ["table: a was integer, and is string"])

    def test_a_value_may_not_go_or_change(self):
        self.assertEqual(self.lacks(values={"rows": [1]}), ["v: default is gone", "v: rows had 2 items, and has 1"])
        self.assertEqual(self.lacks(values={"default": True, "rows": [1, 3]}),
                         ["v: default was 1, and is True", "v: rows: 1 was 2, and is 3"])


suite.main()
