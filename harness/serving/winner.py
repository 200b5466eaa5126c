"""A sweep's confirmed model, loaded from the results folder alone."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
import torch

from harness.data.meaning.domains import domain_key
from harness.data.meaning.ids import respelt
from harness.errors import UserError, unknown
from harness.protocols.scales import rescaled
from harness.registry import plugins
from harness.registry.fingerprint import code_hash
from harness.registry.specs import load_specs, model_class
from harness.serving.ranking import as_log, top_items, with_reasons
from harness.sweep.damage import RESUME, DamageError, check_weights
from harness.sweep.folder import ResultsFolder
from harness.sweep.standing import Standing
from lightning_models.base import Recommender

COLUMNS = ("account", "domain", "rank", "item", "score")
EXPLAINED = ("role", "because")


@dataclass(frozen=True)
class Advice:
    table: pd.DataFrame
    unknown: pd.DataFrame
    """`account, item`: events that were left out, as the sweep's data has no such item."""
    notes: list[str]


class Winner:
    def __init__(self, path: Path, model: str | None = None, seed: int | None = None) -> None:
        """By default the model that was best on validation, so test scores choose nothing."""
        self.folder = ResultsFolder(path)
        manifest = self.folder.manifest()
        # Of several training shares, the largest comes last.
        tasks = {task.target: name for name, task in manifest.tasks.items()}.values()
        by_model: dict[str, list[Standing]] = {}
        for standing in self.folder.standings(manifest).values():
            if standing.task in tasks and standing.scored_runs:
                by_model.setdefault(standing.model, []).append(standing)
        by_model = {name: each for name, each in by_model.items() if len(each) == len(tasks)}
        if not by_model:
            cure = " ".join(map(str, self.folder.damage.values())) or "Finish its sweep."
            raise UserError(f"{path} has no confirmed model yet. {cure}")
        self.name = (
            plugins.name_of(model)
            if model
            else max(by_model, key=lambda n: _validation(by_model[n]))
        )
        if self.name not in by_model:
            raise self._lacking(unknown("confirmed model", self.name, by_model))
        self.standings = by_model[self.name]
        seeds = [{run.seed for run in standing.scored_runs} for standing in self.standings]
        self.seed = seed or min(set.intersection(*seeds) or seeds[0])
        self.kind = _class_of(self.standings[0], model)
        self.domains = self.standings[0].manifest.tasks[self.standings[0].task].catalogue.domains
        self.items = self.folder.table(self.standings[0].task, "items")
        self.ids = [self.items["item"][self.items["domain"] == d].to_numpy() for d in self.domains]
        self.models = {key: loaded for s in self.standings for key, loaded in self._load(s).items()}

    def recommend(
        self, events: pd.DataFrame, top: int = 10, domain: str | None = None, explain: bool = False
    ) -> Advice:
        """`events` is from `serving.histories`. Ties and exclusions are the evaluator's."""
        asked = [
            name for name in self.models if domain is None or domain_key(name) == domain_key(domain)
        ]
        if not asked:
            raise unknown("domain to recommend in:", str(domain), self.models)
        row, notes = self._look_up(events), self._notes(events)
        sequence, accounts = pd.factorize(events["account"].astype(str))
        known = row >= 0
        if len(events) and not known.any():
            raise UserError(
                f"The sweep's data has none of these items, such as {events['item'].iloc[0]!r}. "
                f"Its ids look like {self.items['item'].iloc[0]!r}."
            )
        found = self.items.iloc[row[known]]
        scales = self.standings[0].manifest.tasks[self.standings[0].task].scales
        numbered = rescaled(events[known].assign(domain=found["domain"].to_numpy()), scales).assign(
            sequence=sequence[known],
            number=found["number"].to_numpy(),
            domain=pd.Index(self.domains).get_indexer(pd.Index(found["domain"])),
        )
        table = pd.concat(self._rank(name, numbered, accounts, top, explain) for name in asked)
        table = table.sort_values("sequence", kind="stable")[[*COLUMNS, *EXPLAINED * explain]]
        strange = events.loc[~known, ["account", "item"]].astype(str).reset_index(drop=True)
        if len(strange):
            names = list(dict.fromkeys(strange["item"]))
            more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
            notes.append(
                f"Unknown items, left out of the histories ({len(strange):,} of {len(events):,} "
                f"events): {', '.join(names[:10])}{more}."
            )
        return Advice(table.reset_index(drop=True), strange, notes)

    def _rank(
        self, domain: str, events: pd.DataFrame, accounts: pd.Index, top: int, explain: bool
    ) -> pd.DataFrame:
        standing, model = self.models[domain]
        task, number = standing.manifest.tasks[standing.task], np.full(len(accounts), -1)
        if task.catalogue.known_accounts:
            trained = self.folder.table(standing.task, "accounts")["account"]
            number = pd.Index(trained).get_indexer(accounts)
        log, index = as_log(events, number, task), self.domains.index(domain)
        table = pd.concat(top_items(model, log, task, index, top), ignore_index=True)
        if explain:
            table = with_reasons(table, model, log, task, index, self.ids)
        account = accounts.take(table["sequence"].to_numpy())
        return table.assign(account=account, domain=domain, item=self.ids[index][table["number"]])

    def _load(self, standing: Standing) -> dict[str, tuple[Standing, Recommender]]:
        runs = {run.seed: run for run in standing.scored_runs}
        if self.seed not in runs:
            raise self._lacking(unknown(f"seed of {self.name}:", str(self.seed), map(str, runs)))
        file = self.folder.run_folder(standing.key, self.seed) / "weights.pt"
        others = f" --seed {min(set(runs) - {self.seed})} uses another." if len(runs) > 1 else ""
        cure = f"{RESUME} runs that seed again.{others}"
        check_weights(file, cure)
        try:
            weights = torch.load(file, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError):
            raise DamageError(file, "it holds no weights", "Sweep with --redo.") from None
        models = {}
        for domain, state in weights.items():
            config = self.kind.Config.model_validate(runs[self.seed].config)
            model = self.kind(config, standing.manifest.tasks[standing.task].catalogue)
            try:
                model.restore(state)
            except RuntimeError:
                raise UserError(
                    f"{file} does not fit today's {self.name}. Sweep with --redo."
                ) from None
            models[domain] = standing, model.eval()
        return {domain: models[domain] for domain in self.domains if domain in models}

    def _lacking(self, error: UserError) -> UserError:
        return UserError(" ".join(map(str, [error, *self.folder.damage.values()])))

    def _look_up(self, events: pd.DataFrame) -> np.ndarray:
        """Each event's row of `items`, or -1."""
        items, item = self.items, events["item"].astype(str)
        if len(unmatched := item[~item.isin(items["item"])]):  # Such as 1000 for 1000.0.
            spelt = dict(zip(respelt(items["item"].astype(str)), items["item"], strict=True))
            item = item.mask(~item.isin(items["item"]), respelt(unmatched).map(spelt)).fillna(item)
        if "domain" in events:
            exact = {name: name for name in self.domains}
            named = {domain_key(name): name for name in self.domains}
            domain = events["domain"].astype(str)
            domain = domain.map(
                {d: exact.get(d) or named.get(domain_key(d)) for d in domain.unique()}
            )
            index = pd.MultiIndex.from_arrays([items["domain"], items["item"]])
            return index.get_indexer(pd.MultiIndex.from_arrays([domain.fillna(""), item]))
        several = items["item"].duplicated(keep=False).to_numpy()
        if len(twice := item[item.isin(items["item"][several])]):
            raise UserError(
                f"{twice.iloc[0]!r} is an item in several domains. "
                "Give the history as a table with a domain column."
            )
        place = pd.Index(items["item"][~several]).get_indexer(pd.Index(item))
        return np.append(np.flatnonzero(~several), -1)[place]

    def _notes(self, events: pd.DataFrame) -> list[str]:
        standing = self.standings[0]
        if "time of day" in standing.entry.needs and "time" not in events:
            raise UserError(
                f"{self.name} needs times. Give the history as a table with a time column."
            )
        had = standing.manifest.tasks[standing.task].optional_columns
        notes = [
            f"The sweep's histories had a {name} for each event and these do not, so a model that "
            "reads it ranks differently."
            for name in had
            if name not in events
        ]
        if code_hash(self.kind) != standing.entry.code:
            notes.append(f"The code of {self.name} has changed since the sweep.")
        return [*map(str, self.folder.damage.values()), *notes]


def _validation(standings: list[Standing]) -> float:
    """Grid points are for analysis, so they win only if asked for."""
    if standings[0].entry.grid_point:
        return -1
    return fmean(
        scores[standing.manifest.tasks[standing.task].objective]
        for standing in standings
        for run in standing.scored_runs
        for scores in run.valid.values()
    )


def _class_of(standing: Standing, given: str | None) -> type[Recommender]:
    """From the registry or the file that the user names. A results folder's code is never run."""
    name, source = standing.model.partition("@")[0], standing.entry.source
    if plugins.file_of(source) and not (given and plugins.file_of(given)):
        raise UserError(f"{name} is a model in a file. Name that file: --model {source}")
    specs = load_specs(None, [given] if given and plugins.file_of(given) else [])
    if name not in specs:
        raise UserError(f"{name} is not installed here. Install the package that has {source}.")
    return model_class(specs[name].source)
