"""Neural Gas (Martinetz, Berkovich and Schulten, 1993)."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from kohodec.networks.competition import GAS_RATE, GAS_REACH, Recipe, gas_recipe
from kohodec.networks.estimator import Clusterer, positive, schedule_settings, whole


class NeuralGas(Clusterer):
    """Every neuron learns from a vector, by its rank: `w += rate * exp(-rank / reach) * (x - w)`.

    Both fall geometrically: the rate to a hundredth of its start, and the reach to 0.01.

    Args:
        n_neurons: How many compete.
        reach: The first reach, often called lambda. The default suits the default start; the
            published `n_neurons / 2` is slower, and recovers from any start.
        init, epochs, batch_size, learning_rate, revive, random_state: As for `Kohonen`.

    Attributes:
        cluster_centers_, labels_, inertia_, errors_: As for `Kohonen`.
    """

    def __init__(
        self,
        n_neurons: int = 8,
        *,
        reach: float = GAS_REACH,
        init: str | ArrayLike = "k-means++",
        epochs: int | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: float = GAS_RATE,
        revive: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_neurons = n_neurons
        self.reach = reach
        self.init = init
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.revive = revive
        self.random_state = random_state

    def _recipe(self) -> Recipe:
        recipe = gas_recipe(whole(self.n_neurons, "n_neurons"), reach=positive(self.reach, "reach"))
        return replace(recipe, **schedule_settings(self))
