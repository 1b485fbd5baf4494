"""What a bundle says of itself."""

from dxlens.api.model import KnownCode, ModelInfo
from dxlens.io.bundle import CARD, Bundle
from dxlens.models.blend import Blend
from dxlens.models.labels import Labels
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.version import terminology_version


def describe(bundle: Bundle) -> ModelInfo:
    code_set = CodeSet.load(bundle)
    codes = []
    thresholds = Blend.load(bundle).thresholds.tolist()
    for label, threshold in zip(Labels.load(bundle).labels, thresholds, strict=True):
        position = code_set.position(label.code)
        assert position is not None
        codes.append(
            KnownCode(
                code=label.code,
                title=code_set.title(position),
                billable=code_set.billable(position) if code_set.system else None,
                support=label.support,
                threshold=round(threshold, 4),
                precision=label.precision,
                recall=label.recall,
                f1=label.f1,
                held_out=label.held_out,
            )
        )
    return ModelInfo(
        model_version=bundle.version,
        demo=bundle.demo,
        system=code_set.system,
        code_set_version=code_set.version or None,
        terminology_version=terminology_version(),
        card=bundle.read(CARD).decode(),
        metrics=bundle.manifest.metrics,
        codes=codes,
    )
