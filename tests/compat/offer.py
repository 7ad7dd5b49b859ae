"""What a build offers to other programs, and what it lacks of an earlier build's offer."""
import json
import re

# Objects whose keys are data, such as the names of partitions.
MAPS = ("costs", "declines", "skipped", "adjusted", "unschedulable_jobs")
JSON_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string",
              list: "array", dict: "object"}

# Each has an upgrade step in docs/rollout.md.
CORRECTIONS = {
    # As the default, phi made jobs wait longer than they would without sjp. Written out, it is as it was.
    "defaults of sjp.toml: policy.score was 'phi', and is 'sparing'",
}


def type_of_cell(text):
    patterns = {"null": "", "boolean": "yes|no", "integer": r"-?\d+", "number": r"-?[\d.]+(e[-+]?\d+)?"}
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, text)), "string")


class Offer:
    """`values` must stay as they are. Of `fields`, only the names and types must."""

    def __init__(self):
        self.values = {}
        self.fields = {}

    def _field(self, topic, path, type_name):
        known = self.fields.setdefault(topic, {})
        known[path] = " ".join(sorted({*known.get(path, "").split(), type_name}))

    def add_json(self, topic, value, path=""):
        self._field(topic, path or ".", JSON_TYPES[type(value)])
        if isinstance(value, list):
            for item in value:
                self.add_json(topic, item, f"{path}[]")
        elif isinstance(value, dict):
            for key, item in value.items():
                self.add_json(topic, item, f"{path}.{'*' if path.rpartition('.')[2] in MAPS else key}")

    def add_table(self, topic, text, separator="|"):
        """Scripts cut columns by number, so a new one may only come last."""
        header, *rows = (line.split(separator) for line in text.splitlines())
        self.values[f"columns of {topic}"] = {name: place for place, name in enumerate(header, 1)}
        for row in rows:
            cells = zip(header, row, strict=True)
            if header == ["key", "value"]:
                key = re.sub(rf"\b({'|'.join(MAPS)})\..*", r"\1.*", row[0])
                cells = [(re.sub(r"(^|\.)\d+\b", "[]", key), row[1])]
            for name, cell in cells:
                self._field(topic, name, type_of_cell(cell))

    def text(self):
        return json.dumps(vars(self), indent=1, sort_keys=True) + "\n"

    def lacks(self, recorded):
        """A line for each removal, rename or change since the offer that `text` recorded."""
        earlier = json.loads(recorded)
        faults = [fault for fault in changed_values(earlier["values"], self.values) if fault not in CORRECTIONS]
        for topic, fields in earlier["fields"].items():
            for path, types in fields.items():
                present = self.fields.get(topic, {}).get(path)
                if present is None:
                    faults.append(f"{topic}: {path} is gone")
                elif not is_same_type(set(types.split()) - {"null"}, set(present.split()) - {"null"}):
                    faults.append(f"{topic}: {path} was {types}, and is {present}")
        return faults


def is_same_type(earlier, present):
    """A whole number will do for any number. A field that was only ever null had no type to keep."""
    return not earlier or bool(present) and present <= earlier | ({"integer"} if "number" in earlier else set())


def changed_values(earlier, present, path=()):
    where = ": ".join(path)
    if isinstance(earlier, dict) and isinstance(present, dict):
        for key, item in earlier.items():
            if key in present:
                yield from changed_values(item, present[key], (*path, key))
            else:
                yield f"{': '.join((*path, key))} is gone"
    elif isinstance(earlier, list) and isinstance(present, list):
        if len(earlier) != len(present):
            yield f"{where} had {len(earlier)} items, and has {len(present)}"
        else:
            for place, (item, now) in enumerate(zip(earlier, present)):
                yield from changed_values(item, now, (*path, str(place)))
    elif earlier != present or isinstance(earlier, bool) != isinstance(present, bool):
        yield f"{where} was {earlier!r}, and is {present!r}"
