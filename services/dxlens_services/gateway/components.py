"""What a gateway loads from the bundle, whether the three steps run in it or elsewhere."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.api.model import ModelInfo
from dxlens.coding.composer import Composer
from dxlens.coding.search import CodeSearch
from dxlens.explain.background import Background
from dxlens.io.bundle import Bundle
from dxlens.models.description import describe
from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.models.pdd.model import PddModel
from dxlens_services.runtime.placement import component


class Components(NamedTuple):
    composer: Composer
    model: ModelInfo
    knowledge: KnowledgeBase
    codes: CodeSearch
    prevalence: NDArray[np.float32]

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        composer = Composer(bundle, component(PddModel))
        return cls(
            composer,
            describe(bundle),
            KnowledgeBase.load(bundle),
            CodeSearch(bundle, composer.code_set),
            Background.load(bundle).prevalence,
        )
