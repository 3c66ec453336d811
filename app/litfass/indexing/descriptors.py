"""Plan which matrices a store gains and loses."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from litfass.descriptors import DEFAULT_DESCRIPTOR, PALETTE, Spec, parse_spec, prepare_descriptor
from litfass.errors import DescriptorError, OptionError
from litfass.identify import RECORD_BYTES, RECORD_VERSION
from litfass.indexing.options import IndexOptions
from litfass.recipe import KEYPOINTS, MAP, Recipe
from litfass.stages import SIGLIP, Stages
from litfass.store import MatrixRecord
from litfass.store.state import State

_AUTO = "auto"


@dataclass
class MatrixPlan:
    added: list[MatrixRecord] = field(default_factory=list)
    models: dict[str, Path] = field(default_factory=dict)  # By fingerprint.
    dropped: list[MatrixRecord] = field(default_factory=list)


def plan_matrices(state: State, options: IndexOptions, identify: bool) -> MatrixPlan:
    plan = MatrixPlan()
    specs = options.specs
    if not state.matrices:
        specs = [*(specs or [parse_spec(DEFAULT_DESCRIPTOR)]), parse_spec(PALETTE)]
    for spec in specs:
        add_descriptor(plan, [*state.matrices, *plan.added], spec)

    present = [*state.matrices, *plan.added]
    if unknown := set(options.drop) - {record.name for record in present}:
        raise DescriptorError(f"the store has no descriptor {min(unknown)!r} to drop")
    if not any(record.recipe.is_descriptor and record.name not in options.drop for record in present):
        raise DescriptorError("a store needs a descriptor: add another one with --descriptor")
    for record in present:
        if record.name in options.drop or (record.recipe.basis and record.recipe.basis.name in options.drop):
            plan.dropped.append(record)

    if not identify and state.newest(KEYPOINTS) and KEYPOINTS not in options.drop:
        raise DescriptorError(
            f"this store has keypoints, and needs them for every item. To discard them, use --drop {KEYPOINTS}"
        )
    recipe = Recipe(KEYPOINTS, RECORD_VERSION)
    if identify and all(record.fingerprint != recipe.fingerprint for record in present):
        plan.added.append(MatrixRecord.new(recipe.fingerprint, KEYPOINTS, recipe, "uint8", RECORD_BYTES))
    return plan


def chosen_default(state: State, plan: MatrixPlan, options: IndexOptions, stages: Stages) -> str:
    """The name of the descriptor that the keeper wants to rank by, for as long as the store has it."""
    kept = [record for record in (*state.matrices, *plan.added) if record not in plan.dropped]
    names = [record.name for record in kept if record.recipe.is_descriptor]
    names += [SIGLIP] if SIGLIP in stages.planned else []
    if options.default_descriptor not in (None, _AUTO, *names):
        raise OptionError.unknown("descriptor", str(options.default_descriptor), [*names, _AUTO])
    name = options.default_descriptor or state.configuration.default_descriptor
    return name if name in names else ""


def add_descriptor(plan: MatrixPlan, present: list[MatrixRecord], spec: Spec) -> None:
    """A name that the store has keeps its vectors, unless its weights or its version differ."""
    if spec.name in (KEYPOINTS, MAP):
        raise DescriptorError(f"the label {spec.name} is taken")
    namesakes = [
        replace(record.recipe, weights=None, network=None) for record in present if record.name == spec.name
    ]
    if spec.weights is None and spec.recipe() in namesakes:
        return
    prepared = prepare_descriptor(spec)
    fingerprint = prepared.recipe.fingerprint
    twin = next((record for record in present if record.fingerprint == fingerprint), None)
    if twin is None:
        plan.added.append(
            MatrixRecord.new(fingerprint, spec.name, prepared.recipe, prepared.dtype, prepared.length)
        )
        if prepared.model_folder:
            plan.models[fingerprint] = prepared.model_folder
    elif twin.name != spec.name:
        raise DescriptorError(f"the store already has these very vectors, under the name {twin.name}")
