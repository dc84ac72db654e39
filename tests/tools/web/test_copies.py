"""Which pages count as one source."""

from types import SimpleNamespace

from tools.web.copies import fingerprint, is_copy

TENT = (
    "The Corrie sleeps three, or two and a dog. A cross pole gives sitting room over the whole "
    "floor, and the porch is deep enough for wet packs and boots. It weighs 2.8 kg packed, and "
    "splits easily between two rucksacks. It pitches outer first in about five minutes. "
)
STOVE = (
    "This stove boils a litre in four minutes, and folds into its own pot. The flame holds in a "
    "stiff breeze, and the valve is large enough to turn with gloves on. It takes any canister "
    "with a screw thread, and comes with a lighter, a stand and a bag of waxed cotton. "
)
SHOP_TALK = " ".join(f"Question {n} about ordering has answer {n * n}." for n in range(80))


def page(host, text):
    return SimpleNamespace(
        url=f"https://{host}/p", web=SimpleNamespace(fingerprint=fingerprint(text))
    )


def test_two_shops_with_the_same_small_print_are_two_sources_and_a_mirror_is_not():
    tent = page("a.example", TENT + SHOP_TALK)
    assert not is_copy(page("b.example", STOVE + SHOP_TALK), tent)
    assert is_copy(page("c.example", f"Reposted. {TENT}{SHOP_TALK}"), tent)
