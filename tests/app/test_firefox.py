"""A reader's paths in Firefox, with real clicks and keys."""

from firefox import firefox_tab
from sites import running_server

ENTER, RIGHT = "\ue007", "\ue014"  # WebDriver's codes for these keys.


def test_a_reader_searches_plots_moves_in_time_and_uses_the_map(
    firefox_path, sqlite_archive, tmp_path
):
    with running_server(sqlite_archive) as origin, firefox_tab(firefox_path, tmp_path) as tab:
        tab.goto(origin)
        tab.click("input[type=search]")
        tab.type(f"phlogiston oxygen{ENTER}")
        tab.click(".leads .action")
        tab.expect(".finding", "phlogiston gives way to oxygen")
        tab.click("#trends .canvas a rect")
        tab.expect("#hits h2", "4 articles")

        tab.goto(f"{origin}/topics/0?year=1780")
        tab.wait_for("document.querySelector('input[type=range]').focus(), true")
        tab.type(RIGHT * 3)
        tab.expect("#moment", "In 1783")
        tab.click("#at-one-time .title")
        tab.click(".eras > li:last-child .action")
        tab.expect(".lede", "16 years apart")

        tab.goto(f"{origin}/map")
        tab.click("[aria-label='Zoom in']")
        tab.wait_for("location.href.endsWith(',1.4')")
        tab.goto(f"{origin}/map")
        tab.click(".node[data-topic='2'] circle")
        tab.expect(".kicker", "Topic 2")
        assert not tab.errors
