"""What `bon doctor` found, as text."""

from problemsetting.toolchain.doctor import Fact
from problemsetting.version import VERSION
from problemsetting.views.style import Style


def doctor_lines(facts: list[Fact], style: Style) -> list[str]:
    rows = [
        [style("ok", "green") if fact.ok else style("no", "yellow"), style(fact.subject), style(fact.detail)]
        for fact in facts
    ]
    return [style(f"bon {VERSION}", "bold"), *style.table(rows)]
