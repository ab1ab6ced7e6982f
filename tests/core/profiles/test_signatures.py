def test_signature_lists_over_represented_tags(films):
    assert (films.signature(0), films.signature(1)) == (["Horror"], ["Comedy"])


def test_signature_without_tags_lists_rare_favourites(critics):
    assert critics.signature("Ada")[:2] == ["Feud", "Gem"]
