"""What an audit found, and what that means for a reader of the scores."""

from pydantic import BaseModel


class Findings(BaseModel):
    """Numbers of test cases. One with several relevant items counts if any of them does."""

    cases: int
    shared_account: int
    """The account is in the training data."""
    shared_run: int
    """Ten events in a row of its history are also in a training sequence of that account."""
    repeat_target: int
    """The target is among the events known to precede it; under `ratings`, in training."""
    unseen_target: int
    """Training never saw the target."""
    no_other_domain: int
    """Its history holds no event of another domain."""
    later_in_training: int | None = None
    """Training holds events of its account that do not precede the target. None if not counted."""
    shared_member: int = 0
    """The person behind the target is in training, in whatever account."""


class Audit(BaseModel):
    sequences: dict[str, int]
    """In training, validation and test."""
    valid_cases: int
    next_item: bool
    after_training: bool
    """Every test target is later than every training event, so sharing an account is no leak."""
    total: Findings
    domains: dict[str, Findings]
    shares_accounts: bool = False
    """By the protocol's own design."""
    unlinked: list[str] = []
    """Domains that share no account with another."""

    @property
    def warnings(self) -> list[str]:
        """What goes above any score from this split."""
        return [line for line in (self.leak, self.unseen, self.no_link) if line]

    @property
    def unseen(self) -> str | None:
        """Where test comes after training, new items cap every score."""
        if not self.after_training or self.total.unseen_target < 0.001 * self.total.cases:
            return None
        shares = [f"{percent(f.unseen_target, f.cases)} in {d}" for d, f in self.domains.items()]
        return (
            f"{percent(self.total.unseen_target, self.total.cases)} of test targets are unseen in "
            f"training ({', '.join(shares)}). They count, though no model has learnt them."
        )

    @property
    def no_link(self) -> str | None:
        if not self.unlinked:
            return None
        return (
            f"No account of {' or '.join(self.unlinked)} has an event in another domain, so "
            "nothing can carry over. Check that the files spell their accounts alike."
        )

    @property
    def leak(self) -> str | None:
        total = self.total
        if not self.next_item:  # Ratings are split within each account, by design.
            known = total.repeat_target
            return f"This split leaks: {known:,} cases ask for a known item." if known else None
        if self.after_training:
            return None
        later = total.later_in_training
        if total.shared_account and later != 0:
            part = f" ({percent(later, total.cases)} with later events)" if later else ""
            return (
                f"This split leaks: {percent(total.shared_account, total.cases)} of test cases "
                f"share an account with training{part * (later != total.shared_account)}, and "
                f"{percent(total.shared_run, total.cases)} a run of ten events. Scores can reward "
                "memorising; --protocol accounts keeps accounts apart."
            )
        if total.shared_member and not total.shared_account:
            return (
                "This split leaks: its accounts are apart, but "
                f"{percent(total.shared_member, total.cases)} of test targets come from people "
                "who are in training, in other accounts. "
                "--protocol time keeps all of training before test."
            )
        return None

    @property
    def by_design(self) -> str | None:
        """For a split such as leave-one-out, which shares accounts and yet does not leak them."""
        total = self.total
        expected = self.shares_accounts or self.after_training or not self.next_item
        if self.leak or expected or not total.shared_account:
            return None
        return (
            f"{percent(total.shared_account, total.cases)} of test cases share an account with "
            "training, which holds only that account's earlier events. Other accounts' training "
            "events may be later than a target."
        )


def percent(part: int, whole: int) -> str:
    """Never 0.0% for a part that is there."""
    return "under 0.1%" if 0 < part < 0.0005 * whole else f"{part / whole:.1%}"
