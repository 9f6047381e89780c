import pytest

from harvester.coref import names
from harvester.text.language import load_language

RELATIONS = {
    names.is_acronym: (
        "GM=General Motors Corp|U.S.=the United States|DoJ=Department of Justice|AT&T=American Telephone & Telegraph"
        "|BBC=British Broadcasting Corporation|QMU=Queen Mary University",
        "Gm=General Motors|GM=Germany|GE=General Motors|=",
    ),
    names.is_abbreviation: ("DNA=deoxyribonucleic acid", "RNA=deoxyribonucleic acid|DNA=DNA"),
    names.differ_by_legal_suffix: (
        "Acme=Acme Corp.|Acme Co=Acme, Incorporated|Hale & Co.=Hale|Volta S.A.=Volta",
        "Acme=Acme|Acme Oil=Acme Corp",
    ),
    names.is_short_form: (
        "Lovelace=Ada Lovelace|A. Lovelace=Ada King Lovelace|Ada=Ada Lovelace|Bill Hay=William Hay|Hay=Dr. Hay",
        "Niger=Nigeria|Ada Lovelace=Lovelace|C=C++|Mrs Hay=Mr John Hay|Henry V=Henry IV|=Hay",
    ),
    names.is_spelling_variant: (
        "sulphur=Sulfur|haemoglobin=hemoglobin|Dogs=dog|Malmö=Malmo|St. Louis=Saint Louis|Tchaikovsky=Tchaikowsky"
        "|Coca-Cola=Coca Cola|Phillipines=Philippines",
        "Niger=Nigeria|Iran=Iraq|C=C++|C#=C++|Henry II=Henry III|Austria=Australia|Slovakia=Slovenia|US=U"
        "|Guinea=Guinea-Bissau|Model 100 Pro=Model 110 Pro|Dominica=Dominican",
    ),
    names.numerals_conflict: (
        "Henry IV=Henry V|Apollo 11=Apollo 13|First Bank=Third Bank|B12=B6",
        "World War II=Second World War|Henry=Henry V|John V. Hay=John Hay 2",
    ),
    names.first_names_conflict: (
        "Michael Jordan=Peter Jordan|Mr. Hay=Mrs. Hay|North Wing=South Wing|J. Hay=Ann Hay|A. Hay=Tom Hay",
        "M. Jordan=Michael Jordan|Mike Jordan=Michael Jordan|Jordan=Peter Jordan|Ann Hay=Tom Lee",
    ),
}
CASES = [
    pytest.param(relation, *pair.split("="), holds, id=f"{relation.__name__}:{pair}")
    for relation, lists in RELATIONS.items()
    for holds, pairs in zip((True, False), lists, strict=True)
    for pair in pairs.split("|")
]


@pytest.mark.parametrize(("relation", "one", "other", "holds"), CASES)
def test_relation(relation, one, other, holds):
    assert relation(one, other, load_language()) is holds
