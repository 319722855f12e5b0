"""Builds Outlook's msg files."""

import struct

END, FREE, TABLE = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def properties(values, header=8):
    """Text, bytes and numbers by property id. A key may also be an id and a type."""
    storage, table = {}, bytes(header)
    for key, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<HH4xQ", 3, key, value)
            continue
        usual = {str: 0x1F, bytes: 0x102, dict: 0x0D}[type(value)]
        key, kind = key if isinstance(key, tuple) else (key, usual)
        data = value.encode("utf-16-le") if isinstance(value, str) else value
        storage[f"__substg1.0_{key:04X}{kind:04X}"] = data
    return {**storage, "__properties_version1.0": table}


def message(values, recipients=(), attachments=(), header=32):
    storage = properties(values, header)
    for kind, items in (("recip", recipients), ("attach", attachments)):
        for index, item in enumerate(items):
            storage[f"__{kind}_version1.0_#{index:08X}"] = properties(item)
    return storage


def compound_file(root):
    """Nested dicts of streams, each under 4,096 bytes and so in the mini stream."""
    entries, mini, mini_table = [], bytearray(), []

    def add(name, value, kind):
        entry = {"name": name, "kind": kind, "next": FREE, "child": FREE, "start": END, "size": 0}
        entries.append(entry)
        if isinstance(value, dict):
            link = entry, "child"
            for key, child in value.items():
                link[0][link[1]] = len(entries)
                link = add(key, child, 1 if isinstance(child, dict) else 2), "next"
        elif value:
            entry.update(start=len(mini_table), size=len(value))
            mini.extend(value + bytes(-len(value) % 64))
            mini_table.extend([*range(len(mini_table) + 1, len(mini) // 64), END])
        return entry

    body, table = bytearray(512), [TABLE]

    def store(data):
        start = len(table)
        body.extend(data + bytes(-len(data) % 512))
        table.extend([*range(start + 1, len(body) // 512), END])
        return start

    add("Root Entry", root, 5).update(start=store(mini), size=len(mini))
    mini_start = store(struct.pack(f"<{len(mini_table)}I", *mini_table))
    directory = store(b"".join(map(_entry, entries)))
    body[:512] = struct.pack("<128I", *table, *[FREE] * (128 - len(table)))
    fields = (0, 1, directory, 0, 4096, mini_start, directory - mini_start, END, 0, 0)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    return head + struct.pack("<118I", *fields, *[FREE] * 108) + body


def _entry(entry):
    name = entry["name"].encode("utf-16-le")
    links = FREE, entry["next"], entry["child"]
    place = entry["start"], entry["size"]
    return struct.pack("<64sHBB3I36xIQ", name, len(name) + 2, entry["kind"], 1, *links, *place)
