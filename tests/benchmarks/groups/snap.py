"""Reads ego networks in the format of SNAP's social circles data."""

import tarfile
from dataclasses import dataclass
from functools import cached_property

import click
import numpy as np

from whosees.features.friends import get_friend_matrices
from whosees.store.account import Account
from whosees_schema.observation import Friend, Group

SUFFIXES = (".feat", ".featnames", ".edges", ".circles")


@dataclass
class Ego:
    """One user, with every friend sorted. `position` is the index in the data set, ordered by name."""

    data_set: str
    position: int
    friends: list[Friend]
    groups: list[Group]

    @cached_property
    def network(self):
        return get_friend_matrices(Account("ego", friends=self.friends, groups=self.groups)).graph

    @cached_property
    def truth(self):
        return np.column_stack([~self.network.grouped, self.network.members.toarray() > 0])


def read_egos(root):
    """Each directory at or under `root` with N.feat files, loose or in a .tar.xz, is one data set."""
    egos = []
    for directory in sorted(
        {path.parent for pattern in ("*.feat", "*.tar.xz") for path in root.rglob(pattern)}
    ):
        files = {path.name: path.read_bytes() for path in directory.iterdir() if path.suffix in SUFFIXES}
        for path in directory.glob("*.tar.xz"):
            with tarfile.open(path) as archive:
                files |= {
                    member.name: archive.extractfile(member).read() for member in archive if member.isfile()
                }
        names = sorted(name.removesuffix(".feat") for name in files if name.endswith(".feat"))
        for position, name in enumerate(names):
            parts = (files[name + suffix].decode().splitlines() for suffix in SUFFIXES)
            egos.append(Ego(directory.name, position, *_parse_records(*parts)))
    if not egos:
        raise click.UsageError(f"There is no N.feat file under {root}.")
    return egos


def _parse_records(rows, feature_names, edges, circles):
    features = [_parse_feature_name(line.partition(" ")[2]) for line in feature_names]
    bits = {id_: rest for id_, *rest in sorted(map(str.split, filter(None, rows)))}
    mutuals = {id_: set() for id_ in bits}
    for source, target in map(str.split, filter(None, edges)):
        if source != target and source in bits and target in bits:
            mutuals[source].add(target)
            mutuals[target].add(source)
    friends = []
    for id_, row in bits.items():
        attributes = {}
        for (attribute, value), bit in zip(features, row, strict=True):
            if bit != "0":
                attributes.setdefault(attribute, []).append(value)
        friends.append(Friend(id_, attributes=attributes, mutuals=sorted(mutuals[id_])))
    members = ([id_ for id_ in line.split()[1:] if id_ in bits] for line in circles)
    return friends, [Group(f"g{number}", members=ids) for number, ids in enumerate(members) if ids]


def _parse_feature_name(name):
    """Facebook writes "school;id;12", Google+ "school:Purdue", and Twitter "#climbing"."""
    attribute, _, value = name.rpartition(";") if ";" in name else name.partition(":")
    return (attribute, value) if value else ("tag", name)
