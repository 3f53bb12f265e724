def summary(done):
    return done.stdout.splitlines()[-1]


def test_each_kind_of_outcome_is_counted_apart(wgk, doubler, ones_case):
    package = doubler(
        ones_case("right"),
        ones_case("mistaken", expected=5),
        ones_case("open", expected=None),
        ones_case("known", skipGpu={"category": "todo", "reason": "later"}),
        ones_case("demanding", requires={"features": ["novel"]}),
        ones_case("strange", novel=1),
    )
    done = wgk("test", package, ok=False)
    assert summary(done) == "1 passed, 1 failed, 2 skipped, 1 unjudged, 1 unsupported"
    assert "mistaken [plain]: y: 3 of 3 elements differ; at [0] it is 2, expected 5" in done.stderr


def test_all_variants_finds_the_one_that_is_never_chosen(wgk, doubler, ones_case):
    package = doubler(ones_case("four", length=4))
    assert summary(wgk("test", package)) == "1 passed, 0 failed, 0 skipped"
    done = wgk("test", package, "--all-variants", ok=False)
    assert summary(done) == "2 passed, 1 failed, 0 skipped"
    assert "four [wrong]" in done.stderr


def test_a_tunable_that_the_package_lacks_is_reported(wgk, doubler, ones_case):
    done = wgk("test", doubler(ones_case("tuned", tunables={"TILE": 4})))
    assert "unused tunables: TILE" in done.stdout
    assert summary(done).startswith("1 passed")


def test_cases_are_selected_by_name_or_preset(wgk, doubler, ones_case):
    package = doubler(ones_case("a", preset="smoke"), ones_case("ab"), ones_case("ac"))
    assert summary(wgk("test", package, "--case", "a")).startswith("1 passed")
    assert summary(wgk("test", package, "--case", "a.")).startswith("2 passed")
    assert summary(wgk("test", package, "--preset", "smoke")).startswith("1 passed")
    assert "none of the 3 cases" in wgk("test", package, "--case", "z", ok=False).stderr


def test_a_run_that_judges_nothing_fails(wgk, doubler, ones_case):
    skipped = ones_case("demanding", requires={"features": ["novel"]})
    for cases in ([skipped], [skipped, ones_case("open", expected=None)]):
        done = wgk("test", doubler(*cases), ok=False)
        assert done.returncode == 1
        assert "nothing was judged" in done.stderr
    wgk("test", doubler(skipped, ones_case("right")))


def test_a_float_may_be_off_by_rounding_unless_the_case_is_exact(wgk, doubler, ones_case):
    next_float = 2 + 2**-22
    wgk("test", doubler(ones_case("near", expected=next_float)))
    exact = doubler(ones_case("exact", expected=next_float, tolerance=0))
    assert "3 of 3 elements differ" in wgk("test", exact, ok=False).stderr
