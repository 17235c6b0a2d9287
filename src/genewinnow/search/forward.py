"""Forward least squares on a screen's features. Its callers decide which feature comes next."""

import numpy as np

from genewinnow.search.space import Screen


class Forward:
    """What the features in `order` leave of each one's covariance with the target, and of its variance."""

    def __init__(self, screen: Screen, covariances: np.ndarray, longest: int) -> None:
        self.order: list[int] = []
        self.covariances, self.left = covariances, np.ones(len(covariances))
        self._factors, self._directions = screen.factors, np.empty((longest, len(covariances)))

    def gains(self) -> np.ndarray:
        """What each feature would explain next."""
        return self.covariances**2 / self.left

    def take(self, place: int) -> np.ndarray:
        """Returns each feature's correlation with what is new in this one."""
        earlier, root = self._directions[: len(self.order)], np.sqrt(self.left[place])
        shared = self._factors @ self._factors[[place]][0]
        shared[place] = 1
        direction = self._directions[len(self.order)] = (shared - earlier[:, place] @ earlier) / root
        self.order.append(place)
        self.covariances = self.covariances - direction * self.covariances[place] / root
        self.left = (self.left - direction**2).clip(1e-9)
        return direction
