import re

import pytest

from tests.output.report.html_page import HtmlPage
from tests.planted_groups import write_club_files
from tui_recommender import InputError, Recommender


def test_the_blends_audit_is_of_its_lists_on_the_leaderboard(tmp_path):
    club = Recommender(write_club_files(tmp_path)["source"])
    club.report(tmp_path / "out.html")
    leaderboard = club.evaluate()
    blend = next(row for row in leaderboard if row.metric == "blend")
    audit = club.audit_lists(leaderboard.get_lists(blend))
    exposure = leaderboard.get_exposure(blend)
    assert (audit.users, audit.exposure[0]) == (exposure.list_count, exposure.counts[0])
    page = HtmlPage(tmp_path / "out.html")
    assert f"reach {audit.coverage:.1%} of the" in page.text
    assert f"is in {audit.most_exposed[0].share:.1%} of them" in page.text
    assert f">{audit.gini:.3f}<" in page.source


def test_other_lists_join_the_leaderboard_and_the_audit(tmp_path):
    bands = Recommender("bands")
    lists = {"<b>als": {user: ["Phoenix", "Deadmau5"] for user in bands.dataset.users.ids}}
    bands.report(tmp_path / "out.html", lists=lists, seed=2)
    page = HtmlPage(tmp_path / "out.html")
    ndcg = next(row.ndcg for row in bands.evaluate(lists=lists, seed=2) if row.metric == "<b>als")
    assert f'<td>&lt;b&gt;als</td><td class="number">{ndcg:.3f}</td>' in page.source
    assert "Most exposed by <b>als" in page.text and "b" not in page.tags
    assert re.findall(r'<polyline[^>]*points="([^ ]+)', page.source)[1] == "0.0,0.0"


def test_no_id_of_a_list_file_reaches_the_report(tmp_path, write_lines):
    lists = write_lines("swapped.csv", "user,item", "secret-user,secret-item", "Hailey,secret-item")
    strangers = write_lines("strangers.csv", "user,item", "secret-user,Phoenix")
    Recommender("bands").report(tmp_path / "out.html", lists=[lists, strangers])
    page = HtmlPage(tmp_path / "out.html")
    assert "secret" not in page.source and "[unknown item]" in page.text


def test_an_invalid_split_is_an_error(tmp_path):
    with pytest.raises(InputError, match="needs a time"):
        Recommender("bands").report(tmp_path / "out.html", split="date")
