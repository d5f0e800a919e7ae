"""Batches of proposed changes to an IFC model: their types, their parser, and a prompt that asks for them."""

from pagehand.model.artifacts.changes import (
    EDITABLE_ATTRIBUTES,
    ChangeTarget,
    ModelChange,
    ModelChangeBatch,
    change_key,
)
from pagehand.model.artifacts.parsing import MAX_CHANGES, parse_model_change_batch

__all__ = [
    "EDITABLE_ATTRIBUTES",
    "MODEL_CHANGE_GUIDANCE",
    "ChangeTarget",
    "ModelChange",
    "ModelChangeBatch",
    "change_key",
    "parse_model_change_batch",
]

MODEL_CHANGE_GUIDANCE = f"""\
To propose edits, answer with one JSON object of this form and nothing else:

{{"version": 1, "kind": "model.changes", "title": "Rate a door", "rationale": "The schedule lists it as EI30.", \
"changes": [{{"op": "property.set", "target": {{"globalId": "0123456789ABCDEFGHIJKL"}}, "pset": "Pset_DoorCommon", \
"name": "FireRating", "expected": null, "value": "EI30", "dataType": "IfcLabel"}}]}}

Every change has an op, a target and expected, which is the value as it stands now. The ops are:
- property.set: pset, name, value, and optionally dataType. expected is null if the property does not exist yet.
- property.delete: pset and name.
- quantity.set: qset, name and value. Both values are numbers.
- attribute.set: name ({", ".join(EDITABLE_ATTRIBUTES)}) and value. Both values are strings.

Copy each globalId, modelId and expected from the evidence you were given. Where the evidence lacks one, leave that \
change out; never make one up. Touch each value once, in at most {MAX_CHANGES} changes. A person reviews the batch \
before anything is applied, so do not say that it has been."""
