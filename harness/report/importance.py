"""Which settings mattered in a model's search."""

import warnings

import optuna

from harness.results.run_state import Standing

MIN_TRIALS = 10


def importance(standing: Standing) -> dict[str, float]:
    """PED-ANOVA's shares, largest first: how much the best quarter of trials favours some values.

    A pruned trial counts with the score that it had reached. Empty where there are too few.
    """
    search = standing.entry.search
    trials = [
        optuna.trial.create_trial(
            params=trial.params,
            distributions={key: search[key].distribution() for key in trial.params},
            value=trial.value,
        )
        for trial in standing.trials
        if trial.value is not None
    ]
    if len(search) < 2 or len(trials) < MIN_TRIALS or len({t.value for t in trials}) < 2:
        return {}
    storage = optuna.storages.InMemoryStorage()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            study = optuna.create_study(storage=storage, direction="maximize")
            study.add_trials(trials)
            evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
            return optuna.importance.get_param_importances(study, evaluator=evaluator)
    finally:
        optuna.logging.set_verbosity(verbosity)
