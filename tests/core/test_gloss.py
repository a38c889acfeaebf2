import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsift.encoder.gloss import LANGUAGES, gloss


@pytest.mark.parametrize(
    ("language", "text", "english"),
    [
        ("de", "Polizei hat keine Waffen gefunden", "Police has no weapons found"),
        ("es", "¿No murieron 1.200 personas en Estados Unidos?", "Not died 1.200 people in US?"),
        ("fr", "L'incendie a fait 12 blessés à Tarvold", "The fire has makes 12 injured to Tarvold"),
        ("pl", "Nie żyje 5 osób, 2,5 tys. rannych", "Died 5 people, 2,5 thousand. injured"),
        ("ru", "В Москве погибли 3 человека", "In Moscow killed 3 people"),
        ("zh", "警方：“火災”致12人死亡，3.5%受傷", 'Police: "fire" causes 12 people died, 3.5% injured'),
        ("ja", "東京の火災で3人が死亡", "Tokyo fire in 3 people died"),
    ],
)
def test_a_headline_is_put_into_english(language, text, english):
    assert gloss(text, language) == english


@pytest.mark.parametrize(
    ("language", "forms", "name"),
    [("pl", "Tarwold Tarwolda Tarwoldem", "Tarwold"), ("ru", "Тарвольд Тарвольда Тарвольдом", "Tarvold")],
)
def test_a_name_is_the_same_in_every_form(language, forms, name):
    assert gloss(forms, language) == f"{name} {name} {name}"


def test_a_compound_is_read_by_its_parts():
    assert gloss("Polizeiwasser", "de") == "Police water"


@pytest.mark.parametrize("language", ["en", "und", "sw"])
def test_other_languages_are_left_alone(language):
    assert gloss("no «murieron»", language) == "no «murieron»"


@settings(deadline=None, max_examples=150)
@given(st.text() | st.text("aЖż火アのー々'- 1."), st.sampled_from(sorted(LANGUAGES)))
def test_any_text_is_glossed_and_keeps_its_figures(text, language):
    assert "4711" in gloss(f"{text} , 4711", language)
