"""Every call on a study, written once. `blocking.Study` offers the same calls without `await`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsFloat

from lawseeker_client.connection import Connection
from lawseeker_client.errors import BadRequest, UnknownTrial
from lawseeker_client.files.schema import Schema
from lawseeker_client.protocol import plain
from lawseeker_client.results import (
    Change,
    Model,
    Optimum,
    Overview,
    Prediction,
    Status,
    Told,
    Trial,
    TrialState,
    from_wire,
)

Inputs = Mapping[str, SupportsFloat | str]
Rows = Iterable[Inputs | Sequence[SupportsFloat | str]]  # dicts, rows in order, an array or a data frame
Value = SupportsFloat | Mapping[str, SupportsFloat | None]  # by output where there are several; None is missing
Tags = str | Iterable[str] | Mapping[str, object]  # {"plate": 7} is the tag "plate=7"


class AsyncStudy:
    """Calls with `wait` first wait for the round that covers the labels told so far, unless it is False."""

    def __init__(self, connection: Connection, name: str, definition: dict[str, Any]) -> None:
        self._connection = connection
        self.name = name
        self.definition = definition  # the variables and every option, as of the last open or update

    def __repr__(self) -> str:
        return f"<AsyncStudy {self.name!r}>"

    async def ask(
        self, *, wait: bool = True, fixed: Inputs | None = None, owner: str | None = None, lease: float | None = None
    ) -> Trial:
        """The next point to measure.

        `fixed` holds inputs that are given this time. An `owner` who has a pending trial gets that one back.
        After `lease` seconds the trial no longer counts as pending, though its label is still welcome.
        """
        return (await self.ask_batch(1, wait=wait, fixed=fixed, owner=owner, lease=lease))[0]

    async def ask_batch(
        self,
        n: int,
        *,
        replicates: int = 1,
        shared: Sequence[str] = (),
        wait: bool = True,
        fixed: Inputs | None = None,
        owner: str | None = None,
        lease: float | None = None,
    ) -> list[Trial]:
        """`n` trials, with each point `replicates` times and one value for each of the `shared` variables."""
        options = {"wait": wait, "fixed": _given(fixed), "owner": owner, "lease": lease}
        return await self._trials("ask", count=n, replicates=replicates, shared=_listed(shared), **options)

    async def ask_from(
        self, pool: Rows, n: int = 1, *, wait: bool = True, owner: str | None = None, lease: float | None = None
    ) -> list[Trial]:
        """The `n` rows of `pool` that are most worth labelling. Each trial's `row` is its index there."""
        return await self._trials("ask_from", pool=pool, count=n, wait=wait, owner=owner, lease=lease)

    async def offer(
        self, point: Inputs, *, wait: bool = True, owner: str | None = None, lease: float | None = None
    ) -> Trial | None:
        """A pending trial if `point` is worth labelling, else None."""
        return next(iter(await self._trials("offer", point=point, wait=wait, owner=owner, lease=lease)), None)

    async def tell(
        self,
        trial: Trial | int | None,
        value: Value,
        sigma: Value | None = None,
        point: Inputs | None = None,
        *,
        tags: Tags = (),
        note: str | None = None,
        wait: bool = False,
    ) -> Trial:
        """Record a label, which is on disk when this returns. `point` holds the inputs really used.

        The reply's `suspect` compares the label with what was expected at the ask; with `wait`, with the new round.
        """
        label = {"trial": self._id(trial), "value": value, "sigma": sigma, "point": point}
        return (await self._trials("tell", **label, tags=_tags(tags), note=note, wait=wait))[0]

    async def observe(
        self,
        point: Inputs,
        value: Value,
        sigma: Value | None = None,
        *,
        tags: Tags = (),
        note: str | None = None,
        wait: bool = False,
    ) -> Trial:
        """Record a label that nobody asked for. It may lie outside the bounds."""
        return await self.tell(None, value, sigma, point, tags=tags, note=note, wait=wait)

    async def tell_many(self, rows: Iterable[Mapping[str, Any]]) -> Told:
        """Record all of the rows or none. An error's `rows` says what is wrong with each bad one.

        A row has `value`, `trial` or `point` or both, and any of `sigma`, `tags`, `note` and `key`.
        `failure` ("failed" or "infeasible") may take the place of `value`.
        A row whose `key` the study has seen before is skipped.
        A data frame may instead be flat, with a column for each variable and output, and NaN where one is missing.
        """
        sent = [self._row(row) for row in (self._records(rows) if hasattr(rows, "columns") else rows)]
        return from_wire(Told, await self._call("tell_many", rows=sent))

    async def amend(
        self,
        trial: Trial | int,
        value: Value | None = None,
        sigma: Value | None = None,
        point: Inputs | None = None,
        *,
        tags: Tags = (),
        note: str | None = None,
    ) -> Trial:
        """Correct what is given and keep the rest. An output given as None loses its label."""
        label = {"trial": self._id(trial), "value": value, "sigma": sigma, "point": point}
        return (await self._trials("amend", **label, tags=_tags(tags), note=note))[0]

    async def amend_tagged(
        self, tag: str, *, scale: float = 1, offset: float = 0, output: str | None = None, note: str | None = None
    ) -> list[Trial]:
        """Replace each label with the tag by `scale * label + offset`, as after a wrong calibration."""
        return await self._trials("amend_tagged", tag=tag, scale=scale, offset=offset, output=output, note=note)

    async def retract(self, trial: Trial | int, *, note: str | None = None) -> Trial:
        """Withdraw a label. The trial can be told again."""
        return (await self._trials("retract", trial=self._id(trial), note=note))[0]

    async def retract_tagged(self, tag: str, *, note: str | None = None) -> list[Trial]:
        return await self._trials("retract_tagged", tag=tag, note=note)

    async def fail(self, trial: Trial | int, infeasible: bool = False, *, note: str | None = None) -> Trial:
        """Give up on a trial. Its point may be asked for again; if `infeasible`, its region is avoided."""
        return (await self._trials("fail", trial=self._id(trial), infeasible=infeasible, note=note))[0]

    async def best(self, output: str | None = None, *, wait: bool = True) -> Model:
        """The leading model. `output` defaults to the first, here and elsewhere."""
        return from_wire(Model, await self._call("best", output=output, wait=wait))

    async def models(self, output: str | None = None, *, wait: bool = True) -> list[Model]:
        """The leader and its distinct rivals, best first, and then the other guesses."""
        return from_wire(list[Model], await self._call("models", output=output, wait=wait))

    async def status(self, *, wait: bool = True) -> Status:
        return from_wire(Status, await self._call("status", wait=wait))

    async def overview(self, output: str | None = None, *, wait: bool = True) -> Overview:
        return from_wire(Overview, await self._call("overview", output=output, wait=wait))

    async def predict(self, points: Rows | Inputs, output: str | None = None, *, wait: bool = True) -> list[Prediction]:
        """The leader's value at each point, with intervals that include the rivals' disagreement."""
        rows = [points] if _is_mapping(points) else points
        return from_wire(list[Prediction], await self._call("predict", points=rows, output=output, wait=wait))

    async def optimum(self, *, fixed: Inputs | None = None, wait: bool = True) -> Optimum:
        """The best conditions for the study's goal, as far as the labels show."""
        return from_wire(Optimum, await self._call("optimum", fixed=_given(fixed), wait=wait))

    async def exports(self, model: Model | None = None) -> dict[str, str]:
        """A model, by default the best, as source text in each language."""
        chosen = model or await self.best()
        accuracy = chosen.accuracy and vars(chosen.accuracy)
        return dict(await self._call("exports", program=vars(chosen.program), output=chosen.output, accuracy=accuracy))

    async def trials(self, *, state: TrialState | None = None, tag: str | None = None, since: int = 0) -> list[Trial]:
        """The trials in order of id. With `since`, only those that changed after that `Status.revision`."""
        trials: list[Trial] = []
        after = 0
        while after is not None:
            page = await self._call("trials", state=state, tag=tag, since=since, after=after)
            trials += from_wire(list[Trial], page["trials"])
            after = page["next"]
        return trials

    async def history(self, trial: Trial | int) -> list[Change]:
        """Every change to a trial, oldest first."""
        return from_wire(list[Change], await self._call("history", trial=self._id(trial)))

    async def update(self, **changes: Any) -> None:
        """Change options of a live study. `variables` needs only those whose range changes."""
        self.definition = (await self._call("update_study", changes=changes))["definition"]

    async def guess(self, formula: str | Mapping[str, Any], output: str | None = None) -> None:
        """Add a model of your own, in place of any of its name. Each name that is no variable is one constant."""
        self.definition = (await self._call("guess", formula=formula, output=output))["definition"]

    async def pause(self) -> None:
        """Refuse asks and stop searching. Labels are still accepted."""
        await self._call("set_state", state="paused")

    async def resume(self) -> None:
        await self._call("set_state", state="active")

    async def archive(self) -> None:
        """Pause the study, close it to all but late labels, and leave it out of the list. `resume` undoes this."""
        await self._call("set_state", state="archived")

    async def _call(self, operation: str, **arguments: Any) -> Any:
        return await self._connection.call(operation, study=self.name, **arguments)

    async def _trials(self, operation: str, **arguments: Any) -> list[Trial]:
        return from_wire(list[Trial], await self._call(operation, **arguments))

    def _records(self, frame: Any) -> list[dict[str, Any]]:
        schema, records = Schema(self.name, self.definition), plain(frame)
        if "point" in frame.columns or not set(frame.columns) & set(schema.outputs):
            return list(records)
        extras = {schema.extra(name): name for name in ("trial", "tags", "note", "key")}
        sigmas = {schema.sigma(output): output for output in schema.outputs}
        if strange := [name for name in frame.columns if name not in {*schema.units, *extras, *sigmas}]:
            known = ", ".join([*schema.units, *sigmas, *extras])
            raise BadRequest(f"the data frame's column {strange[0]!r} is not one of {known}: rename or drop it")
        rows = []
        for record, gaps in zip(records, frame.isna().to_dict("records"), strict=True):
            cells = {name: cell for name, cell in record.items() if not gaps[name]}
            parts = {"point": schema.variables, "value": schema.outputs}
            row = {part: {name: cells[name] for name in names if name in cells} for part, names in parts.items()}
            row["sigma"] = {output: cells[name] for name, output in sigmas.items() if name in cells}
            given = {role: cells[name] for name, role in extras.items() if name in cells}
            rows.append(row | given | ({"trial": int(given["trial"])} if "trial" in given else {}))
        return rows

    def _row(self, row: Any) -> dict[str, Any]:
        if not _is_mapping(row):
            raise BadRequest("give tell_many a list of rows, each like {'point': {'x': 1}, 'value': 2}")
        return {**row, "trial": self._id(row.get("trial")), "tags": _tags(_given(row.get("tags")))}

    def _id(self, trial: Trial | int | None) -> int | None:
        if not isinstance(trial, Trial):
            return trial
        if trial.study != self.name:
            raise UnknownTrial(f"trial {trial.id} is of the study {trial.study!r}, not {self.name!r}: use that study")
        return trial.id


def _is_mapping(value: object) -> bool:
    """A dict, or one row of a data frame."""
    return hasattr(value, "keys") and not hasattr(value, "columns")


def _given(value: Any) -> Any:
    """Not `value or {}`, which arrays and series refuse."""
    return {} if value is None else value


def _listed(texts: Iterable[str]) -> Iterable[str]:
    return [texts] if isinstance(texts, str) else texts


def _tags(tags: Tags) -> Iterable[str]:
    return [f"{name}={value}" for name, value in tags.items()] if isinstance(tags, Mapping) else _listed(tags)
