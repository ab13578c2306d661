import pytest

from chronotopic.modeling.evaluation.verdicts import forecast_finding, stability_verdict


@pytest.mark.parametrize(
    ("wins", "conclusion"),
    [
        (9, "so it predicts this archive better"),
        (8, "which could be chance"),  # Two-sided, p = 0.11.
        (2, "which could be chance"),
        (1, "so it predicts this archive worse"),
    ],
)
def test_a_claim_needs_more_wins_than_chance_gives(wins, conclusion):
    rows = [
        {"dtm": 96 if n < wins else 102, "lda_recounted": 97, "lda_all": 100} for n in range(10)
    ]
    finding = forecast_finding({"forecast": rows, "period_span": "5 years"})
    assert f"in {wins} of 10 periods of 5 years, {conclusion}." in finding
    change = "4.0% lower" if wins > 5 else "2.0% higher"
    assert finding.endswith(f"a median {change}, and theirs 3.0% lower.")


def test_a_verdict_follows_the_figure_that_is_shown():
    verdicts = [stability_verdict(score) for score in (0.696, 0.694, 0.396, 0.394)]
    assert verdicts == ["stable", "partly stable", "partly stable", "unstable"]
