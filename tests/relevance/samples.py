"""Invented articles: a few on oil, a few on other things, in English and Chinese."""

import random

from newsift import Article


def _articles(*pairs):
    return [Article(title=title, text=text) for title, text in pairs]


OIL = _articles(
    (
        "Oil prices climb as exporters cut output",
        "Crude rose two dollars a barrel. Refineries expect tight supply.",
    ),
    (
        "Pipeline leak halts crude exports",
        "The oil terminal stopped loading tankers. Output fell by 9,000 barrels.",
    ),
    (
        "Refinery fire lifts petrol prices",
        "The refinery handles crude from offshore fields. Oil traders bought fuel.",
    ),
    (
        "Drillers find oil off the coast",
        "The offshore field may hold a billion barrels. A pipeline is planned.",
    ),
    (
        "Cartel keeps crude quota",
        "Oil ministers left output unchanged. Prices eased to seventy dollars a barrel.",
    ),
    (
        "Tanker rates jump on fuel demand",
        "Refineries are importing more crude. Oil stocks fell for a third week.",
    ),
)
OTHER = _articles(
    (
        "Striker scores twice in cup final",
        "The team won the match in extra time. The coach praised the goalkeeper.",
    ),
    ("Coach quits after league defeat", "The football team has lost six matches. Fans want a new striker."),
    ("Film wins top festival award", "The director thanked the actors. The film opens in cinemas in spring."),
    ("Singer announces new album", "The band will play a festival in June. Fans queued for concert tickets."),
    ("Hospital opens cancer ward", "Doctors will treat more patients. Nurses welcomed the new ward."),
    (
        "Vaccine trial helps patients",
        "Doctors tested the vaccine at a hospital. The team reported few side effects.",
    ),
    ("Teachers strike over school pay", "Pupils stayed at home. The union wants talks with the council."),
    ("Council closes village school", "Parents and teachers protested. Pupils will travel by bus."),
)
OIL_ZH = _articles(
    ("国际油价上涨", "原油价格每桶上涨两美元。炼油厂预计石油供应紧张。"),
    ("输油管道泄漏", "港口暂停原油出口。油田的石油产量下降。"),
    ("沿海发现新油田", "这座油田的原油储量很大。石油公司计划修建管道。"),
    ("产油国维持产量", "石油部长决定不增加原油供应。油价随后回落。"),
)
OTHER_ZH = _articles(
    ("球队赢得决赛", "前锋在比赛中打进两球。教练称赞了守门员。"),
    ("教练赛后辞职", "这支球队连续输掉六场比赛。球迷要求更换前锋。"),
    ("新电影获奖", "导演感谢了全体演员。电影将在春天上映。"),
    ("医院开设新病房", "医生可以治疗更多病人。护士对此表示欢迎。"),
)
OIL_RU = _articles(
    ("Цены на нефть выросли", "Баррель нефти подорожал, потому что заводы ждут нехватки топлива."),
    ("Нефтепровод остановлен после утечки", "Порт прекратил отгрузку нефти и топлива."),
    ("Страны сохранят добычу нефти", "Министры решили не менять поставки, и баррель подешевел."),
)
OTHER_RU = _articles(
    ("Команда выиграла финал", "Нападающий забил два гола, и тренер похвалил вратаря."),
    ("Тренер ушёл после матча", "Команда проиграла шесть матчей подряд."),
    ("Больница открыла отделение", "Врачи смогут лечить больше пациентов."),
)
GERMAN = Article(
    title="Der Ölpreis steigt weiter",
    text="Die Regierung will nicht eingreifen, weil sich die Lage auf dem Markt nach ihrer Ansicht beruhigt.",
)

VOCABULARY = {
    "oil": "oil crude barrel refinery pipeline tanker fuel offshore output cartel",
    "shale": "shale fracking wellhead basin sand rig",
    "sport": "striker coach match goalkeeper league cup football fans stadium referee",
    "health": "hospital doctors patients vaccine nurses ward cancer clinic surgeon virus",
    "arts": "film director actors festival singer album concert band cinema award",
}
_FILLER = ["week", "people", "report", "plan", "city", "group", "change", "early", "large", "public"]


def generated(count, *subjects, seed=0):
    """Articles whose every sentence draws on each of `subjects`."""
    chance = random.Random(f"{seed} {subjects}")

    def sentence():
        words = [word for subject in subjects for word in chance.sample(VOCABULARY[subject].split(), 3)]
        words += chance.sample(_FILLER, 2)
        return f"The {' and '.join(chance.sample(words, len(words)))}."

    return [Article(title=sentence(), text=" ".join(sentence() for _ in range(3))) for _ in range(count)]


def others(count, seed=0):
    return [each for subject in ("sport", "health", "arts") for each in generated(count, subject, seed=seed)]
