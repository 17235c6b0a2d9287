"""A model of several studies, rewritten for the platform of one of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial, reduce

from genewinnow.genes.identity import identify
from genewinnow.model.formula import Formula, Operation
from genewinnow.model.parsing import parse
from genewinnow.model.signature import Signature


@dataclass(frozen=True)
class _Rewritten(Signature):
    genes: Mapping[str, Formula] = field(default_factory=dict)

    def tree_of(self, text: str) -> Formula:
        return self._expanded(parse(text))

    def _expanded(self, formula: Formula) -> Formula:
        if isinstance(formula, Operation):
            return Operation(formula.operator, self._expanded(formula.left), self._expanded(formula.right))
        return self.genes[formula] if isinstance(formula, str) else formula


def on_study(signature: Signature, study: str | None) -> Signature:
    """Its inputs become that study's own features, so that it scores each sample alone."""
    if study is None:
        return signature
    assert signature.preparer is not None
    platform = signature.preparer.platform(study)
    genes: dict[str, Formula] = {
        gene: Operation("*", reduce(partial(Operation, "+"), features), platform.factor[gene])  # type: ignore[arg-type]
        for gene, features in platform.features.items()
    }
    linear: dict[str, float] = {}
    for gene, weight in signature.linear.items():
        for feature in platform.features[gene]:
            linear[feature] = linear.get(feature, 0.0) + weight * platform.factor[gene]
    kept = {own.name: getattr(signature, own.name) for own in fields(Signature)}
    known = identify(platform.features) | dict(signature.identities)
    kept["identities"] = {feature: known[gene] for gene, own in platform.features.items() for feature in own}
    return replace(_Rewritten(**kept, genes=genes), linear=linear, preparer=platform.preparer)
