"""The parts of a bundle that a prediction needs, loaded in one process."""

from dxlens.coding.composer import Composer
from dxlens.io.bundle import Bundle
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens.models.pdd.model import PddModel
from dxlens.models.scoring import Scorer
from dxlens.nlp.features.featurizer import Featurizer


class Predictor:
    """`scorer` reads and scores notes, and `composer` codes them."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.featurizer = Featurizer.load(bundle)
        self.pdd = PddModel.load(bundle)
        self.network = NetworkScorer.load(bundle)
        self.composer = Composer(bundle, self.pdd)

    @property
    def scorer(self) -> Scorer:
        return Scorer(self.featurizer, self.pdd, self.network)
