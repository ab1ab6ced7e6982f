def test_pca_lists_components_and_common_items(run_cli):
    result = run_cli("explain bands --user Hailey --other Chan --metric pca")
    components, common_items = result.stdout.split("\n\n")
    assert "PC1" in components and "components add up to" in components
    assert common_items.startswith("3 items in common") and "Norah Jones" in common_items


def test_other_must_be_a_stored_user(assert_rejected):
    assert_rejected("explain texts.csv --user Ilka --other 'tea and jam'", "no user")


def test_semantic_lists_pairs_of_posts(run_cli):
    command = "explain texts.csv --user Ilka --other Oren --metric semantic"
    assert "Ilka: tea jam\nOren: tea jam figs\n" in run_cli(command).stdout
    (pair,) = run_cli(f"{command} --format json").json
    assert (pair["text"], pair["other_text"], pair["identical"]) == ("tea jam", "tea jam figs", False)
    assert "Both: tea jam\n" in run_cli("explain texts.csv --text 'tea jam' --other Ilka --metric semantic").stdout
