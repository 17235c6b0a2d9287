"""Whatever can be a member of a triplet, numbered: the features, the clinical columns, then survival."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from genewinnow.association.transform import normal_scores, survival_values
from genewinnow.config.association import SURVIVAL
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import find_column, to_numbers

VALUES_AT_ONCE = 1 << 20
MAX_NAMES_TO_SUGGEST_FROM = 100_000


@dataclass
class Variables:
    matrix: FeatureMatrix
    clinical: pd.DataFrame  # text, indexed by sample
    aliases: Mapping[str, str] = field(default_factory=dict)  # the user's names for time, event and age

    @cached_property
    def names(self) -> np.ndarray:
        return np.concatenate([self.matrix.features, self.clinical.columns, [SURVIVAL]], dtype=object)

    def find(self, name: str) -> int:
        """A feature's exact name comes first; a clinical column matches as it does elsewhere."""
        features, columns = self.matrix.features, self.clinical.columns
        if name in features:
            return int(features.get_loc(name))
        if name == SURVIVAL and name not in columns:
            return self.survival()
        try:
            column = find_column(self.clinical, self.aliases.get(name, name), "la.scans")
        except GenewinnowError:
            known = self.names[-MAX_NAMES_TO_SUGGEST_FROM:].tolist()
            close = difflib.get_close_matches(name, known, n=3)
            hint = (
                f"Did you mean {', '.join(close)}?" if close else f"Features have names like {features[0]}."
            )
            raise GenewinnowError(f"'{name}' names no feature, and no one clinical column. {hint}") from None
        self._numbers(column)  # refuses a column of words
        return len(features) + int(columns.get_loc(column))

    def survival(self) -> int:
        if not {"time", "event"} <= set(self.clinical.columns):
            raise GenewinnowError("`survival` needs the columns time and event; name them in cohort.columns.")
        return len(self.names) - 1

    def values(self, members: np.ndarray, samples: Sequence[str]) -> np.ndarray:
        """Members × samples, NaN where missing. Survival is estimated from these samples alone."""
        values = np.empty((len(members), len(samples)))
        is_feature = members < len(self.matrix.features)
        values[is_feature] = self.matrix.values[members[is_feature]][
            :, self.matrix.samples.get_indexer(samples)
        ]
        for place in np.flatnonzero(~is_feature):
            if members[place] == len(self.names) - 1:
                time, event = (self._numbers(name).reindex(samples).to_numpy() for name in ("time", "event"))
                entry = (
                    self._numbers("entry").reindex(samples).to_numpy() if "entry" in self.clinical else None
                )
                values[place] = survival_values(time, event, entry)
            else:
                values[place] = self._numbers(self.names[members[place]]).reindex(samples)
        return values

    def chunks(self, members: np.ndarray, samples: Sequence[str]) -> Iterator[np.ndarray]:
        """`values`, a few megabytes at a time."""
        step = max(1, VALUES_AT_ONCE // len(self.matrix.samples))
        for start in range(0, len(members), step):
            yield self.values(members[start : start + step], samples)

    def scores(self, members: np.ndarray, samples: Sequence[str]) -> np.ndarray:
        """Normal scores for an array of members of any shape, along a new last axis."""
        distinct, places = np.unique(members, return_inverse=True)
        return normal_scores(self.values(distinct, samples))[places.reshape(members.shape)]

    def _numbers(self, column: str) -> pd.Series:
        return to_numbers(self.clinical[column]).astype(float)
