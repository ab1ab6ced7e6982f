def test_ratings_have_decimals_and_whole_counts_do_not(run_cli):
    assert run_cli("show ratings.csv --user Pia").stdout == "Item  Rating\nReed     1.0\n"
    assert run_cli("show texts.csv --user Pia").stdout == "Word  Count\nrye       1\ntea       1\n"
