"""Every risk model, in the order in which screens and exports show them."""

from prs_core.models.base import RiskModel
from prs_core.models.bcsc import Bcsc
from prs_core.models.brcapro import Brcapro, BrcaproBcrat
from prs_core.models.gail import Gail
from prs_core.models.icare_lit import IcareLit
from prs_core.models.prs import PolygenicAlone
from prs_core.models.with_score import WithScore

_MODELS: tuple[RiskModel, ...] = (
    Gail(),
    Bcsc(),
    Brcapro(),
    BrcaproBcrat(),
    IcareLit(),
    PolygenicAlone(),
    WithScore(Gail(), colour="#56B4E9"),
    WithScore(Bcsc(), colour="#E69F00"),
    WithScore(IcareLit(), colour="#5CC4B8"),
)

MODELS = {model.card.key: model for model in _MODELS}
