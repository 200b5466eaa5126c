"""An audit as a table of text."""

from operator import attrgetter

from harness.protocols.findings import Audit
from harness.report.tables.scores import TextTable

FINDINGS = {
    "shared_account": "account is\nin training",
    "shared_run": "run of ten is\nin training",
    "repeat_target": "target is\na repeat",
    "unseen_target": "target is\nunseen",
    "no_other_domain": "no other\ndomain",
}


def audit_table(found: Audit, title: str = "") -> TextTable:
    rows = [
        [
            name,
            f"{row.cases:,}",
            *(f"{n:,}\n{n / row.cases:.1%}" for n in attrgetter(*FINDINGS)(row)),
        ]
        for name, row in [*found.domains.items(), ("total", found.total)]
    ]
    return TextTable(title, ["domain", "test cases", *FINDINGS.values()], rows)
