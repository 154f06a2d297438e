"""Strings that trip tokenizers, for the benchmark and for the tests' recorded ids."""

# ruff: noqa: RUF001

import random

TEXT = """
a bird with yellow breast leaf spotted Black-and-White Über größer ÉCAILLES irisées naïve İstanbul ıslak
it's IT'S they're we've I'm you'll he'd don't 's 'tis o'clock rock'n'roll '' ''s n't ’s don’t “quoted” „so‟ ʼn
3.5 1,000 2024 ½ ² ٣ ५ Ⅻ Ⓐ 50% $5 №7 3rd x86_64 µm °C a+b=c #tag @name e.g. ... ?! -- — (round) [square]
{curly} <b> a/b a\\b ~ ^ ` | ! !! !!!!!!! aaaaaaaa hahahaha antidisestablishmentarianism
Pneumonoultramicroscopic ΟΔΟΣ Σ ΣΑΣ. οδός Птица ЖЁЛТАЯ 鳥 黄色い鳥 ｶﾀｶﾅ 새
طائر ציפור पक्षी นก ẞ ǅ Ĳ ﬁne ﬂy ﬅ Ｗｉｄｅ １２ ，
🐦 🦜🌿 👩‍🔬 🇫🇷 ❤️ 👍🏽 ™ © ∑ → e\u0301 A\u030a \u0301 \u212b \u1112\u1161 soft\u00adhyphen zero\u200bwidth
\ufeffmark bell\x07 del\x7f &amp; &lt;i&gt; &#233; &#x1F426; &amp;amp; R&D </w> w> <|endof
https://example.org/a?b=1 name@example.org snake_case CamelCase 001.Black_footed_Albatross
"""
WORDS = TEXT.split()
GAPS = [" "] * 12 + ["", "", "-", ", ", "  ", "\t", "\n", "\r\n", "\u00a0", "\u2003", "\u3000", "\u2028"]


def awkward_strings(count: int = 1000) -> list[str]:
    """Each word alone, then seeded mixtures. Some are longer than any context."""
    draws = random.Random(0)
    strings = dict.fromkeys(["", " ", *WORDS])
    while len(strings) < count:
        length = 60 if len(strings) % 100 == 0 else draws.randint(2, 5)
        strings["".join(draws.choice(GAPS) + draws.choice(WORDS) for _ in range(length))] = None
    return list(strings)
