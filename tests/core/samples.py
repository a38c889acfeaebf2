"""Invented articles, and a seeded stream of copies, edits and rewrites of them."""

from datetime import UTC, datetime, timedelta
from random import Random

from msgspec.structs import replace

from newsift import Article
from recipes.corpora import written

FIRE = Article(
    id="fire",
    title="Four injured in Dunmarrow warehouse fire",
    text="A fire at a furniture warehouse in Dunmarrow injured four people on Monday, the fire service said. "
    "Sixty firefighters worked through the night to keep the flames from nearby homes. "
    "The insurer has approved a payment of $2.5 million to the owner. "
    "Hollin Timber is suing Brack Storage over the lost stock. The cause is being investigated.",
)
OTTER = Article(
    id="otter",
    title="Rare white otter filmed in the Ilver estuary",
    text="A volunteer counting birds has filmed a white otter in the Ilver estuary. "
    "Biologists think it is young.",
)


def edited(article, old, new, id="edited"):
    assert old in article.title + article.text
    return replace(article, id=id, title=article.title.replace(old, new), text=article.text.replace(old, new))


def day(number):
    return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=number)


def stream(seed, count=200):
    random = Random(seed)
    events = random.sample(written(), count // 8)
    articles = []
    for number in range(count):
        _, first, said = random.choice(events)
        title = random.choice([first.title, first.title, *said["H="][:1], *said["H+"][:1]])
        text = random.choice([first.text, "", " ".join(said["S="]), f"{first.text} {said['S+'][0]}"])
        id = f"a{random.randrange(number + 1) if random.random() < 0.15 else number}"
        articles.append(Article(id=id, title=title, text=text, published=day(number / 8)))
    return articles
